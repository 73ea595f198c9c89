"""Tables, from the alignment of lines and from rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fleetocr.core.appearance import Graphics
from fleetocr.core.geometry import Box, Quad
from fleetocr.core.protocols import Padding
from fleetocr.layout.joining import Joiner
from fleetocr.layout.tables import alignment, columns, regions
from fleetocr.layout.tables.grid import Grid
from fleetocr.layout.tables.impostors import is_table
from fleetocr.layout.tables.pieces import Sheet, in_rows, usual_height
from fleetocr.layout.tables.regions import Evidence, Region
from fleetocr.layout.tables.rows import find_tiers, with_blank_rows
from fleetocr.layout.tables.rules import level_rules
from fleetocr.results import Cell, Line


class FoundTable(NamedTuple):
    quad: Quad
    cells: tuple[Cell, ...]
    # The indices of its lines.
    taken: frozenset[int]


def find_tables(lines: Sequence[Line], graphics: Graphics, padding: Padding) -> list[FoundTable]:
    """The tables among a page's sure lines, which come in any order. Quads are in the lines' own pixels."""
    if len(lines) < 2:
        return []
    return list(_Search(Sheet(lines, graphics.rules, padding), graphics).tables())


class _Search:
    """The stronger evidence has the first claim on each line."""

    def __init__(self, sheet: Sheet, graphics: Graphics) -> None:
        self._sheet, self._free = sheet, sheet.pieces
        self._joiner = Joiner([piece.text for piece in sheet.pieces])
        self._across, self._down = level_rules(sheet, graphics.rules)

    def tables(self) -> Iterator[FoundTable]:
        unit = self._sheet.unit
        for across, down in regions.frames(self._across, self._down, unit):
            for region in regions.framed(self._free, across, down, unit):
                yield from self._claim(region)
        for stack in regions.stacks(self._across, unit):
            for region in regions.stacked(self._free, stack, unit):
                yield from self._claim(region)
        for region in alignment.aligned(self._free, unit):
            yield from self._claim(region)

    def _claim(self, region: Region) -> Iterator[FoundTable]:
        if region.evidence is not Evidence.ALIGNMENT:
            region = regions.extended(region, self._free, self._sheet.unit)
        grid = self._grid(region)
        if region.evidence is Evidence.ALIGNMENT and (sides := alignment.side_by_side(region, grid)):
            for side in sides:
                yield from self._claim(side)
        elif is_table(grid, region.evidence, self._down):
            taken = frozenset(piece.index for piece in region.pieces)
            self._free = [piece for piece in self._free if piece.index not in taken]
            yield FoundTable(self._sheet.quad(region.box), tuple(self._cells(grid)), taken)

    def _grid(self, region: Region) -> Grid:
        box, unit = region.box, usual_height(region.pieces)
        down = self._down.reaching(box.top + unit / 2, box.bottom - unit / 2)
        across = self._across.reaching(box.left + unit, box.right - unit)
        rows = in_rows((part for piece in region.pieces for part in columns.parted(piece, down, unit)), unit)
        divides = columns.find_divides(rows, down, unit)
        rows = columns.cut_at_channels(rows, divides, unit)
        tiers, head = find_tiers(rows, [divide.at for divide in divides], across, unit)
        if region.evidence is Evidence.FRAME and any(divide.rules for divide in divides):
            tiers = with_blank_rows(tiers, across, box, unit)
        return Grid(tiers, head, divides, box, unit, self._joiner)

    def _cells(self, grid: Grid) -> Iterator[Cell]:
        for cell in grid.cells:
            box = Box(grid.xs[cell.left], grid.ys[cell.top], grid.xs[cell.right], grid.ys[cell.bottom])
            spans = cell.bottom - cell.top, cell.right - cell.left
            yield Cell(cell.text, cell.top, cell.left, *spans, self._sheet.quad(box))
