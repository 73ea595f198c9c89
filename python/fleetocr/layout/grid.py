"""Lines set on a grid of characters, so that indentation and the gaps between columns survive."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from fleetocr.layout.sheet import Piece, Sheet
from fleetocr.layout.typewriting import is_monospace, pitch_of, words_at

# In steps of a character. Lines that start this close together start in one column.
SAME_EDGE = 0.6
# In steps of a character, from the middle of a word's last to that of the next word's first.
WIDE_SPACE = {True: 2.6, False: 4}
# A taller gap than this many lines, or a wider one than this many characters, is shortened to it.
MOST_BLANK_LINES, MOST_SPACES = 4, 400
# So many numbers that count up by one, down the left of a listing, are an editor's.
LEAST_LINE_NUMBERS = 3
LINE_NUMBER = re.compile(r"\d{1,6}")


class Run(NamedTuple):
    """Words with single spaces between them, and the middles of the outermost characters."""

    text: str
    start: float
    end: float


def set_on_grid(sheet: Sheet, pieces: Sequence[Piece], *, is_code: bool) -> str:
    rows = level_rows(pieces)
    pitch, even = pitch_of(sheet, pieces), bool(is_monospace(sheet, pieces))
    spelled = [[Run(*word) for piece in row for word in words_at(sheet, piece)] for row in rows]
    if is_code:
        spelled = _without_line_numbers(spelled, pitch)
    runs = [_runs(row, WIDE_SPACE[even] * pitch) for row in spelled]
    columns = _columns(runs, pitch, even or is_code)
    texts = []
    for row, blanks in zip(runs, _blank_lines(rows), strict=True):
        parts: list[str] = []
        reached = 0
        for run in row:
            spaces = min(max(columns[run] - reached, 2 * bool(parts)), MOST_SPACES)
            parts.append(" " * spaces + run.text)
            reached += spaces + _width(run.text)
        texts.append("\n" * blanks + "".join(parts))
    return "\n".join(texts).strip("\n")


def level_rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Across the whole page, whatever its columns. The page's own rows stay whole, as they may be curled."""
    own: dict[int, list[Piece]] = {}
    for piece in pieces:
        own.setdefault(piece.line.row, []).append(piece)
    rows: list[list[Piece]] = []
    level = height = 0.0
    for row in sorted(own.values(), key=_middle):
        thickness = min(piece.box.height for piece in row)
        if rows and _middle(row) - level < min(height, thickness) / 2:
            rows[-1] += row
        else:
            rows.append(row)
            level, height = _middle(row), thickness
    return [sorted(row, key=lambda piece: piece.box.left) for row in rows]


def _middle(row: list[Piece]) -> float:
    return median(piece.box.middle for piece in row)


def _blank_lines(rows: list[list[Piece]]) -> list[int]:
    """Before each row."""
    steps = [lower - upper for upper, lower in pairwise(map(_middle, rows))]
    height = median(piece.box.height for row in rows for piece in row)
    usual = median([step for step in steps if 0.7 * height < step < 1.8 * height] or [1.2 * height])
    return [0, *(min(max(round(step / usual) - 1, 0), MOST_BLANK_LINES) for step in steps)]


def _without_line_numbers(rows: list[list[Run]], pitch: float) -> list[list[Run]]:
    """They count up, and all else lies to their right. One that was misread goes with the others."""
    numbers = [row[0] for row in rows if row and LINE_NUMBER.fullmatch(row[0].text)]
    counted = [b for a, b in pairwise(numbers) if int(b.text) == int(a.text) + 1]
    if len(counted) + 1 < max(LEAST_LINE_NUMBERS, len(rows) / 2):
        return rows
    edge = max(number.end for number in counted) + pitch / 2
    if any(word.start < edge < word.end - pitch for row in rows for word in row):
        return rows
    return [[word for word in row if word.start > edge] for row in rows]


def _runs(words: list[Run], wide: float) -> list[Run]:
    groups: list[list[Run]] = []
    for word in words:
        if groups and word.start - groups[-1][-1].end < wide:
            groups[-1].append(word)
        else:
            groups.append([word])
    return [
        Run(
            " ".join(word.text for word in group),
            min(word.start for word in group),
            max(word.end for word in group),
        )
        for group in groups
    ]


def _columns(rows: list[list[Run]], pitch: float, even: bool) -> dict[Run, int]:
    """Runs that start together share a column, which lies beyond all that stands to the left of them."""
    before = {right: left for row in rows for left, right in pairwise(row)}
    edges: list[list[Run]] = []
    for run in sorted((run for row in rows for run in row), key=lambda run: run.start):
        if edges and run.start - edges[-1][len(edges[-1]) // 2].start < SAME_EDGE * pitch:
            edges[-1].append(run)
        else:
            edges.append([run])
    columns: dict[Run, int] = {}
    origin, pushed = edges[0][len(edges[0]) // 2].start if edges else 0, 0
    for edge in edges:
        natural = round((edge[len(edge) // 2].start - origin) / pitch)
        if not even:
            lefts = (before[run] for run in edge if before.get(run) in columns)
            pushed = max([0, *(columns[left] + _width(left.text) + 2 - natural for left in lefts)])
        columns |= dict.fromkeys(edge, natural + pushed)
    return columns


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(each) in "WF" else not combining(each) for each in text)
