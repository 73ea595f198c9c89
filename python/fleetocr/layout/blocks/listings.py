"""Source code."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from fleetocr.core.appearance import Style
from fleetocr.core.scripts import cjk_places
from fleetocr.layout.blocks.drafts import Draft, share_columns
from fleetocr.layout.blocks.paragraphs import INDENT
from fleetocr.layout.blocks.pitch import PROGRAM_SIGNS, are_close
from fleetocr.layout.grid import set_on_grid
from fleetocr.layout.joining import ends_sentence
from fleetocr.layout.sheet import Piece, Row, Sheet, rows_of
from fleetocr.layout.source import SOME_SYNTAX, has_syntax
from fleetocr.layout.typewriting import is_monospace

# The share of a listing's rows that show syntax, where its type is not known to be monospace.
MUCH_SYNTAX = 0.6
# Prose may quote code.
SENTENCE = re.compile(r"(?:\b[a-z]+ ){5}")
COMMENT = re.compile(r"""(?:#|//|/\*|["']).*""")
WORD = re.compile(r"[^\W\d]{2}")
# So many rows are measured to learn whether text is monospace.
SAMPLE = 3
# In characters. A longer row of prose that has no stop goes on in the next.
FULL_ROW = 40


def find_listings(sheet: Sheet, pieces: list[Piece]) -> Iterator[Draft]:
    if not any(piece.style.monospace or has_syntax(piece.line.text) for piece in pieces):
        return
    paragraphs = [rows_of(group) for _, group in groupby(pieces, lambda piece: piece.line.paragraph)]
    has_code_font = any(piece.style.monospace for piece in pieces)
    parts = [_Part(sheet, part, has_code_font) for rows in paragraphs for part in _by_font(rows)]
    for above, part, below in zip(parts, parts[1:], parts[2:], strict=False):
        part.may_be_code |= _is_within_listing(above, part, below)
    has_other_type = any(part.is_even is False and len(part.rows) > 1 for part in parts)
    for may_be_code, group in groupby(parts, lambda part: part.may_be_code):
        run = list(group)
        sure = [at for at, part in enumerate(run) if part.is_even or part.syntax or _is_numbers(part.rows)]
        if may_be_code and sure and _is_code(sheet, run := run[sure[0] : sure[-1] + 1], has_other_type):
            yield _listing(sheet, [row for part in run for row in part.rows])


def find_displayed_rows(sheet: Sheet, pieces: list[Piece], body: Style) -> Iterator[Draft]:
    """Monospace that is set in under prose, however short. It may be a cell, so tables go first."""
    if body.monospace:
        return
    groups = [list(rows) for _, rows in groupby(rows_of(pieces), _is_typed)]
    for (*_, above), rows in pairwise(groups):
        first, em = rows[0].box, above.style.size
        is_under = share_columns(above.box, first) and 0 < first.middle - above.box.middle < 4 * em
        is_set_in = first.left > above.box.left + INDENT * em
        is_displayed = _is_typed(rows[0]) and is_under and is_set_in and not _carries_on(above, rows[0])
        if is_displayed and any(PROGRAM_SIGNS.search(row.text) for row in rows):
            yield _listing(sheet, rows)


def _listing(sheet: Sheet, rows: list[Row]) -> Draft:
    draft = Draft.of("code", rows)
    draft.text = set_on_grid(sheet, draft.pieces, is_code=True)
    return draft


def _is_typed(row: Row) -> bool:
    """An address on the web is no program."""
    return all(piece.style.monospace for piece in row.pieces) and "://" not in row.text


def _carries_on(prose: Row, row: Row) -> bool:
    """A name from a program may fill a line of a sentence."""
    is_flush = abs(row.box.left - prose.box.left) < 2 * row.style.size
    return are_close(prose, row) and is_flush and len(prose.text) > FULL_ROW and not ends_sentence(prose.text)


class _Part:
    """Rows with no blank line between them."""

    def __init__(self, sheet: Sheet, rows: list[Row], has_code_font: bool) -> None:
        self.rows = rows
        self.syntax = sum(has_syntax(row.text) for row in rows)
        self.is_even = _is_even(sheet, rows[:SAMPLE])
        has_syntax_alone = self.syntax >= SOME_SYNTAX * len(rows) and not SENTENCE.search(rows[0].text)
        # A closing bracket is too short to show what it is.
        is_slight = self.is_even is None and all(len(row.text) < 20 for row in rows)
        self.may_be_code = bool(self.is_even or has_syntax_alone or is_slight)
        # Where a page has a font for its code, words in any other are prose.
        if has_code_font and not all(row.style.monospace for row in rows):
            self.may_be_code = not any(WORD.search(row.text) for row in rows)


def _is_within_listing(above: _Part, part: _Part, below: _Part) -> bool:
    """A comment may be in italics, and a string in a script that the listing's font lacks."""
    rows = [above.rows[-1], *part.rows, below.rows[0]]
    return (
        rows[0].style.monospace
        and rows[-1].style.monospace
        and all(are_close(upper, lower) for upper, lower in pairwise(rows))
        and all(has_syntax(row.text) or COMMENT.match(row.text) or cjk_places(row.text) for row in part.rows)
    )


def _is_code(sheet: Sheet, parts: list[_Part], has_other_type: bool) -> bool:
    """Monospace with a program's syntax, monospace among other type, or else much syntax."""
    rows = [row for part in parts for row in part.rows]
    share = sum(part.syntax for part in parts) / max(sum(not row.text.isdigit() for row in rows), 1)
    if not _is_even(sheet, rows[: 10 * SAMPLE]):
        # A reference manual names a program's parts in most of its sentences.
        sentences = sum(bool(SENTENCE.search(COMMENT.sub("", row.text))) for row in rows)
        ends_as_code = any(row.text[-1:] in "{}:;" for row in rows)
        return share >= MUCH_SYNTAX and len(rows) > 2 and ends_as_code and sentences <= len(rows) / 10
    # Most rows of a typewritten table have gaps.
    is_set_off = 2 * sum(_is_typed(row) and row.widest_gap < 1 for row in rows) > len(rows)
    # One row among prose may be a formula's.
    is_enough = share * len(rows) > 1.5 or is_set_off or not has_other_type
    return (share >= SOME_SYNTAX and is_enough) or (has_other_type and is_set_off and len(rows) > 1)


def _by_font(rows: list[Row]) -> list[list[Row]]:
    parts: list[list[Row]] = []
    for is_typed, group in groupby(rows, lambda row: row.style.monospace):
        part = list(group)
        if parts and is_typed and len(part) == 1 and _carries_on(parts[-1][-1], part[0]):
            parts[-1] += part
        else:
            parts.append(part)
    return parts


def _is_even(sheet: Sheet, rows: list[Row]) -> bool | None:
    pieces = [piece for row in rows for piece in row.pieces]
    return 2 * sum(row.style.monospace for row in rows) > len(rows) or is_monospace(sheet, pieces)


def _is_numbers(rows: list[Row]) -> bool:
    """Line numbers and brackets."""
    return all(not row.text.strip("0123456789 )]};") for row in rows) and (
        len(rows) > 1 or not rows[0].text.isdigit()
    )
