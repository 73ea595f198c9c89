"""The boxes that a search found and the survey's glyphs, in a frame where the body text is level."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import Ink, quantile

# In heights. A shorter box holds a character or two.
SHORTEST_LINE = 1.5
# Glyphs are known by their upright boxes, which say little about a page that is tilted further.
STEEPEST = np.radians(10)
# Boxes are mapped in this many cells for each line height.
CELLS_PER_HEIGHT = 6
# Of the body's contrast. Weaker ink is a speck, a pattern or a watermark.
FAINT = 0.5
# In line heights: how far from a line's middle the things in its row have theirs.
LEVEL = 0.3
NONE = -1


def level_lines(quads: Quads) -> Mask:
    lengths, heights = geometry.sizes(quads)
    x, y = geometry.directions(quads).T
    level: Mask = (lengths >= SHORTEST_LINE * heights) & (np.abs(np.arctan2(y, x)) < STEEPEST)
    return level


class Body:
    """It needs at least one level line. A row of `boxes` or `glyphs` is left, top, right and bottom."""

    def __init__(self, ink: Ink, quads: Quads) -> None:
        self.ink, self.is_line = ink, level_lines(quads)
        lengths, heights = geometry.sizes(quads[self.is_line])
        x, y = geometry.directions(quads[self.is_line]).T
        self.height, self.angle = quantile(heights, lengths, 0.5), quantile(np.arctan2(y, x), lengths, 0.5)
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        self._to_level = np.array([[cos, -sin], [sin, cos]], np.float32)

        corners = quads @ self._to_level
        self.boxes: Floats = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        self.middles: Floats = (self.boxes[:, 1] + self.boxes[:, 3]) / 2
        self.centres: Floats = ink.centres @ self._to_level
        self.glyphs: Floats = ink.boxes + np.tile(self.centres - ink.centres, 2)
        self.widths, self.heights = (ink.boxes[:, 2:] - ink.boxes[:, :2]).T

        self._cell = max(2, self.height / CELLS_PER_HEIGHT)
        page = np.array(ink.whole.corners, np.float32) @ self._to_level
        self._origin = page.min(axis=0)
        self._across, down = (self._cells(page.max(axis=0)) + 1).tolist()
        self._map: NDArray[np.int32] = np.full((down, self._across), NONE, np.int32)
        spans = self._cells(self.boxes.reshape(-1, 2, 2) + self._cell / 2).reshape(-1, 4).tolist()
        # Lines go last, so that they lie on top.
        for at in np.argsort(self.is_line, kind="stable").tolist():
            left, top, right, bottom = spans[at]
            self._map[top:bottom, left:right] = at
        # The box over each glyph.
        self.owners = self.boxes_at(self.centres)
        self.in_line: Mask = np.append(self.is_line, False)[self.owners]
        contrasts = ink.contrasts[self.in_line]
        self.contrast = float(np.sort(contrasts)[len(contrasts) // 2]) if len(contrasts) else np.inf
        self.is_strong: Mask = ink.contrasts >= FAINT * self.contrast

    def _cells(self, points: NDArray[Any]) -> NDArray[np.intp]:
        cells: NDArray[np.intp] = np.maximum((points - self._origin) / self._cell, 0).astype(np.intp)
        return cells

    def boxes_at(self, points: Floats) -> NDArray[np.int32]:
        """The box over each point, or NONE."""
        columns, rows = np.minimum(self._cells(points), (self._across - 1, len(self._map) - 1)).T
        boxes: NDArray[np.int32] = self._map[rows, columns]
        return boxes

    def boxes_in(self, area: Box[float]) -> NDArray[np.int32]:
        """Those that reach into an area."""
        (left, top), (right, bottom) = self._cells(np.reshape(area, (2, 2))).tolist()
        cells = self._map[top : bottom + 1, left : right + 1]
        return np.unique(cells[cells != NONE])

    def row_at(self, y: float) -> NDArray[np.int32]:
        """The lines whose middles are level with a point."""
        boxes = self.boxes_in(Box(float(self._origin[0]), y, self._origin[0] + self._across * self._cell, y))
        level: Mask = np.abs(self.middles[boxes] - y) < LEVEL * self.height
        return boxes[self.is_line[boxes] & level]

    def to_page(self, x: float, y: float) -> list[float]:
        point: list[float] = (self._to_level @ (x, y)).tolist()
        return point

    def on_page(self, boxes: list[Box[float]]) -> Found:
        corners = Found.of([box.corners for box in boxes]).quads @ self._to_level.T
        return Found.of(corners.clip(0, self.ink.whole[2:]))


class Changes:
    """What the rules make of the boxes that were found."""

    def __init__(self, body: Body, found: Found) -> None:
        self._body, self._found = body, found
        self.dropped: set[int] = set()
        self.added: list[Box[float]] = []
        self._starts: dict[int, float] = {}

    def start_at(self, line: int, x: float) -> None:
        self._starts[line] = x

    def applied(self) -> Found:
        if not (self.dropped or self.added or self._starts):
            return self._found
        moved = []
        for line, x in self._starts.items():
            left, _, right, _ = self._body.boxes[line].tolist()
            moved.append(geometry.stretch(self._found.quads[line], (x - left) / (right - left), 1))
        kept = np.delete(np.arange(len(self._found)), [*self.dropped, *self._starts])
        return Found.joined([self._found[kept], Found.of(moved), self._body.on_page(self.added)])
