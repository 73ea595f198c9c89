"""Small changes, and the line that each belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Mask
from fleetocr.core.geometry import Box, around_mask, bounds
from fleetocr.frames.cells import CELL_HEIGHT, CELL_WIDTH, STILL, Shift, islands, under
from fleetocr.frames.comparison import Comparison, distances
from fleetocr.frames.placed import REACH, Placed, core, overlaps

# Changes that are this many pixels apart are separate. More than a few are faster read together.
APART, MOST_CHANGES = 48, 4


class Change(NamedTuple):
    """The box around some pixels that differ, and which of its pixels do."""

    box: Box[int]
    pixels: Mask
    # Around all the cells that changed. In noise that is more.
    area: Box[int]

    @classmethod
    def of(cls, comparison: Comparison, cells: Box[int]) -> Change:
        """In noise, only the pixels that did most to change their cell count."""
        area = cells._replace(right=cells.right + 1, bottom=cells.bottom + 1).within(bounds(comparison.frame))
        apart = distances(area.of(comparison.frame), area.of(comparison.reference))
        pixels = apart > 0
        if comparison.noise.grain:
            changed, levels = (each[STILL][under(area)] for each in (comparison.changed, comparison.levels))
            least = np.where(changed, levels // 2, 255).repeat(CELL_HEIGHT, 0).repeat(CELL_WIDTH, 1)
            pixels = apart >= least[: area.height, : area.width].clip(0, apart.max())
        box = around_mask(pixels)
        return cls(Shift(*area[:2]).of(box), pixels[box.top : box.bottom, box.left : box.right], area)

    def owner(self, lines: Sequence[Placed]) -> int | None:
        """Which line it lies in or follows, if there is just one."""
        near = [
            at
            for at, (_, box, _) in enumerate(lines)
            if box.top < self.box.bottom
            and self.box.top < box.bottom
            and overlaps(box._replace(right=box.right + REACH * box.height), self.box)
            and not self._only_grazes(box)
        ]
        return near[0] if len(near) == 1 else None

    def _only_grazes(self, line: Box[float]) -> bool:
        """Whether all of it that lies in this line's margin runs on from outside, as a cursor does."""
        top, bottom = (round(side - self.box.top) for side in (line.top, line.bottom))
        middle = core(line)
        reaches_middle = middle.top < self.box.bottom and self.box.top < middle.bottom
        if reaches_middle or (top <= 0) == (bottom >= len(self.pixels)):
            return False
        inside, edge = (self.pixels[:bottom], bottom) if top <= 0 else (self.pixels[top:], top - 1)
        return not (inside.any(axis=0) & ~self.pixels[edge]).any()


def small_changes(comparison: Comparison, lines: Sequence[Placed]) -> list[Change] | None:
    """None if there are many, or if one is too tall to be a single line's."""
    changes: list[Change] = []
    redrawn, tallest = comparison.redrawn(STILL), max((each.box.height for each in lines), default=0)
    for cells in islands(comparison.changed[STILL], APART):
        touched = (each.box for each in lines if overlaps(each.box, cells))
        if redrawn[under(cells)].any() or not all(comparison.holds(box, STILL) for box in touched):
            if len(changes) == MOST_CHANGES or cells.height > 3 * tallest:
                return None
            changes.append(Change.of(comparison, cells))
    return changes
