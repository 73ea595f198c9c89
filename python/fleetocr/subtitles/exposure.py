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
    """It runs right across, as the row may at first be found only in part."""

    def __init__(self, pixels: Pixels, row: Box[float]) -> None:
        self._band = (
            row.grown(EDGES * row.height)
            ._replace(left=0, right=pixels.shape[1])
            .outwards()
            .within(bounds(pixels))
        )
        self._sum = np.zeros(self._band.of(pixels).shape, np.uint16)
        self._count = 0

    def add(self, frames: Sequence[Pixels]) -> None:
        for frame in frames[:: -max(1, len(frames) // FRAMES_EACH)][: MOST_FRAMES - self._count]:
            self._sum += self._band.of(frame)
            self._count += 1

    def around(self, row: Box[float]) -> tuple[Pixels, Box[float]]:
        """A picture of the row, and where it lies in that."""
        left, right = max(0, int(row.left - ENDS * row.height)), int(row.right + ENDS * row.height)
        picture = (self._sum[:, left:right] // self._count).astype(np.uint8)
        top = self._band.top
        return picture, Box(row.left - left, row.top - top, row.right - left, row.bottom - top)
