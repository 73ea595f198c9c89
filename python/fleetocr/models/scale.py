"""Detecting at the scale that the text needs.

One pass takes the whole picture at the scale of its body text. Then the places that seem to hold much
smaller text get a closer look.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import geometry
from fleetocr.arrays import Floats, Mask, Quads
from fleetocr.models.ink import STRIP, Area, Ink, quantile
from fleetocr.models.regions import Owners, clusters

# Takes an area and a zoom. Gives quads in the whole picture's pixels, and their scores.
Find = Callable[[Area, float], tuple[Quads, Floats]]

# The height at which the network should see a band, and the heights under which it misses bands and
# misplaces boxes.
BAND_HEIGHT = 9.0
LEAST_BAND_HEIGHT = 5.5
LEAST_BOX_HEIGHT = 10.0
# A box is about this much taller than its band.
BOX_TO_BAND = 2.0
MOST_ZOOM = 2.0
# Bands lower than this, in the picture's own pixels, cannot be read at any zoom.
LOWEST_BAND = 6
# Seen close up, specks and textures score under the first. Seen from afar, diagrams score under the second.
SURE_OF_BOX, WEAK_BOX = 0.75, 0.62
# A line this many times lower than a box is not a piece of that box's text.
DWARFED = 4

# Pixels of the first pass: the least, those for a picture of few lines, and the most if its text is sparse.
LEAST_PASS = 200_000
PHOTO_PASS = 450_000
SPARSE_PASS = 1_300_000
# Closer looks end once they have spent this many pixels in vain, beyond four times those well spent.
PATIENCE = 40_000


def detect_lines(ink: Ink, find: Find) -> Quads:
    area = ink.bounds(ink.whole) or ink.whole
    zoom = first_zoom(ink, area)
    quads, scores = find(area.grown(round(STRIP / zoom)).within(ink.whole), zoom)
    return look_closer(ink, find, quads, scores, zoom)


def first_zoom(ink: Ink, area: Area) -> float:
    heights, lengths = ink.heights[ink.line_like], ink.lengths[ink.line_like]
    if lengths.sum() <= 0.35 * ink.lengths.sum():
        return min(math.sqrt(PHOTO_PASS / area.size), MOST_ZOOM)
    zoom = BAND_HEIGHT / quantile(heights, lengths, 0.25)
    if np.dot(heights, lengths.astype(float)) < area.size / 30:
        zoom = min(zoom, math.sqrt(SPARSE_PASS / area.size))
    return min(max(zoom, math.sqrt(LEAST_PASS / area.size)), MOST_ZOOM)


class Clues(NamedTuple):
    """Rectangles that may hold small text, the height of its bands, and how much each clue counts."""

    rectangles: Floats
    heights: Floats
    weights: Floats


def look_closer(ink: Ink, find: Find, quads: Quads, scores: Floats, zoom: float) -> Quads:
    """Add the lines that were too small to find at `zoom`, and replace those that were barely found."""
    short, long = np.sort(geometry.sizes(quads), axis=0)
    thin = (short * zoom < LEAST_BOX_HEIGHT) & (1.3 * zoom < MOST_ZOOM)
    small = (ink.heights >= LOWEST_BAND) & (ink.heights * zoom < LEAST_BAND_HEIGHT)
    if not small.any() and not thin.any():
        return quads
    owners = Owners(quads, ink.whole, zoom / 2)
    owner = owners.at((ink.bands[:, :2] + ink.bands[:, 2:]) / 2)
    suspect = suspect_boxes(ink, owner, short, scores) & ~thin
    missed = small & np.append(suspect, True)[owner]
    outlines = np.concatenate([quads[thin].min(axis=1), quads[thin].max(axis=1)], axis=1)
    # A box was seen as text, so it outweighs all the bands near it, which may be dots or dashes.
    clues = Clues(
        np.concatenate([outlines, ink.bands[missed]]),
        np.concatenate([short[thin] / BOX_TO_BAND, ink.heights[missed]]),
        np.concatenate([1000 * long[thin], (ink.lengths * (1 + 3 * ink.line_like))[missed]]),
    )
    # The tallest new line that may take each box's place. The last entry is for no box.
    room = np.append(np.select([thin, suspect], [np.inf, short / DWARFED], 0), np.inf)

    def find_new(area: Area, closer: float) -> Quads:
        found, sureness = find(area, closer)
        limit = room[beneath(found, owners)].min(axis=0)
        # Pieces of large letters may pass for small letters, but not for lines of them.
        fits = (np.min(geometry.sizes(found), axis=0) < limit) & (are_lines(found) | np.isinf(limit))
        new: Quads = found[fits & (sureness >= SURE_OF_BOX)]
        return new

    fresh = follow(clues, ink.whole, find_new)
    replaced = np.isin(np.arange(len(quads)), beneath(fresh, owners))
    if len(fresh) > 4 * max((~suspect).sum(), 2):
        # The first pass was far too coarse for this picture, and saw text in its shapes.
        replaced |= suspect & (scores < WEAK_BOX)
    return np.concatenate([quads[~replaced], fresh])


def suspect_boxes(ink: Ink, owner: NDArray[np.int32], heights: Floats, scores: Floats) -> Mask:
    """Boxes that may be a labelled part of a diagram, and no large line."""
    inside = ink.line_like & (owner >= 0)
    # The rows of dots in dot-matrix print are bands too, but no letter has this many of them.
    labelled = owner[inside][heights[owner[inside]] > 20 * ink.heights[inside]]
    suspect: Mask = scores < WEAK_BOX
    suspect[labelled] = True
    return suspect


def follow(clues: Clues, whole: Area, find_new: Callable[[Area, float], Quads]) -> Quads:
    """The new lines at the clues, likeliest first."""
    around = clues.rectangles + np.maximum(clues.heights, STRIP / 2)[:, None] * [-3, -2, 3, 2]
    found, patience = [np.empty((0, 4, 2), np.float32)], float(PATIENCE)
    for group in sorted(clusters(around), key=lambda group: -clues.weights[group].max()):
        area = Area.around(around[group]).within(whole)
        zoom = min(BAND_HEIGHT / quantile(clues.heights[group], clues.weights[group], 0.4), MOST_ZOOM)
        # A large place is likelier a photograph than small print, so its best clue must prove it first.
        sample = Area.around(around[[group[clues.weights[group].argmax()]]]).within(area)
        sample = sample._replace(right=min(sample.right, sample.left + round(256 / zoom)))
        if area.size * zoom**2 > PATIENCE and not are_lines(find_new(sample, zoom)).any():
            patience -= sample.size * zoom**2
        else:
            found.append(find_new(area, zoom))
            patience += area.size * zoom**2 * (4 if are_lines(found[-1]).any() else -1)
        if patience < 0:
            break
    return np.concatenate(found)


def beneath(quads: Quads, owners: Owners) -> NDArray[np.int32]:
    """The first pass's boxes under three points along each quad: 3 x N."""
    along = np.array([-0.35, 0, 0.35])[:, None, None]
    return owners.at(quads.mean(axis=1) + along * geometry.directions(quads))


def are_lines(quads: Quads) -> Mask:
    short, long = np.sort(geometry.sizes(quads), axis=0)
    elongated: Mask = long >= 1.5 * short
    return elongated
