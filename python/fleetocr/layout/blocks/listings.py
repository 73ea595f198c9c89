"""Source code."""

from collections.abc import Iterator
from itertools import groupby

from fleetocr.layout.blocks.drafts import Draft
from fleetocr.layout.grid import set_on_grid
from fleetocr.layout.sheet import Piece, Row, Sheet, rows_of
from fleetocr.layout.source import SOME_SYNTAX, has_syntax
from fleetocr.layout.typewriting import is_monospace

# The share of a listing's rows that show syntax, where its type is not known to be monospace.
MUCH_SYNTAX = 0.6
# Rows of prose that are measured to learn whether a page is typewritten.
SAMPLE = 3


def find_listings(sheet: Sheet, pieces: list[Piece]) -> Iterator[Draft]:
    """Monospace with a program's syntax, or monospace that is set off on a page of other type."""
    paragraphs = [rows_of(group) for _, group in groupby(pieces, lambda piece: piece.line.paragraph)]
    paragraphs = [part for rows in paragraphs for part in _by_font(rows)]
    syntax = [sum(has_syntax(row.text) for row in rows) for rows in paragraphs]
    if not any(syntax) and not any(piece.style.monospace for piece in pieces):
        return
    even = [is_monospace(sheet, _pieces(rows[:SAMPLE])) for rows in paragraphs]
    has_other_type = any(each is False and len(rows) > 1 for each, rows in zip(even, paragraphs, strict=True))
    candidates = [
        each or count >= MUCH_SYNTAX * len(rows) > 1 if each is False else each or count or _is_slight(rows)
        for each, count, rows in zip(even, syntax, paragraphs, strict=True)
    ]
    for is_candidate, group in groupby(range(len(paragraphs)), lambda at: bool(candidates[at])):
        run = list(group)
        sure = [at for at in run if even[at] or syntax[at] or _is_numbers(paragraphs[at])]
        if not (is_candidate and sure):
            continue
        run = run[run.index(sure[0]) : run.index(sure[-1]) + 1]
        rows = [row for at in run for row in paragraphs[at]]
        share = sum(syntax[at] for at in run) / max(sum(not row.text.isdigit() for row in rows), 1)
        if any(even[at] for at in run):
            stated = all(row.style.monospace and row.widest_gap < 1 and "://" not in row.text for row in rows)
            is_code = share >= SOME_SYNTAX or (has_other_type and stated and len(rows) > 1)
        else:
            is_code = share >= MUCH_SYNTAX and len(rows) > 2 and any(row.text[-1:] in "{}:;" for row in rows)
        if is_code:
            draft = Draft.of("code", rows)
            draft.text = set_on_grid(sheet, draft.pieces, is_code=True)
            yield draft


def _by_font(rows: list[Row]) -> list[list[Row]]:
    return [list(part) for _, part in groupby(rows, lambda row: row.style.monospace)]


def _pieces(rows: list[Row]) -> list[Piece]:
    return [piece for row in rows for piece in row.pieces]


def _is_slight(rows: list[Row]) -> bool:
    """Too short to show what it is, as a closing bracket is."""
    return all(len(row.text) < 20 for row in rows)


def _is_numbers(rows: list[Row]) -> bool:
    """Line numbers and brackets."""
    return all(not row.text.strip("0123456789 )]};") for row in rows) and (
        len(rows) > 1 or not rows[0].text.isdigit()
    )
