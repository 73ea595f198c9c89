"""Following a gap between lines up and down the page."""

from collections.abc import Callable
from typing import NamedTuple

from fleetocr.core.geometry import Box
from fleetocr.layout.lines import LevelLine

# In line heights. Any narrower, and the text on both sides touches.
LEAST_WIDTH = 0.15


class Gap(NamedTuple):
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left


def follow(
    lines: list[LevelLine], start: int, gap: Gap, through: Callable[[LevelLine, Gap], Gap | None]
) -> tuple[Gap, range]:
    """The channel of white that a gap is part of, and the positions of the lines beside it, from the top.

    It grows up and down by turns, narrowing as needed, until it can pass neither beside nor `through` a line.
    """
    least = LEAST_WIDTH * lines[start].box.height
    reached, steps = {-1: start, 1: start}, [-1, 1]
    while steps:
        at = reached[step := steps.pop(0)] + step
        if 0 <= at < len(lines) and (rest := beside(lines[at].box, gap, least) or through(lines[at], gap)):
            gap, reached[step] = rest, at
            steps.append(step)
    return gap, range(reached[-1], reached[1] + 1)


def beside(box: Box[float], gap: Gap, least: float) -> Gap | None:
    """The wider part of a gap that a box leaves clear."""
    if box.right <= gap.left or box.left >= gap.right:
        return gap
    wider = max(Gap(gap.left, box.left), Gap(box.right, gap.right), key=lambda part: part.width)
    return wider if wider.width >= least else None
