"""Tables, from the alignment of lines and from rules."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fleetocr.core.appearance import Graphics
from fleetocr.core.geometry import Box, Quad
from fleetocr.core.protocols import Padding
from fleetocr.layout.islands import Part
from fleetocr.layout.joining import Joiner
from fleetocr.layout.levelling import Levelling, quads_of
from fleetocr.layout.tables import alignment, columns, order, regions
from fleetocr.layout.tables.chunks import TableSheet, in_rows, usual_height
from fleetocr.layout.tables.grid import Grid
from fleetocr.layout.tables.impostors import is_table
from fleetocr.layout.tables.regions import Evidence, Region
from fleetocr.layout.tables.rows import find_tiers, with_blank_rows
from fleetocr.layout.tables.rules import level_rules
from fleetocr.results import Cell, Line

# For each line of text. A blank form has fewer, and scattered labels would fill memory with an empty grid.
MOST_PLACES = 100


class FoundTable(NamedTuple):
    quad: Quad
    cells: tuple[Cell, ...]
    # The indices of its lines.
    taken: frozenset[int]


def find_tables(
    lines: Sequence[Line],
    graphics: Graphics,
    padding: Padding,
    levelling: Levelling | None = None,
    barred: Collection[int] = (),
) -> list[FoundTable]:
    """The tables among a page's sure lines, which come in any order. Quads are in the lines' own pixels.

    The lines with the indices in `barred` belong to other blocks, which no table runs through.
    """
    if len(lines) - len(barred) < 2:
        return []
    levelling = levelling or Levelling(quads_of(lines), graphics.rules)
    sheet = TableSheet(lines, levelling, padding)
    for chunk in sheet.chunks:
        chunk.is_taken = chunk.index in barred
    search = _Search(sheet, graphics)
    return [
        FoundTable(
            levelling.quad_of(region.box),
            tuple(_cells(grid, levelling)),
            frozenset(chunk.index for chunk in region.chunks),
        )
        for region, grid in chain(search.ruled(), search.aligned())
    ]


def find_misread_tables(lines: Sequence[Line], graphics: Graphics, padding: Padding) -> list[list[Part]]:
    """The ruled tables that these lines, which are in reading order, do not give whole and cell by cell."""
    sheet = TableSheet(lines, Levelling(quads_of(lines), graphics.rules), padding)
    tables = (
        order.parts_of(grid) for _, grid in _Search(sheet, graphics).ruled() if order.has_ruled_rows(grid)
    )
    return [parts for parts in tables if not order.is_in_order(parts)]


def _cells(grid: Grid, levelling: Levelling) -> Iterator[Cell]:
    for cell in grid.cells:
        box = Box(grid.xs[cell.left], grid.ys[cell.top], grid.xs[cell.right], grid.ys[cell.bottom])
        spans = cell.bottom - cell.top, cell.right - cell.left
        yield Cell(cell.text, cell.top, cell.left, *spans, levelling.quad_of(box))


class _Search:
    """The stronger evidence has the first claim on each line."""

    def __init__(self, sheet: TableSheet, graphics: Graphics) -> None:
        self._sheet = sheet
        self._joiner = Joiner([chunk.text for chunk in sorted(sheet.chunks, key=lambda chunk: chunk.index)])
        self._across, self._down = level_rules(sheet, graphics.rules)

    def ruled(self) -> Iterator[tuple[Region, Grid]]:
        chunks, unit = self._sheet.chunks, self._sheet.unit
        free_rules = regions.without_frames_of(
            [chunk for chunk in chunks if chunk.is_taken], self._across, unit
        )
        for across, down in regions.frames(self._across, self._down, unit):
            for region in regions.framed(chunks, across, down, unit):
                yield from self._claim(region)
        for stack in regions.stacks(free_rules, unit):
            for region in regions.stacked(chunks, stack, unit):
                if not regions.are_sums(region, chunks, self._across, unit):
                    yield from self._claim(region)

    def aligned(self) -> Iterator[tuple[Region, Grid]]:
        free = [chunk for chunk in self._sheet.chunks if not chunk.is_taken]
        for region in alignment.aligned(free, self._sheet.unit):
            yield from self._claim(region)

    def _claim(self, region: Region) -> Iterator[tuple[Region, Grid]]:
        region = region._replace(chunks=[chunk for chunk in region.chunks if not chunk.is_taken])
        if region.chunks and region.evidence is not Evidence.ALIGNMENT:
            region = regions.extended(region, self._sheet.chunks, self._sheet.unit)
        if not (region.chunks and (grid := self._grid(region))):
            return
        if region.evidence is Evidence.ALIGNMENT and (sides := alignment.side_by_side(region, grid)):
            for side in sides:
                yield from self._claim(side)
        elif is_table(grid, region.evidence, self._down):
            for chunk in region.chunks:
                chunk.is_taken = True
            yield region, grid

    def _grid(self, region: Region) -> Grid | None:
        box, unit = region.box, usual_height(region.chunks)
        down = self._down.near(box.left, box.right, box.top, box.bottom, unit)
        across = self._across.near(box.top, box.bottom, box.left, box.right, unit)
        rows = in_rows((part for chunk in region.chunks for part in columns.parted(chunk, down, unit)), unit)
        divides = columns.find_divides(rows, down, unit)
        divides = columns.with_narrow_channels(rows, divides, unit)
        rows = columns.cut_at_channels(rows, divides, across, unit)
        tiers, head = find_tiers(rows, [divide.at for divide in divides], across, unit)
        if region.evidence is Evidence.FRAME and any(divide.rules for divide in divides):
            tiers = with_blank_rows(tiers, across, box, unit)
        if len(tiers) * (len(divides) + 1) > MOST_PLACES * len(region.chunks):
            return None
        return Grid(tiers, head, divides, box, unit, self._joiner)
