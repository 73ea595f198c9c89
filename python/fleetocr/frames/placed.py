"""A line that has been read, and where it stands now."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from fleetocr.core.geometry import Box, Quad
from fleetocr.frames.cells import Shift
from fleetocr.results import Line

# In line heights. New ink this near a line's end may belong to it.
REACH = 1.5


class Placed(NamedTuple):
    line: Line
    box: Box[float]
    # How many of its rows of pixels have scrolled out of view.
    hidden: float = 0

    @classmethod
    def of(cls, line: Line) -> Placed:
        return cls(line, line.box)

    @classmethod
    def unread(cls, box: Box[float]) -> Placed:
        return cls.of(Line("", 0.0, cast(Quad, box.corners)))

    @property
    def was_read(self) -> bool:
        return bool(self.line.detail)

    def at(self, corners: Sequence[tuple[float, float]], hidden: float) -> Placed:
        return Placed(replace(self.line, quad=cast(Quad, corners)), Box.around(corners), hidden)

    def moved(self, shift: Shift) -> Placed:
        return self.at([(x + shift.x, y + shift.y) for x, y in self.line.quad], self.hidden)


def core(box: Box[float]) -> Box[float]:
    """The middle of a line, which the box of no other line reaches."""
    return box.grown(-0.3 * min(box.width, box.height))


def overlaps(a: Box[float], b: Box[float] | Box[int]) -> bool:
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom
