"""Where a line has gone. This only proposes shifts: each line that moves is then checked whole."""

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box, bounds
from fleetocr.frames.cells import Shift

# A line is known by the darkest and the brightest pixel in each of this many slices.
SLICES = 24
# So many of those are tried everywhere, and the rest only where these fit.
FIRST_PIXELS = 8
# On a pattern, a line may fit in countless places.
MOST_PLACES = 50_000
# Those pixels lie on stems, which fit as well a row higher or lower. So this many places are compared whole.
FINALISTS = 8


class Finder:
    """Looks for lines of the reference in one area of the frame."""

    def __init__(self, frame: Pixels, reference: Pixels, area: Box[int]) -> None:
        self._frame, self._reference, self._area = frame, reference, area.within(bounds(frame))
        self._planes: dict[int, Pixels] = {}

    def shift_of(self, line: Box[float]) -> Shift | None:
        """To the place that fits it best, and of those the nearest, other than its own."""
        area, box = self._area, line.outwards().within(bounds(self._frame))
        rows, columns = area.height - box.height + 1, area.width - box.width + 1
        if min(rows, columns, box.width, box.height) < 1:
            return None
        patch = box.of(self._reference)
        channel = max(range(patch.shape[2]), key=lambda at: np.ptp(patch[..., at]))
        if not (marks := _landmarks(patch[..., channel])):
            return None
        if channel not in self._planes:
            self._planes[channel] = np.ascontiguousarray(area.of(self._frame)[..., channel])
        plane, fits = self._planes[channel], np.ones((rows, columns), bool)
        for y, x, _, middle, is_dark in marks[:FIRST_PIXELS]:
            there = plane[y : y + rows, x : x + columns]
            fits &= there <= middle if is_dark else there > middle
        ys, xs = np.divmod(np.flatnonzero(fits)[:MOST_PLACES], columns)
        for y, x, _, middle, is_dark in marks[FIRST_PIXELS:]:
            fitting = (plane[ys + y, xs + x] <= middle) == is_dark
            ys, xs = ys[fitting], xs[fitting]
        y, x, level = np.array([mark[:3] for mark in marks]).T
        errors = np.abs(plane[ys[:, None] + y, xs[:, None] + x] - level).sum(axis=1)
        ys, xs = ys + area.top - box.top, xs + area.left - box.left
        best = np.lexsort([np.abs(xs) + np.abs(ys), errors])[:FINALISTS]
        shifts = [Shift(int(xs[at]), int(ys[at])) for at in best if xs[at] or ys[at]]
        sought = patch[..., channel].astype(np.int16)

        def error(shift: Shift) -> int:
            return int(np.abs(shift.of(box).of(self._frame)[..., channel] - sought).sum())

        return min(shifts, key=error, default=None)


def _landmarks(patch: Pixels) -> list[tuple[int, int, int, int, bool]]:
    """Row, column, level, the level between ink and paper, and whether it is darker. Ink comes first."""
    low, high = int(patch.min()), int(patch.max())
    middle, width = (low + high) // 2, -(-patch.shape[1] // SLICES)
    is_ink_dark, marks = patch.mean() > middle, []
    for left in range(0, patch.shape[1], width):
        part = patch[:, left : left + width]
        for at, is_dark in (part.argmin(), True), (part.argmax(), False):
            y, x = divmod(int(at), part.shape[1])
            # Noise could carry a level near the middle across it.
            if (middle - (level := int(part[y, x]))) * (1 if is_dark else -1) > (high - low) / 5:
                marks.append((y, left + x, level, middle, is_dark))
    return sorted(marks, key=lambda mark: mark[4] != is_ink_dark)
