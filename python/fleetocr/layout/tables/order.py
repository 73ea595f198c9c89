"""The order in which a ruled table's lines are read: row by row, and in a ruled row cell by cell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from fleetocr.layout.islands import Kind, Part
from fleetocr.layout.ruling import CROSSING
from fleetocr.layout.tables.chunks import Chunk, has_amount, in_rows
from fleetocr.layout.tables.grid import Grid, Span
from fleetocr.layout.tables.rules import covered


def has_ruled_rows(grid: Grid) -> bool:
    """Most rules cross most of it and most rows have several cells. A sidebar's or a diagram's do not."""
    left, right = grid.xs[0], grid.xs[-1]
    crossing = [covered(tier.rules, left, right) > CROSSING for tier in grid.tiers[1:] if tier.rules]
    filled = Counter(y for cell in grid.cells if cell.text for y in range(cell.top, cell.bottom))
    return 2 * sum(crossing) > len(crossing) and 2 * sum(n > 1 for n in filled.values()) > len(filled)


def parts_of(grid: Grid) -> list[Part]:
    """A line that was read across a rule goes with its first cell."""
    starts = [y for y, tier in enumerate(grid.tiers) if not y or tier.rules]
    bands: list[list[Span]] = [[] for _ in starts]
    band_of = [at for at, (a, b) in enumerate(pairwise([*starts, grid.height])) for _ in range(a, b)]
    seen: set[int] = set()
    for cell in grid.cells:
        if chunks := [chunk for chunk in cell.chunks if chunk.index not in seen]:
            bands[band_of[cell.top]].append(Span(cell.top, cell.left, cell.bottom, cell.right, chunks))
            seen.update(chunk.index for chunk in chunks)
    return [part for cells in bands if cells for part in _parts(cells, grid.unit)]


def _parts(cells: list[Span], unit: float) -> Iterator[Part]:
    chunks = [chunk for cell in cells for chunk in cell.chunks]
    if cells[0].top != cells[-1].top:
        yield Part(_indices(chunks), Kind.BAND)
        return
    rows = [in_rows(cell.chunks, unit) for cell in cells]
    across = in_rows(chunks, unit)
    is_same = [chunk for row in across for chunk in row] == [p for own in rows for row in own for p in row]
    # An item of a bill keeps its amount on its first line.
    is_item = sum(len(own) > 1 for own in rows) == 1 and has_amount(across[0])
    if is_same or is_item:
        yield Part(_indices(chunks), Kind.ROW)
        return
    for is_one_line, run in groupby(zip(cells, rows, strict=True), lambda pair: len(pair[1]) == 1):
        some = [cell.chunks for cell, _ in run]
        joined = [chunk for own in some for chunk in own]
        for own in [joined] if is_one_line and len(in_rows(joined, unit)) == 1 else some:
            yield Part(_indices(own), Kind.CELL)


def _indices(chunks: Sequence[Chunk]) -> list[int]:
    return sorted({chunk.index for chunk in chunks})


def is_in_order(parts: list[Part]) -> bool:
    indices = [at for part in parts for at in part.indices]
    return indices == list(range(indices[0], indices[0] + len(indices)))
