"""Maps with one value for each small cell of a frame, and which cells differ between two frames."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fleetocr import _native
from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box

Levels: TypeAlias = NDArray[np.uint8]

CELL_WIDTH, CELL_HEIGHT = _native.CHANGE_CELL
# Compression rings beside an edge, this many pixels far, by at most one part in so many of its contrast.
RINGING_REACH, RINGING_PARTS = 8, 5
# Grain on paper peaks at this many times its upper quartile, and is taken to lie between these levels.
GRAIN_PEAK, LEAST_GRAIN, MOST_GRAIN = 3, 4, 32
# The same for ringing, which is more uneven.
RINGING_PEAK = 8
# Noise is widespread. There is none unless this many cells differ slightly, far from any change.
LEAST_NOISY_CELLS = 48


class Shift(NamedTuple):
    """How far right and down something has moved, in pixels."""

    x: int = 0
    y: int = 0

    def of(self, box: Box[float]) -> Box[float]:
        return Box(box.left + self.x, box.top + self.y, box.right + self.x, box.bottom + self.y)


class Difference(NamedTuple):
    changed: Mask
    # Those that changed by much of their own contrast, as a cell does where text appears.
    redrawn: Mask
    # What could hide in the noise, even on blank paper.
    grain: int


class Comparison:
    """A frame beside the pixels that its text was read from. Both are dense."""

    def __init__(self, frame: Pixels, reference: Pixels) -> None:
        self.frame, self.reference = frame, reference
        self.contrast: Levels = _native.measure_cells(frame)
        self._ringing: Levels | None = None

    def difference(self, shift: Shift) -> Difference:
        """In a frame with no noise, any difference is a change."""
        levels = _native.measure_cells(self.frame, self.reference, *shift)
        differs = levels > 0
        if np.count_nonzero(differs) < LEAST_NOISY_CELLS:
            return Difference(differs, differs, 0)
        sample = levels[::3, ::3]
        grain = min(max(GRAIN_PEAK * _upper_quartile(sample[sample <= MOST_GRAIN]), LEAST_GRAIN), MOST_GRAIN)
        if self._ringing is None:
            self._ringing = spread(self.contrast, RINGING_REACH) // RINGING_PARTS
        changed = (levels > self._ringing) & (levels > grain)
        noisy = differs & ~spread(changed, RINGING_REACH)
        if np.count_nonzero(noisy) < LEAST_NOISY_CELLS:
            return Difference(differs, differs, 0)
        ringing = RINGING_PEAK * _upper_quartile(levels[noisy & (self._ringing > grain)])
        changed |= levels > min(max(grain, ringing), 254)
        return Difference(changed, changed & (levels > self.contrast // 2), grain)


def _upper_quartile(levels: Levels) -> int:
    return int(np.searchsorted(np.bincount(levels).cumsum(), 0.75 * len(levels)))


def spread(cells: NDArray[Any], pixels: int) -> NDArray[Any]:
    """For each cell, the greatest value within this distance across and down."""
    for axis, side in enumerate([CELL_HEIGHT, CELL_WIDTH]):
        source, cells = cells.swapaxes(0, axis), cells.copy()
        target = cells.swapaxes(0, axis)
        for step in range(1, math.ceil(pixels / side) + 1):
            np.maximum(target[step:], source[:-step], out=target[step:])
            np.maximum(target[:-step], source[step:], out=target[:-step])
    return cells


def under(box: Box[float] | Box[int]) -> tuple[slice, slice]:
    """The index of the cells that a box touches."""
    left, top, right, bottom = box
    return (
        slice(max(int(top // CELL_HEIGHT), 0), max(-int(-bottom // CELL_HEIGHT), 0)),
        slice(max(int(left // CELL_WIDTH), 0), max(-int(-right // CELL_WIDTH), 0)),
    )


def covered(shape: tuple[int, ...], boxes: Iterable[Box[float]]) -> Mask:
    cells = np.zeros(shape, bool)
    for box in boxes:
        cells[under(box)] = True
    return cells


def islands(cells: Mask, gap: int, wider: int = 1) -> Iterator[Box[int]]:
    """Boxes around the chosen cells, cut apart wherever a blank band of `gap` pixels runs right through.

    A band that runs down must be `wider` times as wide.
    """
    waiting = [Box(0, 0, cells.shape[1], cells.shape[0])]
    while waiting:
        left, top, right, bottom = waiting.pop()
        part = cells[top:bottom, left:right]
        rows = _runs(part.any(axis=1), gap // CELL_HEIGHT, top)
        columns = _runs(part.any(axis=0), wider * gap // CELL_WIDTH, left)
        if len(rows) > 1:
            waiting += [Box(left, start, right, stop) for start, stop in rows]
        elif len(columns) > 1:
            waiting += [Box(start, top, stop, bottom) for start, stop in columns]
        elif rows:
            [(top, bottom)], [(left, right)] = rows, columns
            yield Box(left * CELL_WIDTH, top * CELL_HEIGHT, right * CELL_WIDTH, bottom * CELL_HEIGHT)


def _runs(chosen: ArrayLike, gap: int, offset: int) -> list[tuple[int, int]]:
    places = np.flatnonzero(chosen) + offset
    runs = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]
