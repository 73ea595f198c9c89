"""Detecting at the scale that the text needs.

One pass takes the whole picture at the scale of its body text. Then the places that seem to hold much
smaller text get a closer look.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.arrays import Mask, Quads
from fleetocr.models.ink import STRIP, Area, Ink, lower_quartile

# Finds the lines of an area, enlarged by a factor. Its quads are in the whole picture's pixels.
Find = Callable[[Area, float], Quads]

# The height at which the network should see a band, and the heights under which it misses bands and
# misplaces boxes.
BAND_HEIGHT = 9.0
LEAST_BAND_HEIGHT = 5.5
LEAST_BOX_HEIGHT = 10.0
# A box is about this much taller than its band.
BOX_TO_BAND = 1.5
MOST_ZOOM = 2.0

# The first pass, in pixels: the least, for a picture that is not mostly lines, and the most if text is sparse.
LEAST_PASS = 200_000
PHOTO_PASS = 520_000
SPARSE_PASS = 1_300_000
# Closer looks end once they have spent this many pixels in vain, beyond four times those well spent.
PATIENCE = 50_000


def detect_lines(ink: Ink, find: Find) -> Quads:
    area = ink.bounds(ink.whole) or ink.whole
    zoom = first_zoom(ink, area)
    quads = find(area.grown(round(16 / zoom)).within(ink.whole), zoom)
    return look_closer(ink, find, quads, zoom)


def first_zoom(ink: Ink, area: Area) -> float:
    heights, lengths = ink.heights[ink.line_like], ink.lengths[ink.line_like]
    if lengths.sum() <= 0.35 * ink.lengths.sum():
        return min(math.sqrt(PHOTO_PASS / area.size), MOST_ZOOM)
    zoom = BAND_HEIGHT / lower_quartile(heights, lengths)
    if np.dot(heights, lengths.astype(float)) < area.size / 30:
        zoom = min(zoom, math.sqrt(SPARSE_PASS / area.size))
    return min(max(zoom, math.sqrt(LEAST_PASS / area.size)), MOST_ZOOM)


def look_closer(ink: Ink, find: Find, quads: Quads, zoom: float) -> Quads:
    """Add the lines that were too small to find at `zoom`, and replace those that were barely found."""
    small = (ink.heights >= 6) & (ink.heights * zoom < LEAST_BAND_HEIGHT)
    if not small.any():
        return quads
    owners = Owners(quads, ink.whole, zoom / 2)
    owner = owners.at((ink.bands[:, :2] + ink.bands[:, 2:]) / 2)
    doubtful = doubtful_boxes(ink, quads, owner, zoom)
    trusted = np.append(~doubtful, False)
    missed = small & ~trusted[owner]
    if not missed.any():
        return quads
    telling = missed & ink.line_like if (missed & ink.line_like).any() else missed
    closer = BAND_HEIGHT / lower_quartile(ink.heights[telling], ink.lengths[telling])

    redone = np.unique(owner[missed & (owner >= 0)])
    boxes = np.concatenate([quads[redone].min(axis=1), quads[redone].max(axis=1)], axis=1)
    places = Places(np.concatenate([ink.bands[missed], boxes]), ink.whole, math.ceil(STRIP / closer))
    bands = ink.bands[missed]
    keep, found, patience = np.ones(len(quads), bool), [], float(PATIENCE)
    for area, members in places.longest_first(len(bands)):
        cost = area.size * closer**2
        if cost > PATIENCE:
            left, top, _, bottom = bands[members[0]].tolist()
            sample = Area(left, top, left + 8 * STRIP, bottom).grown(round(24 / closer)).within(area)
            if not any_line(find(sample, closer)):
                cost, area = sample.size * closer**2, None
        fresh = quads[:0] if area is None else find(area, closer)
        along = np.array([0.15, 0.5, 0.85])[:, None, None]
        spine = fresh[:, [0, 3]].mean(axis=1) * (1 - along) + fresh[:, [1, 2]].mean(axis=1) * along
        fresh = fresh[~trusted[owners.at(spine)].any(axis=0)]
        if len(fresh):
            replaced = owner[missed][members]
            keep[replaced[replaced >= 0]] = False
            found.append(fresh)
        patience += 4 * cost if any_line(fresh) else -cost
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


def doubtful_boxes(ink: Ink, quads: Quads, owner: NDArray[np.int32], zoom: float) -> Mask:
    """Boxes that came out very thin, or that hold several lines of small print as if they were one."""
    short, long = sides(quads)
    inside = ink.line_like & (owner >= 0)
    inside[inside] = 4 * ink.heights[inside] < short[owner[inside]]
    small_print = np.bincount(owner[inside], ink.lengths[inside], len(quads))
    doubtful: Mask = (short * zoom < LEAST_BOX_HEIGHT) | (small_print > 1.2 * long)
    return doubtful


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


class Places:
    """Areas that do not overlap, and that hold some rectangles with a margin around each."""

    def __init__(self, rectangles: NDArray[Any], whole: Area, cell: int) -> None:
        self._rectangles, self._whole = rectangles + np.array([-2, -1, 2, 1]) * cell, whole

    def longest_first(self, count: int) -> Iterator[tuple[Area, NDArray[np.intp]]]:
        """Each area, with those of the first `count` rectangles that it holds. Both come longest first."""
        rectangles = self._rectangles
        groups, unsplit = [], [np.argsort(rectangles[:, 0] - rectangles[:, 2], kind="stable")]
        while unsplit:
            group = unsplit.pop()
            parts = max((self._split(group, axis) for axis in (1, 0)), key=len)
            (unsplit if len(parts) > 1 else groups).extend(parts)
        lengths = rectangles[:, 2] - rectangles[:, 0]
        for group in sorted(groups, key=lambda group: -lengths[group].max()):
            corners = (*rectangles[group, :2].min(axis=0), *rectangles[group, 2:].max(axis=0))
            members = group[group < count]
            yield Area(*map(int, corners)).within(self._whole), members[np.argsort(-lengths[members], kind="stable")]

    def _split(self, group: NDArray[np.intp], axis: int) -> list[NDArray[np.intp]]:
        group = group[np.argsort(self._rectangles[group, axis], kind="stable")]
        starts, ends = self._rectangles[group, axis], self._rectangles[group, axis + 2]
        return np.split(group, np.flatnonzero(starts[1:] >= np.maximum.accumulate(ends)[:-1]) + 1)
