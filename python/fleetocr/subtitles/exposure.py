"""A long exposure of one row. A moving backdrop blurs away, and with it what the recogniser took for text."""

from collections.abc import Sequence

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box, bounds

# In heights of the row: the room at its ends, for a dash that was missed, and above and below it.
ENDS, EDGES = 2, 0.15
# So many frames of each stretch are added, up to so many in all.
FRAMES_EACH, MOST_FRAMES = 3, 60


class Exposure:
    def __init__(self, pixels: Pixels, row: Box[float]) -> None:
        ends, edges = ENDS * row.height, EDGES * row.height
        area = Box(row.left - ends, row.top - edges, row.right + ends, row.bottom + edges)
        self.area = area.outwards().within(bounds(pixels))
        # Where the row lies in the picture.
        self.row = Box(
            row.left - self.area.left,
            row.top - self.area.top,
            row.right - self.area.left,
            row.bottom - self.area.top,
        )
        self._sum = np.zeros(self.area.of(pixels).shape, np.uint16)
        self._count = 0

    def add(self, frames: Sequence[Pixels]) -> None:
        for frame in frames[:: -max(1, len(frames) // FRAMES_EACH)][: MOST_FRAMES - self._count]:
            self._sum += self.area.of(frame)
            self._count += 1

    def picture(self) -> Pixels:
        return (self._sum // self._count).astype(np.uint8)
