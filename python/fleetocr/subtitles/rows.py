"""The rows of one frame that could be subtitles."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from fleetocr.core.geometry import Box, union
from fleetocr.results import Line, Page

# In heights: the widest space within a row, and how far one end of a level line may lie above the other.
WIDEST_SPACE, SLANT = 1.5, 0.5
# A box this many times as tall as another holds other type, or two rows.
TALLER = 1.8
# A vote also goes in part to a fuller reading, and to a like one.
BACKS_FULLER, BACKS_ALIKE = 0.8, 0.5
# What a recogniser cannot tell apart by its shape, and what it drops or adds by chance: spaces and symbols.
_LOOKALIKES = str.maketrans("l|o", "ii0")
_CHANCE = re.compile(r"[\s_*~^`'\"]|[-–—](?!\d)")


class Row(NamedTuple):
    text: str
    confidence: float
    box: Box[float]

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        pieces = sorted(pieces, key=lambda piece: piece.box.left)
        confidence = np.average(
            [piece.confidence for piece in pieces], weights=[len(piece.text) for piece in pieces]
        )
        return cls(
            " ".join(piece.text for piece in pieces), float(confidence), union(piece.box for piece in pieces)
        )


def rows_of(page: Page) -> list[Row]:
    rows: list[Row] = []
    for line in sorted(filter(_is_level, page.lines), key=lambda line: line.box.left):
        piece = Row(line.text, line.confidence, line.box)
        if (row := next((row for row in rows if _continues(row.box, piece.box)), None)) is not None:
            rows.remove(row)
            piece = Row.joined([row, piece])
        rows.append(piece)
    return rows


def share_a_row(a: Box[float], b: Box[float]) -> bool:
    return are_level(a, b) and a.left < b.right and b.left < a.right


def are_level(a: Box[float], b: Box[float]) -> bool:
    low, high = sorted([a.height, b.height])
    return abs(a.middle - b.middle) < low / 2 and high < TALLER * low


def same_words(a: str, b: str) -> bool:
    return len({_CHANCE.sub("", text).casefold().translate(_LOOKALIKES) for text in (a, b)}) == 1


def support(text: str, other: str) -> float:
    """How far another reading backs this one. Spaces and a speaker's dash are more often lost than added."""
    if other == text:
        return 1
    if len(other) < len(text) and _bare(other) == _bare(text):
        return BACKS_FULLER
    return BACKS_ALIKE * likeness(text, other) ** 4


@lru_cache(4096)
def likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, a, b, autojunk=False).ratio()


def _bare(text: str) -> str:
    return text.removeprefix("-").replace(" ", "")


def _is_level(line: Line) -> bool:
    (left, top), (right, top_right), (_, bottom), _ = line.quad
    return right > left and abs(top_right - top) < SLANT * (bottom - top_right)


def _continues(row: Box[float], piece: Box[float]) -> bool:
    return are_level(row, piece) and piece.left - row.right < WIDEST_SPACE * max(row.height, piece.height)
