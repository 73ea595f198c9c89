"""A page's blocks in its JSON record. They name their lines by index."""

from collections import defaultdict
from typing import Any, get_args

from fleetocr.core.appearance import Style
from fleetocr.formats.json_fields import checked, field, quad_of
from fleetocr.results import Block, Cell, Kind, Line, Page, Table

_PLACE = "row", "column", "row_span", "column_span"


def block_records(page: Page) -> list[dict[str, Any]]:
    indices = defaultdict(list)
    for at, line in reversed(list(enumerate(page.lines))):
        indices[id(line)].append(at)
    return [
        {"kind": block.kind, "text": block.text, "quad": block.quad}
        | {"lines": [indices[id(line)].pop() for line in block.lines]}
        | ({"level": block.level} if block.level else {})
        | ({"size": round(block.style.size, 2)} if block.style else {})
        | ({"cells": list(map(_cell_record, block.table.cells))} if block.table else {})
        for block in page.blocks
    ]


def _cell_record(cell: Cell) -> dict[str, Any]:
    return {name: getattr(cell, name) for name in ("text", *_PLACE, "quad")}


def saved_blocks(record: Any, page: Page) -> tuple[Block, ...] | None:
    """None if there are none, or if the lines have been edited since: they are then found afresh."""
    records = field(record, "blocks", list, optional=True)
    if records is None or record.get("text", page.text) != page.text:
        return None
    indices = [[checked(at, "lines", int) for at in field(each, "lines", list)] for each in records]
    if sorted(at for own in indices for at in own) != list(range(len(page.lines))):
        return None
    return tuple(
        _block(each, tuple(page.lines[at] for at in own)) for each, own in zip(records, indices, strict=True)
    )


def _block(record: Any, lines: tuple[Line, ...]) -> Block:
    kind, level = field(record, "kind", str), field(record, "level", int, optional=True)
    if level is not None and (level < 1 or (kind == "heading" and level > 6)):
        raise ValueError(f"a {kind} cannot have level {level}")
    size = field(record, "size", float, optional=True)
    return Block(
        # A later release may know more kinds.
        kind if kind in get_args(Kind.__value__) else "paragraph",
        field(record, "text", str),
        lines,
        quad_of(field(record, "quad", list)),
        level,
        _table(field(record, "cells", list)) if kind == "table" else None,
        style=Style(size) if size else None,
    )


def _table(records: list[Any]) -> Table:
    cells = []
    for each in records:
        row, column, row_span, column_span = (field(each, name, int) for name in _PLACE)
        if min(row, column, row_span - 1, column_span - 1) < 0:
            raise ValueError("a cell's row and column count from 0, and its spans from 1")
        cells.append(
            Cell(
                field(each, "text", str),
                row,
                column,
                row_span,
                column_span,
                quad_of(field(each, "quad", list)),
            )
        )
    height = max((cell.row + cell.row_span for cell in cells), default=1)
    width = max((cell.column + cell.column_span for cell in cells), default=1)
    area = sum(cell.row_span * cell.column_span for cell in cells)
    if area != height * width or max(height, width) > 100 * len(cells) or cells[0].column:
        raise ValueError("a table's cells must cover its grid once")
    return Table(tuple(cells))
