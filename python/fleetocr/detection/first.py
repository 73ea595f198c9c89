"""The first looks at a picture: print at the size of its body text, and anything else from afar."""

import math

import numpy as np

from fleetocr.core.arrays import Mask
from fleetocr.detection.ink import CELL, Ink, outlines, quantile
from fleetocr.detection.looks import Look, Sight, plan_looks

# A picture is print if this share of its ink stands in words.
PRINT_SHARE = 0.5
# In sizes of the body text. Nearer ink may belong to the same line, so no cut passes between.
WIDEST_SPACE = 3
# Looks may cover this many times the area of the words. Beyond that, most of the ink is no text.
MOST_PAPER = 12
# Of the body's size and of its contrast: less than both is a speck of dirt or grain.
SPECK_SIZE, SPECK_CONTRAST = 0.6, 0.4


def overview(ink: Ink, sight: Sight) -> Look:
    area = ink.extent(ink.whole) or ink.whole
    zoom = min(math.sqrt(sight.overview / area.area), sight.most_zoom)
    return Look(area.grown(round(CELL / zoom)).within(ink.whole), zoom)


def looks_at_print(ink: Ink, sight: Sight) -> list[Look]:
    """No looks if the picture is not print."""
    loose = ~ink.ruled & ~ink.is_rule
    body = ink.in_words & loose
    if ink.weights[body].sum() <= PRINT_SHARE * ink.weights[loose].sum():
        return []
    size = ink.size_of(body)
    zoom = sight.zoom_for(size)
    seen = _worth_seeing(ink, body, size) & (ink.sizes * zoom < 2 * sight.largest_glyph)
    reach = WIDEST_SPACE / 2 * np.where(ink.in_words, np.maximum(ink.sizes, size), size)
    boxes = ink.boxes + reach[:, None] * np.array([-1, -1, 1, 1], np.float32)
    boxes = boxes.clip(0, np.array(ink.whole[2:] * 2, np.float32))
    sizes = np.where(
        body, ink.group_sizes, np.where(ink.in_words, ink.sizes, np.maximum(ink.lengths / 2, ink.sizes))
    )
    zooms = np.minimum(zoom, sight.headroom * sight.glyph / sizes, dtype=np.float32)
    # A group goes as one, as there are far fewer of them.
    order = np.flatnonzero(seen)[np.argsort(ink.groups[seen], kind="stable")]
    starts = np.flatnonzero(np.diff(ink.groups[order], prepend=-1))
    looks = plan_looks(outlines(boxes[order], starts), np.maximum.reduceat(zooms[order], starts), sight)
    cost = sum(look.cost for look in looks)
    words = (ink.lengths * ink.thicknesses)[body].sum() * zoom**2
    if not looks or cost > sight.overview + MOST_PAPER * words:
        return []
    # A small picture can afford some room for text that is smaller than its body.
    more = max(1, min(math.sqrt(sight.trifle / cost), max(1.3, 1 / zoom), sight.most_zoom / zoom))
    less = min(1, max(math.sqrt(sight.full_page / cost), sight.thrift))
    return [look._replace(zoom=look.zoom * more * less) for look in looks]


def _worth_seeing(ink: Ink, body: Mask, size: float) -> Mask:
    contrast = quantile(ink.contrasts[body], ink.lengths[body], 0.5)
    speck = (ink.sizes < size / 3) & (ink.lengths < SPECK_SIZE * size)
    speck |= (ink.lengths < size) & (ink.contrasts < SPECK_CONTRAST * contrast)
    worth: Mask = ink.in_words | ~(speck | ink.is_rule | ink.ruled)
    return worth
