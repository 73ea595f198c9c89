"""A level page's text, as chunks that each lie in one cell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry, words
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding
from fleetocr.layout.levelling import LEVEL, Levelling, quads_of
from fleetocr.layout.tables.wording import AMOUNT, CAPTION, SUBSECTION
from fleetocr.results import Line

# The slope of a line that does not run with the page.
STEEP = 0.3
# Type that is this many times as large as that around it is a title's.
TITLE = 1.15


class Space(NamedTuple):
    """Between two words of a chunk: where it is on the page, and in the text."""

    left: float
    right: float
    start: int
    end: int

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass(slots=True, eq=False)
class Chunk:
    """A line, or some of its words. It ends where its ink does."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    index: int
    line: Line
    # The ends of the whole line's quad.
    reach: tuple[float, float]
    is_slanted: bool
    known_spaces: list[Space] | None = None
    # By a table, or by another block.
    is_taken: bool = False

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def spaces(self) -> list[Space]:
        if self.known_spaces is None:
            self.known_spaces = self._find_spaces()
        return self.known_spaces

    def split(self, cuts: Sequence[Space]) -> list[Chunk]:
        ends = [Space(0, self.left, 0, 0), *sorted(set(cuts)), Space(self.right, 0, len(self.text), 0)]
        return [
            replace(
                self,
                text=self.text[before.end : after.start],
                left=before.right,
                right=after.left,
                known_spaces=[
                    Space(left, right, start - before.end, end - before.end)
                    for left, right, start, end in self.spaces
                    if before.end < start < after.start
                ],
            )
            for before, after in pairwise(ends)
        ]

    def _find_spaces(self) -> list[Space]:
        line, (start, end) = self.line, self.reach
        found = list(re.finditer(words.WORD, line.text))
        if len(found) < 2 or end - start < self.height:
            return []
        if isinstance(line.detail, bytes):
            extents = words.extents(line.text, line.quad, line.detail)
        else:
            origin, along = complex(*line.quad[0]), complex(*line.quad[1]) - complex(*line.quad[0])
            extents = [
                (((complex(*a) - origin) / along).real, ((complex(*b) - origin) / along).real)
                for a, b, _, _ in (word.quad for word in line.detail)
            ]
        # Text that runs from right to left stays whole.
        if len(extents) != len(found) or extents != sorted(extents):
            return []
        length = end - start
        return [
            Space(start + length * one[1], start + length * other[0], before.end(), after.start())
            for (one, other), (before, after) in zip(pairwise(extents), pairwise(found), strict=True)
        ]


Row = list[Chunk]

by_left, by_middle, by_width = attrgetter("left"), attrgetter("middle"), attrgetter("width")


class TableSheet:
    """`unit` is the usual height of a line. Chunks are in order from the top."""

    def __init__(self, lines: Sequence[Line], levelling: Levelling, padding: Padding) -> None:
        self.levelling, quads = levelling, quads_of(lines)
        lengths, heights = geometry.sizes(quads)
        self.unit = levelling.unit
        centres, along = levelling.points(quads.mean(axis=1)), levelling.points(geometry.directions(quads))
        # A line that stands on end is as wide as it is thick.
        upright = np.abs(along.imag) > np.abs(along.real)
        halves = np.where(upright, heights, lengths) / 2
        inked = np.maximum(halves - padding.ends * heights, halves / 2)
        x, heights = centres.real, np.where(upright, lengths, heights)
        table = np.array([x - inked, x + inked, centres.imag, heights, x - halves, x + halves]).T.tolist()
        slanted = (np.abs(along.imag) > STEEP * np.abs(along.real) + heights / 4).tolist()
        chunks = (
            Chunk(line.text, left, right, middle, height, index, line, (start, end), slanted[index])
            for index, (line, (left, right, middle, height, start, end)) in enumerate(
                zip(lines, table, strict=True)
            )
            if line.text.strip()
        )
        self.chunks = sorted(chunks, key=by_middle)


def in_rows(chunks: Iterable[Chunk], unit: float) -> list[Row]:
    """Level chunks, from the top and from the left."""
    rows: list[Row] = []
    total = 0.0
    for chunk in sorted(chunks, key=by_middle):
        if rows and chunk.middle - total / len(rows[-1]) < LEVEL * unit:
            rows[-1].append(chunk)
            total += chunk.middle
        else:
            rows.append([chunk])
            total = chunk.middle
    for row in rows:
        row.sort(key=by_left)
    return rows


def middle_of(row: Row) -> float:
    return sum(chunk.middle for chunk in row) / len(row)


def has_amount(row: Row) -> bool:
    return any(AMOUNT.search(chunk.text) for chunk in row[1:])


def ends_table(row: Row, unit: float) -> bool:
    """A caption does, and so does a numbered title in large, bold type."""
    first = row[0]
    if CAPTION.match(first.text):
        return True
    is_strong = first.height > TITLE * unit and first.line.style and first.line.style.bold
    return bool(is_strong and len(row) < 3 and SUBSECTION.match(" ".join(chunk.text for chunk in row)))


def usual_height(chunks: Sequence[Chunk]) -> float:
    return sorted(chunk.height for chunk in chunks)[len(chunks) // 2]


def around(chunks: Sequence[Chunk]) -> Box[float]:
    return Box(
        min(chunk.left for chunk in chunks),
        min(chunk.middle - chunk.height / 2 for chunk in chunks),
        max(chunk.right for chunk in chunks),
        max(chunk.middle + chunk.height / 2 for chunk in chunks),
    )
