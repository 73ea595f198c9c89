"""Closer looks at the places that seem to hold text too small for the first pass of detection."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Quads
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import STRIP, Ink, quantile
from fleetocr.detection.regions import Owners, clusters, outline, per_owner

# Takes an area and a zoom. Gives quads in the whole picture's pixels, and their scores.
Find = Callable[[Box[int], float], tuple[Quads, Floats]]

MOST_ZOOM = 2.0
# Under these heights, as the network sees them, it misses bands and misplaces boxes.
LEAST_BAND_HEIGHT, LEAST_BOX_HEIGHT = 5.25, 10.0
# More than in the first pass: a closer look costs little, and its band may be all capitals or figures.
CLOSER_BAND_HEIGHT = 10.0
# A box is about this much taller than its band.
BOX_TO_BAND = 2.0
# Bands lower than this, in the picture's own pixels, cannot be read at any zoom.
LOWEST_BAND = 6
# Seen close up, specks and textures score under the first. Seen from afar, diagrams score under the second.
SURE_OF_BOX, WEAK_BOX = 0.75, 0.62
# Closer looks end once they have spent this many pixels in vain, beyond four times those well spent.
PATIENCE = 40_000
MANY_LINES = 6


class Clues(NamedTuple):
    """Rectangles that may hold small text, the height of its bands, and how much each clue counts."""

    rectangles: Floats
    heights: Floats
    weights: Floats


def look_closer(ink: Ink, find: Find, quads: Quads, scores: Floats, zoom: float) -> Quads:
    """Add the lines that were too small to find at `zoom`, and replace those that were barely found."""
    short, long = sides(quads)
    thin = (short * zoom < LEAST_BOX_HEIGHT) & (1.3 * zoom < MOST_ZOOM)
    small = (ink.heights >= LOWEST_BAND) & (ink.heights * zoom < LEAST_BAND_HEIGHT)
    if not small.any() and not thin.any():
        return quads
    owners = Owners(quads, ink.whole, zoom / 2)
    owner = owners.at((ink.bands[:, :2] + ink.bands[:, 2:]) / 2)

    # From afar a paragraph of small print passes for one line, and so does a labelled part of a diagram.
    times_taller = per_owner(short, 0)[owner] / ink.heights * ink.line_like
    small_print = owners.totals(owner, ink.lengths * (times_taller > 3))
    blurred = small_print > 0.6 * long
    thin &= ~blurred
    shapes = ((scores < WEAK_BOX) | (owners.totals(owner, times_taller > 20) > 0)) & ~thin & ~blurred

    missed = small & per_owner(blurred | shapes, True)[owner]
    outlines = np.concatenate([quads[thin].min(axis=1), quads[thin].max(axis=1)], axis=1)
    # A box was seen as text, so it outweighs all the bands near it, which may be dots or dashes.
    clues = Clues(
        np.concatenate([outlines, ink.bands[missed]]),
        np.concatenate([short[thin] / BOX_TO_BAND, ink.heights[missed]]),
        np.concatenate([10_000 * long[thin], (ink.lengths * (1 + 30 * ink.line_like))[missed]]),
    )
    # The tallest new line that may take each box's place.
    room = per_owner(np.select([thin, blurred, shapes], [np.inf, short / 1.5, short / 4], 0), np.inf)

    def find_new(area: Box[int], closer: float, lenient: bool) -> Quads:
        found, sureness = find(area, closer)
        limit = room[owners.beneath(found)].min(axis=0)
        # Pieces of large letters may pass for small letters, but not for lines of them.
        fits = (sides(found)[0] < limit) & (are_lines(found) | np.isinf(limit) | lenient)
        sure = sureness >= np.where(are_lines(found, 3), WEAK_BOX, SURE_OF_BOX)
        new: Quads = found[fits & (sure | lenient)]
        return new

    many = max(MANY_LINES, 2 * int((~shapes & ~blurred).sum()))
    fresh = follow(clues, ink.whole, find_new, many)
    under = owners.beneath(fresh)
    # The rows of dots in dot-matrix print look like small print too, until they fail to be lines.
    proven = owners.totals(under[1], sides(fresh)[1] * are_lines(fresh, 3)) > 0.6 * small_print
    kept = ~per_owner(blurred & ~proven, False)[under].any(axis=0)
    replaced = owners.totals(under[:, kept].ravel()) > 0
    if kept.sum() > many:
        # The first pass was far too coarse for this picture, and saw text in its shapes.
        replaced |= shapes & (scores < WEAK_BOX)
    return np.concatenate([quads[~replaced], fresh[kept]])


def follow(
    clues: Clues, whole: Box[int], find_new: Callable[[Box[int], float, bool], Quads], many: int
) -> Quads:
    """The new lines at the clues, likeliest first.

    After `many` lines the picture is known for one of small print, such as a drawing. Then every clue is
    followed, at the zoom that served, and a doubtful speck is likelier a lone figure than dirt.
    """
    around = clues.rectangles + np.maximum(clues.heights, STRIP / 2)[:, None] * [-3, -2, 3, 2]
    found, patience = [np.empty((0, 4, 2), np.float32)], float(PATIENCE)
    zooms_of_lines: list[float] = []
    for group in sorted(clusters(around), key=lambda group: -clues.weights[group].max()):
        area = outline(around[group]).within(whole)
        zoom = min(CLOSER_BAND_HEIGHT / quantile(clues.heights[group], clues.weights[group], 0.4), MOST_ZOOM)
        if len(zooms_of_lines) >= many:
            found.append(find_new(area, max(zoom, sorted(zooms_of_lines[:many])[many // 2]), True))
            continue
        # A large place is likelier a photograph than small print, so its best clue must prove it first.
        sample = outline(around[[group[clues.weights[group].argmax()]]]).within(area)
        sample = sample._replace(right=min(sample.right, sample.left + round(256 / zoom)))
        if area.area * zoom**2 > PATIENCE and not are_lines(find_new(sample, zoom, False), 3).any():
            patience -= sample.area * zoom**2
        else:
            found.append(find_new(area, zoom, area.area > whole.area / 2))
            zooms_of_lines += [zoom] * int(are_lines(found[-1], 3).sum())
            patience += area.area * zoom**2 * (4 if are_lines(found[-1]).any() else -1)
        if patience < 0:
            break
    return np.concatenate(found)


def sides(quads: Quads) -> tuple[Floats, Floats]:
    """Each quad's shorter side and its longer one."""
    lengths, heights = geometry.sizes(quads)
    return np.minimum(lengths, heights), np.maximum(lengths, heights)


def are_lines(quads: Quads, aspect: float = 1.5) -> Mask:
    short, long = sides(quads)
    return long >= aspect * short
