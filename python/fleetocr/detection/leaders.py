"""Cutting dot leaders out of lines. They read as scraps, cling to page numbers and take long to read."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.detection.overlap import shares_covered

Columns = NDArray[np.intp]

# A line is sampled between these fractions of its height, clear of the tails of the line above.
TOP, BOTTOM = 0.2, 0.95
ROWS, COLUMNS_PER_HEIGHT = 10, 20
# The rest are in those rows and columns. A box may hold only a leader's last dots, so more is seen beyond it.
BEYOND = 80
# A dot is at most half as tall as its line's letters, within these bounds.
TALLEST_DOT = 2, 4
# This far from its middle a dot has faded to this share. A hyphen has not.
DOT_REACH, FADED = 2, 0.7
# This share of a leader's steps are even, to within a column.
EVEN = 0.8
# A leader is longer than any ellipsis, has this many dots, and no wider step between two of them.
SHORTEST_LEADER, LEAST_DOTS, WIDEST_STEP = 45, 6, 20
# The paper that text keeps beside a cut, unless a dot is nearer.
CLEARANCE = 6
# Paper varies by less than this share of its line's contrast.
GRAIN = 1 / 10
# A leader is followed this far. A page number starts this near to its end, and is no longer than this.
LONGEST_LEADER, WIDEST_SPACE, LONGEST_NUMBER = 1600, 24, 50


class Row(NamedTuple):
    """A line that has leaders in it or near it. Columns count from the start of its box."""

    line: int
    width: int
    leaders: list[tuple[int, int]]
    letters: Columns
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
    if not len(lines):
        return []
    widths = np.ceil(COLUMNS_PER_HEIGHT * lengths / heights).astype(int)[lines]
    bounds = np.concatenate([[0], np.cumsum(widths + 2 * BEYOND)])
    strips = _sampled(pixels, quads[lines], widths, bounds)
    strips -= strips[0].copy()
    ink = np.abs(strips, out=strips)
    dots, letters = _marks(ink, bounds)
    rows: dict[int, Row] = {}
    for run in _leaders(dots, letters):
        first, last = run[[0, -1]].tolist()
        at = int(np.searchsorted(bounds, first, side="right")) - 1
        if at not in rows:
            inked = np.flatnonzero(letters[bounds[at] : bounds[at + 1]]) - BEYOND
            rows[at] = Row(lines[at], widths[at], [], inked, [])
        origin = bounds[at] + BEYOND
        rows[at].leaders.append((first - DOT_REACH - origin, last + 1 + DOT_REACH - origin))
        depths = np.arange(ROWS) @ ink[:, run] ** 2 / (ink[:, run] ** 2).sum(axis=0) * (BOTTOM - TOP) / ROWS
        rows[at].slopes.append(np.polyfit(run - first, depths, 1)[0])
    return list(rows.values())


def _sampled(pixels: Pixels, quads: Quads, widths: Columns, bounds: Columns) -> Floats:
    """All the lines end to end, in grey."""
    seen = quads + np.array([[TOP], [TOP], [1 - BOTTOM], [1 - BOTTOM]]) * (quads[:, ::-1] - quads)
    seen += (BEYOND / widths)[:, None, None] * (seen - seen[:, [1, 0, 3, 2]])
    strips = np.empty((ROWS, bounds[-1], 1), np.float32)
    for quad, (start, end) in zip(seen.astype(np.float32), pairwise(bounds.tolist()), strict=True):
        _native.warp_normalize(pixels, quad, strips[:, start:end], (1,), (0,))
    return strips[:, :, 0]


def _marks(ink: Floats, bounds: Columns) -> tuple[Columns, Mask]:
    """The middle column of each dot, and the columns that hold taller ink, on any colour of paper."""
    strength = ink.max(axis=0)
    inked = strength > np.repeat(GRAIN * np.maximum.reduceat(strength, bounds[:-1]), np.diff(bounds))
    rows = ink > strength / 2
    numbers = np.arange(1, ROWS + 1, dtype=np.int8)[:, None]
    spans = inked * ((rows * numbers).max(axis=0) + (rows * numbers[::-1]).max(axis=0) - ROWS)
    tallest = (np.maximum.reduceat(spans, bounds[:-1]) // 2).clip(*TALLEST_DOT)
    letters = inked & (rows[-1] | (spans > np.repeat(tallest, np.diff(bounds))))
    # No leader runs from one line into the next.
    letters[bounds[:-1]] = True
    around = np.lib.stride_tricks.sliding_window_view(np.pad(strength, DOT_REACH), len(strength))
    before, after = around[:DOT_REACH], around[DOT_REACH + 1 :]
    peaks = (strength > before[-1]) & (strength >= after[0])
    narrow = np.maximum(before.min(axis=0), after.min(axis=0)) < FADED * strength
    # The end of a small letter may be as low as a dot.
    joined = letters | np.roll(letters, 1)
    return np.flatnonzero(inked & ~joined & peaks & narrow), letters


def _leaders(dots: Columns, letters: Mask) -> Iterator[Columns]:
    """Each run of dots that is long and even enough."""
    apart = (np.diff(dots) > WIDEST_STEP) | (np.diff(np.cumsum(letters)[dots]) > 0)
    bounds = np.concatenate([[0], np.flatnonzero(apart) + 1, [len(dots)]])
    for at in np.flatnonzero(np.diff(bounds) >= LEAST_DOTS):
        steps = np.diff(run := dots[bounds[at] : bounds[at + 1]])
        if steps.sum() >= SHORTEST_LEADER and np.mean(np.abs(steps - np.median(steps)) <= 1) >= EVEN:
            yield run


def _text_between(row: Row) -> Iterator[tuple[int, int]]:
    for (_, after), (before, _) in pairwise([(0, 0), *row.leaders, (row.width, 0)]):
        start, end = max(after, 0), min(before, row.width)
        if len(inked := row.letters[(start <= row.letters) & (row.letters < end)]):
            yield (
                max(start, inked[0] - CLEARANCE) if start else 0,
                min(end, inked[-1] + 1 + CLEARANCE) if end < row.width else end,
            )
