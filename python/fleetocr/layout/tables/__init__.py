"""Tables, from the alignment of lines and from rules."""

from collections.abc import Sequence
from typing import NamedTuple

from fleetocr.core.appearance import Graphics
from fleetocr.core.geometry import Quad
from fleetocr.core.protocols import Padding
from fleetocr.results import Line


class FoundCell(NamedTuple):
    text: str
    row: int
    column: int
    row_span: int
    column_span: int
    quad: Quad
    # In reading order. Where a line ran across cells, this has its own piece of it.
    lines: tuple[Line, ...]


class FoundTable(NamedTuple):
    quad: Quad
    # Row by row. They cover the grid once, so some are empty.
    cells: tuple[FoundCell, ...]
    # The indices of the lines that the cells' lines stand in for.
    taken: frozenset[int]


def find_tables(lines: Sequence[Line], graphics: Graphics, padding: Padding) -> list[FoundTable]:
    """The tables among a page's sure lines, which come in any order. Quads are in the lines' own pixels."""
    return []
