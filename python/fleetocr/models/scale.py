"""Detecting at the scale that the text needs.

One pass takes the whole picture at the scale of its body text. Then the places that seem to hold much
smaller text get a closer look.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.arrays import Quads
from fleetocr.models.ink import STRIP, Area, Ink, quantile

# Takes an area, a zoom and a least score. Gives quads in the whole picture's pixels.
Find = Callable[[Area, float, float], Quads]

# The height at which the network should see a band, and the heights under which it misses bands and
# misplaces boxes.
BAND_HEIGHT = 9.0
LEAST_BAND_HEIGHT = 5.5
LEAST_BOX_HEIGHT = 10.0
# A box is about this much taller than its band.
BOX_TO_BAND = 1.5
MOST_ZOOM = 2.0
LOWEST_BAND = 6
# Specks and textures, seen close up, give boxes that score lower than this.
SURE_OF_BOX = 0.75

# Pixels of the first pass: the least, those for a picture of few lines, and the most if its text is sparse.
LEAST_PASS = 200_000
PHOTO_PASS = 520_000
SPARSE_PASS = 1_300_000
# Closer looks end once they have spent this many pixels in vain, beyond four times those well spent.
PATIENCE = 50_000


def detect_lines(ink: Ink, find: Find) -> Quads:
    area = ink.bounds(ink.whole) or ink.whole
    zoom = first_zoom(ink, area)
    quads = find(area.grown(round(16 / zoom)).within(ink.whole), zoom, 0)
    return look_closer(ink, find, quads, zoom)


def first_zoom(ink: Ink, area: Area) -> float:
    heights, lengths = ink.heights[ink.line_like], ink.lengths[ink.line_like]
    if lengths.sum() <= 0.35 * ink.lengths.sum():
        return min(math.sqrt(PHOTO_PASS / area.size), MOST_ZOOM)
    zoom = BAND_HEIGHT / quantile(heights, lengths, 0.25)
    if np.dot(heights, lengths.astype(float)) < area.size / 30:
        zoom = min(zoom, math.sqrt(SPARSE_PASS / area.size))
    return min(max(zoom, math.sqrt(LEAST_PASS / area.size)), MOST_ZOOM)


def look_closer(ink: Ink, find: Find, quads: Quads, zoom: float) -> Quads:
    """Add the lines that were too small to find at `zoom`, and replace those that were barely found."""
    short, long = sides(quads)
    thin = short * zoom < (LEAST_BOX_HEIGHT if 1.3 * zoom < MOST_ZOOM else 0)
    small = (ink.heights >= LOWEST_BAND) & (ink.heights * zoom < LEAST_BAND_HEIGHT)
    if not small.any() and not thin.any():
        return quads
    owners = Owners(quads, ink.whole, zoom / 2)
    owner = owners.at((ink.bands[:, :2] + ink.bands[:, 2:]) / 2)

    # Several lines of small print may have passed for one line of large.
    crammed = ink.line_like & (4 * ink.heights < np.append(short, 0)[owner])
    blurs = np.bincount(owner[crammed], ink.lengths[crammed], len(quads)) > 1.2 * long
    missed = small & np.append(blurs, True)[owner]
    doubtful = np.flatnonzero(thin | blurs)
    trusted = np.append(~(thin | blurs), False)

    outlines = np.concatenate([quads[doubtful].min(axis=1), quads[doubtful].max(axis=1)], axis=1)
    clues = np.concatenate([outlines, ink.bands[missed]])
    heights = np.concatenate([short[doubtful] / BOX_TO_BAND, ink.heights[missed]])
    weights = np.concatenate(
        [long[doubtful] * thin[doubtful] * 4, ink.lengths[missed] * (1 + 3 * ink.line_like[missed])]
    )
    margins = np.maximum(heights, STRIP / 2)[:, None] * [-3, -2, 3, 2]

    keep, found, patience = np.ones(len(quads), bool), [], float(PATIENCE)
    for group in sorted(clusters(clues + margins), key=lambda group: -weights[group].max()):
        area = Area.around((clues + margins)[group]).within(ink.whole)
        closer = min(BAND_HEIGHT / quantile(heights[group], weights[group], 0.4), MOST_ZOOM)
        if area.size * closer**2 > PATIENCE:
            best = group[weights[group].argmax()]
            sample = Area.around(clues[[best]] + margins[best]).within(area)
            sample = sample._replace(right=min(sample.right, sample.left + round(256 / closer)))
            area = area if any_line(find(sample, closer, SURE_OF_BOX)) else sample
        fresh = find(area, closer, SURE_OF_BOX)
        along = np.array([0.15, 0.5, 0.85])[:, None, None]
        beneath = owners.at(
            fresh[:, [0, 3]].mean(axis=1) * (1 - along) + fresh[:, [1, 2]].mean(axis=1) * along
        )
        new = ~trusted[beneath].any(axis=0)
        keep[np.setdiff1d(beneath[:, new], -1)] = False
        found.append(fresh[new])
        patience += area.size * closer**2 * (4 if any_line(fresh[new]) else -1)
        if patience < 0:
            break
    return np.concatenate([quads[keep], *found])


def sides(quads: Quads) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each quad's shorter side and its longer one."""
    across, down = (np.linalg.norm(quads[:, corner] - quads[:, 0], axis=1) for corner in (1, 3))
    return np.minimum(across, down), np.maximum(across, down)


def any_line(quads: Quads) -> bool:
    short, long = sides(quads)
    return bool((long >= 2 * short).any())


class Owners:
    """Tells which quad lies over a point, in time that does not grow with their number."""

    def __init__(self, quads: Quads, whole: Area, scale: float) -> None:
        from PIL import Image, ImageDraw

        image = Image.new("I", (math.ceil(whole.right * scale), math.ceil(whole.bottom * scale)), -1)
        pen = ImageDraw.Draw(image)
        for index, corners in enumerate((quads * scale).reshape(-1, 8).tolist()):
            pen.polygon(corners, index)
        self._map, self._scale = np.asarray(image), scale

    def at(self, points: NDArray[Any]) -> NDArray[np.int32]:
        """An index for each (x, y), or -1."""
        cells = np.clip(points * self._scale, 0, np.subtract(self._map.shape[::-1], 1)).astype(int)
        indices: NDArray[np.int32] = self._map[cells[..., 1], cells[..., 0]]
        return indices


def clusters(rectangles: NDArray[Any]) -> Iterator[NDArray[np.intp]]:
    """Groups of rectangles, such that the outlines of the groups do not overlap."""

    def split(group: NDArray[np.intp], axis: int) -> list[NDArray[np.intp]]:
        group = group[np.argsort(rectangles[group, axis], kind="stable")]
        starts, ends = rectangles[group, axis], rectangles[group, axis + 2]
        return np.split(group, np.flatnonzero(starts[1:] >= np.maximum.accumulate(ends)[:-1]) + 1)

    unsplit = [np.arange(len(rectangles))] if len(rectangles) else []
    while unsplit:
        group = unsplit.pop()
        parts = [group] if len(group) == 1 else max(split(group, 1), split(group, 0), key=len)
        if len(parts) == 1:
            yield group
        else:
            unsplit += parts
