"""Cutting dot leaders out of lines. They read as scraps, cling to page numbers and take long to read."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import idle_threads
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.detection.overlap import shares_covered

# Lengths are in columns, of which a line's height has this many.
COLUMNS_PER_HEIGHT = _native.LEADER_COLUMNS_PER_HEIGHT
# The paper that text keeps beside a cut, unless a dot is nearer.
CLEARANCE = 6
# A leader is followed this far. A page number starts this near to its end, and is no longer than this.
LONGEST_LEADER, WIDEST_SPACE, LONGEST_NUMBER = 1600, 24, 50
# Dots make a detector draw a box too low, down to this share of the usual height. Its dots then seem wide.
THINNEST = 0.75


class Row(NamedTuple):
    """A line that has leaders in it or near it. Columns count from the start of its box."""

    line: int
    width: int
    leaders: list[tuple[int, int]]
    letters: NDArray[np.intc]
    # For each leader, how many heights its dots sink from one column to the next.
    slopes: list[float]


def without_leaders(pixels: Pixels, quads: Quads) -> Quads:
    if not (rows := _rows_with_leaders(pixels, quads)):
        return quads
    cut = [row for row in rows if any(end > 0 and start < row.width for start, end in row.leaders)]
    pieces = [_part(quads[row.line], row, *span) for row in cut for span in _text_between(row)]
    kept = np.concatenate([np.delete(quads, [row.line for row in cut], axis=0), *pieces])
    titles = [_part(quads[row.line], row, 0, row.width + LONGEST_LEADER) for row in rows if _leads_on(row)]
    return _with_numbers(pixels, kept, np.concatenate(titles)) if titles else kept


def _leads_on(row: Row) -> bool:
    start, end = row.leaders[-1]
    return end > row.width and bool(((row.letters >= 0) & (row.letters < min(start, row.width))).any())


def _with_numbers(pixels: Pixels, quads: Quads, tracks: Quads) -> Quads:
    """A detector misses or misplaces a digit beside dots, so box what ends a leader at its title's height."""
    # A title is too short to aim by, so its track is turned to follow the dots.
    for row in _rows_with_leaders(pixels, tracks):
        slope = row.slopes[np.argmax(np.diff(row.leaders))]
        tracks[row.line, 1:3] += slope * row.width * (tracks[row.line, 3] - tracks[row.line, 0])
    numbers = []
    for row in _rows_with_leaders(pixels, tracks):
        ends = (end for start, end in row.leaders if end > row.width - LONGEST_LEADER)
        end = next(ends, row.width)
        after = row.letters[row.letters >= end]
        word = np.split(after, np.flatnonzero(np.diff(after) > WIDEST_SPACE) + 1)[0]
        if len(word) and word[0] - end < WIDEST_SPACE and word[-1] - word[0] < LONGEST_NUMBER:
            numbers.append(_part(tracks[row.line], row, max(end, word[0] - CLEARANCE), word[-1] + CLEARANCE))
    if not numbers:
        return quads
    new = np.concatenate(numbers).clip(0, np.array(pixels.shape[1::-1], np.float32))
    number, old = shares_covered(new, quads)[0]
    # A box that is much longer than the number knows better.
    longer = geometry.sizes(quads[old])[0] > np.add(*geometry.sizes(new[number]))
    replaced = old[~np.isin(number, number[longer])]
    return np.concatenate([np.delete(quads, replaced, axis=0), np.delete(new, number[longer], axis=0)])


def _part(quad: Floats, row: Row, start: int, end: int) -> Quads:
    return geometry.stretch(quad, start / row.width, end / row.width)[None]


def _rows_with_leaders(pixels: Pixels, quads: Quads) -> list[Row]:
    lengths, heights = geometry.sizes(quads)
    # A lone digit's box may be a little taller than it is wide.
    lines = np.flatnonzero(2 * lengths > heights)
    if len(lines):
        heights = np.clip(np.sort(heights[lines])[len(lines) // 2], heights, heights / THINNEST)
    widths = np.ceil(COLUMNS_PER_HEIGHT * lengths / heights).astype(int)[lines].tolist()
    with idle_threads() as threads:
        found = _native.find_leaders(pixels, quads[lines], widths, threads)
    return [Row(int(lines[at]), widths[at], spans, letters, slopes) for at, spans, letters, slopes in found]


def _text_between(row: Row) -> Iterator[tuple[int, int]]:
    for (_, after), (before, _) in pairwise([(0, 0), *row.leaders, (row.width, 0)]):
        start, end = max(after, 0), min(before, row.width)
        if len(inked := row.letters[(start <= row.letters) & (row.letters < end)]):
            yield (
                max(start, inked[0] - CLEARANCE) if start else 0,
                min(end, inked[-1] + 1 + CLEARANCE) if end < row.width else end,
            )
