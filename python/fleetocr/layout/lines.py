"""Lines as level rectangles, and their neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Quads, Reals
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding
from fleetocr.layout.directions import Directions, as_complex, turn_from

# Curled paper turns no line this far from the page's direction.
STEEP = np.radians(18)


@dataclass(slots=True, eq=False)
class LevelLine:
    """Line number `index` on the deskewed page. Its box ends where its ink does."""

    index: int
    text: str
    box: Box[float]

    def level_with(self, other: LevelLine) -> bool:
        (_, top, _, bottom), (_, its_top, _, its_bottom) = self.box, other.box
        return abs(top + bottom - its_top - its_bottom) < min(bottom - top, its_bottom - its_top) / 2


class Strip(LevelLine):
    """It stands in for a line's height of ruled table number `index`, from side to side."""

    __slots__ = ()


by_middle = attrgetter("box.middle")


def level_flows(
    quads: Quads, indices: Sequence[int], padding: Padding, texts: Sequence[str] = ()
) -> list[list[LevelLine]]:
    """The lines that are read together, each lot turned level. The page's own come first."""
    directions = Directions(chosen := quads[indices])
    if len(flows := directions.flows()) == 1:
        return [_levelled(chosen, directions, indices, padding, texts)]
    return [level_lines(quads, np.array(indices)[flow].tolist(), padding, texts) for flow in flows]


def level_lines(
    quads: Quads, indices: Sequence[int], padding: Padding, texts: Sequence[str] = ()
) -> list[LevelLine]:
    """Turn these lines so that their page is level."""
    chosen = quads[indices]
    return _levelled(chosen, Directions(chosen), indices, padding, texts)


def _levelled(
    chosen: Quads, directions: Directions, indices: Sequence[int], padding: Padding, texts: Sequence[str]
) -> list[LevelLine]:
    lengths, heights = geometry.sizes(chosen)
    centres = as_complex(chosen.mean(axis=1)) * np.exp(-1j * directions.page_angle)
    # A label that runs across the page's direction stands in its row like a character, as tall as it reaches.
    turns = np.abs(turn_from(directions.angles, directions.page_angle))
    across = turns > STEEP
    reaches = np.maximum(heights, lengths * np.sin(turns) + heights * np.abs(np.cos(turns)))
    lengths, heights = np.where(across, heights, lengths), np.where(across, reaches, heights)
    x, y, reach = centres.real, centres.imag, np.maximum(lengths / 2 - padding.ends * heights, lengths / 4)
    boxes = map(
        Box, *np.array([x - reach, y - heights / 2, x + reach, y + heights / 2]).tolist(), strict=True
    )
    return [LevelLine(at, texts[at] if texts else "", box) for at, box in zip(indices, boxes, strict=True)]


def side_by_side(lines: list[LevelLine]) -> Iterator[tuple[LevelLine, LevelLine]]:
    """Each line after the nearest one to its left that comes within half a line of its level."""
    left, top, _, bottom = _sides(lines)
    middle, height = (top + bottom) / 2, bottom - top
    return _nearest_before(lines, left, np.array([middle - height / 4, middle + height / 4]), height / 8)


def stacked(lines: list[LevelLine]) -> Iterator[tuple[LevelLine, LevelLine]]:
    """Each line after the nearest one above its beginning."""
    left, top, right, bottom = _sides(lines)
    height = bottom - top
    return _nearest_before(
        lines, top + bottom, np.array([left, np.minimum(right, left + 8 * height)]), height / 2
    )


def _sides(lines: list[LevelLine]) -> Reals:
    return np.fromiter(chain.from_iterable([line.box for line in lines]), float).reshape(-1, 4).T


def _nearest_before(
    lines: list[LevelLine], places: Reals, extents: Reals, cell_sizes: Reals
) -> Iterator[tuple[LevelLine, LevelLine]]:
    """Sweep through the places, noting for each cell across the sweep the last line that covered it."""
    order, cell = places.argsort(kind="stable"), np.sort(cell_sizes)[len(lines) // 2]
    lines, extents = [lines[at] for at in order.tolist()], extents.T[order]
    cells = ((extents - extents.min()) // cell).astype(int)
    latest = [-1] * (cells.max() + 1)
    for position, (first, last) in enumerate(cells.tolist()):
        nearest = max(latest[first : last + 1])
        latest[first : last + 1] = [position] * (last + 1 - first)
        if nearest >= 0:
            yield lines[nearest], lines[position]
