"""Blocks as CommonMark, with pipe tables, and HTML for a table with spans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from fleetocr.formats import escaping
from fleetocr.results import Block, Page, Table

_NUMBER = re.compile(r"([1-9][0-9]{0,2}|0)([.)])\s+(?=\S)")


def to_markdown(pages: Page | Iterable[Page]) -> str:
    """One document. Paragraphs and tables run on across pages; page numbers and running margins go."""
    from fleetocr.layout.document import as_one_document

    return _written(as_one_document([pages] if isinstance(pages, Page) else list(pages)))


def page_markdown(page: Page) -> str:
    from fleetocr.layout.document import with_whole_paragraphs

    return _written(with_whole_paragraphs([page.blocks]))


def _written(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    for is_list, group in groupby(blocks, lambda block: block.kind == "list_item"):
        run = list(group)
        parts += ["\n".join(_items(run))] if is_list else filter(None, map(_block, run))
    return "\n\n".join(parts) + "\n" * bool(parts)


def _block(block: Block) -> str:
    if block.table:
        return _table(block.table)
    if block.kind == "heading":
        return f"{'#' * (block.level or 1)} {escaping.heading(block.text)}"
    return escaping.fenced(block.text) if block.kind == "code" else escaping.paragraph(block.text)


def _items(items: Iterable[Block]) -> Iterator[str]:
    """A renderer counts a list's items itself, so a number that is out of turn is written as text."""
    from fleetocr.layout.blocks.labels import BULLET

    # The marker of the last item at each depth.
    markers: list[str] = []
    for item in items:
        depth = min((item.level or 1) - 1, len(markers))
        sibling = markers[depth] if depth < len(markers) else None
        marker, text = "- ", item.text
        if bullet := BULLET.match(text):
            text = text[bullet.end() :]
        elif number := _NUMBER.match(text):
            in_turn = sibling == f"{int(number[1]) - 1}{number[2]} "
            if in_turn or not (sibling and sibling.endswith(f"{number[2]} ")):
                marker, text = f"{number[1]}{number[2]} ", text[number.end() :]
                # Only a list that starts at 1 may follow text directly.
                if markers and not in_turn:
                    yield ""
        indent = " " * sum(map(len, markers[:depth]))
        markers[depth:] = [marker]
        yield indent + marker + escaping.paragraph(text, indent + " " * len(marker))


def _table(table: Table) -> str:
    if any(cell.row_span > 1 or cell.column_span > 1 for cell in table.cells):
        return table.to_html()
    head, *body = table.rows
    return "\n".join([_row(head), "|" + " --- |" * len(head), *map(_row, body)])


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escaping.cell, cells))} |"
