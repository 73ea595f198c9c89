"""Turning a finished page level, and back."""

import cmath
from collections.abc import Sequence

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Points, Quads
from fleetocr.core.geometry import Box, Quad
from fleetocr.layout.directions import Directions, as_complex
from fleetocr.results import Line

# In line heights: a rule or a line this long shows the page's tilt. Shorter lines may seem level.
LONG_RULE, LONG_LINE = 8, 12
# In radians: how far they may then be wrong, and the turns that are tried, the least first.
SLACK = 0.1
TURNS = np.array(sorted(np.linspace(-SLACK, SLACK, 41), key=abs))
# In line heights: lines whose middles are this close stand in one row.
LEVEL = 0.4


def quads_of(lines: Sequence[Line]) -> Quads:
    corners = [[*a, *b, *c, *d] for a, b, c, d in (line.quad for line in lines)]
    return np.array(corners, np.float32).reshape(-1, 4, 2)


def usual_height(quads: Quads) -> float:
    """Not by `np.median`, whose first call imports numpy.ma and takes as long as a small read."""
    return float(np.sort(geometry.sizes(quads)[1])[len(quads) // 2])


class Levelling:
    """A page runs as its lines do. Rules tell the angle more closely, and so do the rows of short lines."""

    def __init__(self, quads: Quads, rules: Floats) -> None:
        self.unit = unit = usual_height(quads)
        angle = Directions(quads).page_angle
        turn = _turn_by_rules(rules, angle, unit)
        if turn is None and geometry.sizes(quads)[0].max() < LONG_LINE * unit:
            turn = _turn_by_rows(quads, angle, unit)
        self._turn = cmath.rect(1, angle + (turn or 0))
        self._axes = np.array([1, 1j]) / self._turn

    def points(self, points: Floats) -> Points:
        return np.asarray(points[..., 0] * self._axes[0] + points[..., 1] * self._axes[1])

    def boxes(self, shapes: Floats) -> list[Box[float]]:
        """Around the points of each shape."""
        if not len(shapes):
            return []
        # With the points first, as NumPy is slow to reduce a short last axis.
        points = self.points(shapes.transpose(1, 0, 2).copy()).view(float)
        low, high = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return list(map(Box, low[::2], low[1::2], high[::2], high[1::2], strict=True))

    def along(self, point: tuple[float, float]) -> float:
        """How far to the right a point of the page lies."""
        return (complex(*point) / self._turn).real

    def quad_of(self, box: Box[float]) -> Quad:
        """Back on the page."""
        left, top, right, bottom = box
        # To hundredths, in a third of the time that `round(x, 2)` takes.
        along, down = 100 * self._turn, 100j * self._turn
        left_side, right_side, top_side, bottom_side = left * along, right * along, top * down, bottom * down
        a, b = left_side + top_side, right_side + top_side
        c, d = right_side + bottom_side, left_side + bottom_side
        return (
            (round(a.real) / 100, round(a.imag) / 100),
            (round(b.real) / 100, round(b.imag) / 100),
            (round(c.real) / 100, round(c.imag) / 100),
            (round(d.real) / 100, round(d.imag) / 100),
        )


def _turn_by_rules(rules: Floats, angle: float, unit: float) -> float | None:
    if len(rules) < 2:
        return None
    along = as_complex(rules[:, 2:] - rules[:, :2])
    turns = (np.angle(along) - angle + np.pi / 2) % np.pi - np.pi / 2
    turns = np.sort(turns[(np.abs(along) > LONG_RULE * unit) & (np.abs(turns) < SLACK)])
    return float(turns[len(turns) // 2]) if len(turns) > 1 else None


def _turn_by_rows(quads: Quads, angle: float, unit: float) -> float:
    """That which brings most lines level with another."""
    heights = (as_complex(quads.mean(axis=1)) * np.exp(-1j * (angle + TURNS))[:, None]).imag
    misses = np.minimum(np.diff(np.sort(heights)), LEVEL * unit).sum(axis=1)
    return float(TURNS[misses.argmin()])
