"""Ruled tables among a page's lines. The columns are cut around each, and its own rules order it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import median
from typing import NamedTuple

from fleetocr.core import geometry
from fleetocr.core.geometry import Box
from fleetocr.layout.columns import split_columns
from fleetocr.layout.lines import LevelLine, Strip, by_middle


class Kind(Enum):
    # A row of the table that is read across.
    ROW = auto()
    # Several with no rule between them. They may as well be columns of prose, and are cut as a page is.
    BAND = auto()
    CELL = auto()


class Part(NamedTuple):
    """Lines of a table that are read together, by their indices."""

    indices: list[int]
    kind: Kind


@dataclass(slots=True)
class _Island:
    box: Box[float]
    groups: list[list[LevelLine]]


def split_around(lines: list[LevelLine], tables: Sequence[Sequence[Part]]) -> Iterator[list[LevelLine]]:
    """As `split_columns`, to which each table seems a paragraph: no gutter runs through it."""
    free = {line.index: line for line in lines}
    islands: dict[int, _Island] = {}
    strips: list[Strip] = []
    for number, parts in enumerate(tables):
        if groups := _groups(parts, free):
            boxes = [line.box for group in groups for line in group]
            islands[number] = _Island(geometry.union(boxes), groups)
            strips += _strips(number, islands[number].box, median(box.height for box in boxes))
    waiting: list[list[LevelLine] | _Island] = [*split_columns([*free.values(), *strips])]
    waiting.reverse()
    while waiting:
        if isinstance(group := waiting.pop(), _Island):
            yield from group.groups
        elif strip := next(
            (line for line in group if isinstance(line, Strip) and line.index in islands), None
        ):
            island = islands.pop(strip.index)
            before = [line for line in group if _comes_before(line.box, island.box)]
            waiting += [line for line in group if not _comes_before(line.box, island.box)], island, before
        elif group := [line for line in group if not isinstance(line, Strip)]:
            yield group


def _groups(parts: Sequence[Part], free: dict[int, LevelLine]) -> list[list[LevelLine]]:
    """It takes its lines out of `free`. Rows that are read across stand together, and a cell alone."""
    groups: list[list[LevelLine]] = []
    follows_rows = False
    for indices, kind in parts:
        if lines := [free.pop(at) for at in indices if at in free]:
            own = [sorted(lines, key=by_middle)] if kind is Kind.ROW else list(split_columns(lines))
            are_rows = kind is not Kind.CELL and len(own) == 1
            if are_rows and follows_rows:
                groups[-1] += own.pop()
            groups += own
            follows_rows = are_rows
    return groups


def _strips(number: int, box: Box[float], height: float) -> Iterator[Strip]:
    count = max(1, round(box.height / height))
    step = box.height / count
    for at in range(count):
        yield Strip(number, "", box._replace(top=box.top + at * step, bottom=box.top + (at + 1) * step))


def _comes_before(box: Box[float], table: Box[float]) -> bool:
    return box.middle < (table.bottom if box.centre < table.left else table.top)
