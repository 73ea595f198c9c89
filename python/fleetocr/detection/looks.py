"""A look is one run of a detector over an area at some zoom. This plans looks that cost little."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats
from fleetocr.core.geometry import Box

# A look is worth repeating only at this many times the zoom.
CLOSER = 1.3
# A part of a page gets this many times its share of an overview, and no less than the second.
PART_WEIGHT, LEAST_PART = 2, 0.15


@dataclass(frozen=True, slots=True)
class Sight:
    """What a detector can see, and at what cost. Lengths and areas are in the pixels of its input."""

    # The size of glyph that it finds best for the least work, and those between which it finds them at all.
    glyph: float
    least_glyph: float
    largest_glyph: float
    # It misplaces a box that is thinner than this.
    least_box: float
    # A call costs as much again as this many pixels.
    overhead: int
    # What a picture gets if its ink does not tell the size of its text, and what is too little to save on.
    overview: int
    trifle: int
    most_zoom: float
    # Large text is seen this much larger than the body, as a heading has few letters to tell its size by.
    headroom: float = 1.5
    # Print that costs more than a full page is seen at down to this share of its zoom. It has so many letters
    # that their size is sure, and needs no margin.
    full_page: int = 450_000
    thrift: float = 1

    def zoom_for(self, size: float) -> float:
        return min(self.glyph / size, self.most_zoom)

    def for_part(self, share: float) -> Sight:
        worth = min(max(PART_WEIGHT * share, LEAST_PART), 1)
        return replace(self, overview=round(worth * self.overview), trifle=round(worth * self.trifle))


class Look(NamedTuple):
    area: Box[int]
    zoom: float
    # In radians clockwise. The area lies in the picture as it is once turned back by this about the origin.
    tilt: float = 0

    @property
    def cost(self) -> float:
        return self.area.area * self.zoom**2


def plan_looks(boxes: Floats, zooms: Floats, sight: Sight) -> list[Look]:
    """Cover boxes that each need some zoom, cutting between them while that saves work."""
    looks = _native.plan_looks(np.column_stack([boxes, zooms]), sight.overhead)
    return [Look(Box(*map(int, sides)), zoom) for *sides, zoom in looks.tolist()]
