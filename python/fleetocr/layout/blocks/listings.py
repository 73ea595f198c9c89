"""Source code."""

import re
from collections.abc import Iterator
from itertools import groupby

from fleetocr.layout.blocks.drafts import Draft
from fleetocr.layout.grid import set_on_grid
from fleetocr.layout.sheet import Piece, Row, Sheet, rows_of
from fleetocr.layout.source import SOME_SYNTAX, has_syntax
from fleetocr.layout.typewriting import is_monospace

# The share of a listing's rows that show syntax, where its type is not known to be monospace.
MUCH_SYNTAX = 0.6
# Prose may quote code.
SENTENCE = re.compile(r"(?:\b[a-z]+ ){5}")
COMMENT = re.compile(r"""(?:#|//|/\*|["']).*""")
# So many rows are measured to learn whether text is monospace.
SAMPLE = 3


def find_listings(sheet: Sheet, pieces: list[Piece]) -> Iterator[Draft]:
    if not any(piece.style.monospace or has_syntax(piece.line.text) for piece in pieces):
        return
    paragraphs = [rows_of(group) for _, group in groupby(pieces, lambda piece: piece.line.paragraph)]
    parts = [_Part(sheet, part) for rows in paragraphs for part in _by_font(sheet, rows)]
    has_other_type = any(part.is_even is False and len(part.rows) > 1 for part in parts)
    for may_be_code, group in groupby(parts, lambda part: part.may_be_code):
        run = list(group)
        sure = [at for at, part in enumerate(run) if part.is_even or part.syntax or _is_numbers(part.rows)]
        if may_be_code and sure and _is_code(sheet, run := run[sure[0] : sure[-1] + 1], has_other_type):
            draft = Draft.of("code", [row for part in run for row in part.rows])
            draft.text = set_on_grid(sheet, draft.pieces, is_code=True)
            yield draft


class _Part:
    """Rows with no blank line between them."""

    def __init__(self, sheet: Sheet, rows: list[Row]) -> None:
        self.rows = rows
        self.syntax = sum(has_syntax(row.text) for row in rows)
        self.is_even = is_monospace(sheet, _pieces(rows[:SAMPLE]))
        has_syntax_alone = self.syntax >= SOME_SYNTAX * len(rows) and not SENTENCE.search(rows[0].text)
        # A closing bracket is too short to show what it is.
        is_slight = self.is_even is None and all(len(row.text) < 20 for row in rows)
        self.may_be_code = bool(self.is_even or has_syntax_alone or is_slight)


def _is_code(sheet: Sheet, parts: list[_Part], has_other_type: bool) -> bool:
    """Monospace with a program's syntax, monospace among other type, or else much syntax."""
    rows = [row for part in parts for row in part.rows]
    share = sum(part.syntax for part in parts) / max(sum(not row.text.isdigit() for row in rows), 1)
    if not is_monospace(sheet, _pieces(rows[: 10 * SAMPLE])):
        # A reference manual names a program's parts in most of its sentences.
        sentences = sum(bool(SENTENCE.search(COMMENT.sub("", row.text))) for row in rows)
        ends_as_code = any(row.text[-1:] in "{}:;" for row in rows)
        return share >= MUCH_SYNTAX and len(rows) > 2 and ends_as_code and sentences <= len(rows) / 10
    is_set_off = all(row.style.monospace and row.widest_gap < 1 and "://" not in row.text for row in rows)
    # One row among prose may be a formula's.
    is_enough = share * len(rows) > 1.5 or is_set_off or not has_other_type
    return (share >= SOME_SYNTAX and is_enough) or (has_other_type and is_set_off and len(rows) > 1)


def _by_font(sheet: Sheet, rows: list[Row]) -> list[list[Row]]:
    """A PDF names its fonts. Pixels are measured, where a paragraph has some syntax within it."""
    if rows[0].pieces[0].line.origin == "pdf":
        return [list(part) for _, part in groupby(rows, lambda row: row.style.monospace)]
    coded = [at for at, row in enumerate(rows) if has_syntax(row.text)]
    if len(coded) < 2 or is_monospace(sheet, _pieces(rows)) is not False:
        return [rows]
    start, stop = coded[0], coded[-1] + 1
    while start and is_monospace(sheet, rows[start - 1].pieces):
        start -= 1
    while stop < len(rows) and is_monospace(sheet, rows[stop].pieces):
        stop += 1
    is_set_off = is_monospace(sheet, _pieces(rows[start:stop]))
    return list(filter(None, (rows[:start], rows[start:stop], rows[stop:]))) if is_set_off else [rows]


def _pieces(rows: list[Row]) -> list[Piece]:
    return [piece for row in rows for piece in row.pieces]


def _is_numbers(rows: list[Row]) -> bool:
    """Line numbers and brackets."""
    return all(not row.text.strip("0123456789 )]};") for row in rows) and (
        len(rows) > 1 or not rows[0].text.isdigit()
    )
