"""Where a picture has ink and how large its text looks, known before any network runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box

STRIP = _native.STRIP_WIDTH
# A step in brightness no larger than this is taken for blank paper.
BLANK = 8
# Lower bands are mostly dashes, dots and the ringing of JPEG.
LOWEST_TEXT = 7


class Ink:
    """A band is a stretch of strokes that stand side by side. Its height is about that of small letters."""

    def __init__(self, pixels: Pixels, threads: int) -> None:
        self.whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
        self._contrast, bands = _native.survey_ink(pixels, threads)
        self.bands = bands[:, :4]
        self.heights = bands[:, 4]
        self.lengths = bands[:, 2] - bands[:, 0]
        self.line_like = (self.heights >= LOWEST_TEXT) & (
            self.lengths >= np.maximum(3 * STRIP, 3 * self.heights)
        )

    def bounds(self, area: Box[int]) -> Box[int] | None:
        """The least part of an area that holds all its ink."""
        first = area.left // STRIP
        contrast = self._contrast[area.top : area.bottom, first : -(-area.right // STRIP)]
        strips = np.flatnonzero(contrast.max(axis=0) > BLANK) + first
        if not len(strips):
            return None
        rows = np.flatnonzero(contrast.max(axis=1) > BLANK) + area.top
        return Box(
            int(strips[0]) * STRIP, int(rows[0]), int(strips[-1] + 1) * STRIP, int(rows[-1] + 1)
        ).within(area)


def quantile(values: NDArray[Any], weights: NDArray[Any], share: float) -> float:
    order = np.argsort(values)
    reached = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(reached, reached[-1] * share)]])
