"""Maps with one value for each small cell of a frame."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fleetocr import _native
from fleetocr.core.arrays import Mask
from fleetocr.core.geometry import Box

CELL_WIDTH, CELL_HEIGHT = _native.CHANGE_CELL


class Shift(NamedTuple):
    """How far right and down something has moved, in pixels."""

    x: int = 0
    y: int = 0

    def of[Number: (int, float)](self, box: Box[Number]) -> Box[Number]:
        return Box(box.left + self.x, box.top + self.y, box.right + self.x, box.bottom + self.y)


STILL = Shift()


def spread(cells: NDArray[Any], pixels: int) -> NDArray[Any]:
    """For each cell, the greatest value within this distance across and down."""
    for axis, side in enumerate([CELL_HEIGHT, CELL_WIDTH]):
        source, cells = cells.swapaxes(0, axis), cells.copy()
        target = cells.swapaxes(0, axis)
        for step in range(1, min(math.ceil(pixels / side) + 1, len(source))):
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


def extent(cells: Mask) -> Box[int] | None:
    """The box around all the chosen cells, in pixels."""
    return next(islands(cells, CELL_WIDTH * max(cells.shape)), None)


def islands(cells: Mask, gap: int, wider: int = 1) -> Iterator[Box[int]]:
    """Boxes around the chosen cells, cut apart wherever a blank band of `gap` pixels runs right through.

    A band that runs down must be `wider` times as wide.
    """
    waiting = [Box(0, 0, cells.shape[1], cells.shape[0])]
    while waiting:
        left, top, right, bottom = waiting.pop()
        part = cells[top:bottom, left:right]
        rows = runs(part.any(axis=1), gap // CELL_HEIGHT, top)
        columns = runs(part.any(axis=0), wider * gap // CELL_WIDTH, left)
        if len(rows) > 1:
            waiting += [Box(left, start, right, stop) for start, stop in rows]
        elif len(columns) > 1:
            waiting += [Box(start, top, stop, bottom) for start, stop in columns]
        elif rows:
            [(top, bottom)], [(left, right)] = rows, columns
            yield Box(left * CELL_WIDTH, top * CELL_HEIGHT, right * CELL_WIDTH, bottom * CELL_HEIGHT)


def runs(chosen: ArrayLike, gap: int, offset: int = 0) -> list[tuple[int, int]]:
    """Where each stretch of chosen places starts and stops. Within one, they are at most `gap` apart."""
    if not len(places := np.flatnonzero(chosen) + offset):
        return []
    breaks = places[1:] - places[:-1] > gap
    starts, lasts = (
        [int(places[0]), *places[1:][breaks].tolist()],
        [*places[:-1][breaks].tolist(), int(places[-1])],
    )
    return [(start, last + 1) for start, last in zip(starts, lasts, strict=True)]
