"""The edges of a scrolling window. A line that one cuts lengthwise reads as nonsense, and very slowly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.core.protocols import Recognizer
from fleetocr.frames.cells import CELL_HEIGHT, STILL, Shift, under
from fleetocr.frames.comparison import Comparison, Levels, steps_across
from fleetocr.frames.placed import Placed

# A line that is leaving keeps its text while this share of its height shows.
LEGIBLE = 0.6
# An edit may take away what a line has beyond some row, but does not cut through this many sides of strokes.
CUT_STROKES = 12
# A line that is coming in is thinner than this share of those that moved, and a skim is less sure of it.
THIN, SURE = 0.85, 0.95
# In pixels, how near it comes to the top or the bottom of all that changed.
NEAR = 4


class Exit:
    """The edge behind which lines scroll out of view, at the top of one row of pixels."""

    def __init__(self, comparison: Comparison, shift: Shift, moved: Sequence[Box[float]]) -> None:
        """It lies where standing still beyond it, and moving on this side, leaves the least unexplained."""
        self._comparison, self._shift, self._is_top = comparison, shift, shift.y < 0
        frame, block = comparison.frame, union(moved)
        rows, columns = under(block)
        rows = slice(0, rows.start) if self._is_top else slice(rows.stop - 1, None)
        errors = (comparison.levels[each][rows, columns].sum(axis=1, dtype=int) for each in (STILL, shift))
        self._row = min(CELL_HEIGHT * (rows.start + self._rows_above(*errors)), len(frame))
        strip = block._replace(top=self._row - 2 * CELL_HEIGHT, bottom=self._row + 2 * CELL_HEIGHT)
        strip = strip.within(comparison.whole).within(shift.of(comparison.whole))
        if strip.height > 0:
            now = strip.outwards().of(frame).astype(np.int16)
            errors = (np.abs(now - self._source(strip, each)).sum(axis=(1, 2)) for each in (STILL, shift))
            self._row = int(strip.top) + self._rows_above(*errors)

    @property
    def cells_across(self) -> slice:
        """The row of cells that are measured on both sides of it."""
        cell = (self._row - 1) // CELL_HEIGHT
        return slice(cell, cell + 1)

    def levels(self) -> Levels:
        """Those of the shift, up to the edge. A cell across it is compared with rows from each side."""
        frame, reference, shift = self._comparison.frame, self._comparison.reference, self._shift
        levels, cell = self._comparison.levels[shift].copy(), self.cells_across.start
        if 0 < self._row < len(frame):
            levels[np.s_[:cell] if self._is_top else np.s_[cell:]] = 255
            rows = np.arange(cell * CELL_HEIGHT, min((cell + 1) * CELL_HEIGHT + 1, len(frame)))
            expected = np.roll(reference[(rows - shift.y).clip(0, len(frame) - 1)], shift.x, axis=1)
            beyond = (rows < self._row) == self._is_top
            expected[beyond] = reference[rows[beyond]]
            levels[cell] = _native.measure_cells(frame[rows], expected)[0]
        return levels

    def is_leaving(self, old: Box[float]) -> bool:
        """Whether the move takes a line across it."""
        return self._parts(old)[0].height > 0 and self._parts(self._shift.of(old))[1].height > 0

    def shown(self, box: Box[float]) -> Box[float] | None:
        """The part of a moved line on this side, unless that is only paper."""
        shown = self._parts(box)[0]
        return shown if shown == box or self._has_ink(shown) else None

    def trimmed(self, moved: Placed) -> Placed | None:
        """None if it is to be read again: more of it may show, or it may have been edited and not cut."""
        shown, beyond = self._parts(moved.box)
        if shown == moved.box:
            return moved if moved.was_read and not moved.hidden else None
        hidden = moved.hidden + beyond.height
        if not moved.was_read or shown.height < LEGIBLE * (shown.height + hidden):
            return Placed.unread(shown)
        if self._has_ink(beyond) and not self._cuts_strokes(moved.box):
            return None
        return moved.at([(x, min(max(y, shown.top), shown.bottom)) for x, y in moved.line.quad], hidden)

    def _rows_above(self, still: NDArray[Any], moving: NDArray[Any]) -> int:
        """Given the error of each row either way. In a tie, fewer are hidden."""
        if self._is_top:
            return int(np.append(0, np.cumsum(still - moving)).argmin())
        return len(still) - int(np.append(0, np.cumsum((still - moving)[::-1])).argmin())

    def _parts(self, box: Box[float]) -> tuple[Box[float], Box[float]]:
        row = min(max(self._row, box.top), box.bottom)
        above, below = box._replace(bottom=row), box._replace(top=row)
        return (below, above) if self._is_top else (above, below)

    def _source(self, box: Box[float], shift: Shift) -> Pixels:
        """The pixels that the shift would bring into a box."""
        reference = self._comparison.reference
        return Shift(-shift.x, -shift.y).of(box.outwards()).within(bounds(reference)).of(reference)

    def _has_ink(self, box: Box[float]) -> bool:
        return box.height > 0 and bool(self._comparison.strokes_in(self._source(box, self._shift)).any())

    def _cuts_strokes(self, box: Box[float]) -> bool:
        rows = self._source(box._replace(top=self._row - 1, bottom=self._row + 1), self._shift)
        steps = steps_across(rows)
        sides = self._comparison.strokes_in(rows) & (steps > steps.max(initial=0) // 4)
        return int(sides.all(axis=0).sum()) >= CUT_STROKES


def find_slivers(
    recognizer: Recognizer, frame: Pixels, quads: Quads, scrolled: Sequence[Placed], window: Box[int] | None
) -> Mask:
    """Which of the new lines show too little to be read. `window` lies around all that changed."""
    slivers = np.zeros(len(quads), bool)
    if scrolled and window:
        tops, bottoms = quads[..., 1].min(axis=1), quads[..., 1].max(axis=1)
        at_edge = (tops < window.top + NEAR) | (bottoms > window.bottom - NEAR)
        usual = np.median([each.box.height for each in scrolled])
        if (suspects := at_edge & (bottoms - tops < THIN * usual)).any():
            slivers[suspects] = [each.confidence < SURE for each in recognizer.skim(frame, quads[suspects])]
    return slivers
