"""Where tables may be: within rules that meet, or between rules of one width."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import groupby, pairwise, takewhile
from statistics import median
from typing import NamedTuple

from fleetocr.core.geometry import Box
from fleetocr.layout.levelling import LEVEL
from fleetocr.layout.strokes import Rule
from fleetocr.layout.tables import wording
from fleetocr.layout.tables.chunks import (
    TITLE,
    Chunk,
    Row,
    around,
    by_middle,
    ends_table,
    has_amount,
    in_rows,
    middle_of,
)
from fleetocr.layout.tables.columns import channels, gaps_in, outstanding_space
from fleetocr.layout.tables.rules import Rules

# In line heights: rules this close meet, and those whose ends are this close are of one width.
TOUCH, SAME_END = 0.5, 1.0
# In line heights: the furthest from one row to the next, which allows for a blank line.
WIDEST_PITCH = 2.9
# In line heights: how far the middle of a further row may be from a table's edge.
NEAREST_ROW = 1.45
# A head in type up to this many times as large stands further off in step.
LARGEST_HEAD = 1.4
# This many wordy lines under one another are a paragraph.
LEAST_PARAGRAPH = 4
# Shares of the text between the rules of sums that is figures, and of its rows that are named.
SUMS, NAMED = 0.85, 0.6


class Evidence(Enum):
    FRAME = auto()
    RULES = auto()
    ALIGNMENT = auto()


class Region(NamedTuple):
    chunks: list[Chunk]
    box: Box[float]
    evidence: Evidence


def within(chunks: Sequence[Chunk], box: Box[float], *, taken: bool = False) -> list[Chunk]:
    first, last = (bisect_left(chunks, y, key=by_middle) for y in (box.top, box.bottom))
    return [
        chunk
        for chunk in chunks[first:last]
        if box.left < chunk.centre < box.right and chunk.is_taken == taken
    ]


def frames(across: Rules, down: Rules, unit: float) -> Iterator[tuple[list[Rule], Rules]]:
    """Sets of rules that meet one another."""
    touch = TOUCH * unit
    meets: dict[tuple[bool, Rule], list[tuple[bool, Rule]]] = defaultdict(list)
    for upright in down:
        for rule in across.between(upright.start - touch, upright.end + touch):
            if rule.start - touch < upright.at < rule.end + touch:
                meets[True, upright].append((False, rule))
                meets[False, rule].append((True, upright))
    while meets:
        found = [next(iter(meets))]
        for member in found:
            found += meets.pop(member, ())
        members = sorted(set(found))
        yield (
            [rule for is_down, rule in members if not is_down],
            Rules(r for is_down, r in members if is_down),
        )


def framed(chunks: Sequence[Chunk], across: list[Rule], down: Rules, unit: float) -> Iterator[Region]:
    left = min(down[0].at, *(rule.start for rule in across))
    right = max(down[-1].at, *(rule.end for rule in across))
    inner = Rules(down.between(left + unit, right - unit))
    if not inner and len(across) < 5:
        return
    ys = {rule.at for rule in across}
    ends = min(rule.start for rule in down), max(rule.end for rule in down)
    ys |= {end for end in ends if not across[0].at - TOUCH * unit < end < across[-1].at + TOUCH * unit}
    yield from _between(chunks, left, right, sorted(ys), inner, Evidence.FRAME, unit)


def without_frames_of(chunks: Sequence[Chunk], across: Rules, unit: float) -> Rules:
    """The rules over and under two listings have one width, but what lies between those is no table."""
    frames = {
        rule
        for chunk in chunks
        for rule in across.between(chunk.middle - unit, chunk.middle + unit)
        if rule.start < chunk.centre < rule.end
    }
    return Rules(rule for rule in across if rule not in frames)


def stacks(across: Rules, unit: float) -> list[list[Rule]]:
    """Rules of one width, one under another."""
    found: dict[tuple[int, int], list[Rule]] = {}
    for rule in across:
        if rule.end - rule.start > 5 * unit:
            start, end = (round(x / (SAME_END * unit)) for x in rule[1:])
            near = ((start + a, end + b) for a in (0, -1, 1) for b in (0, -1, 1))
            found.setdefault(next((key for key in near if key in found), (start, end)), []).append(rule)
    return sorted((stack for stack in found.values() if len(stack) > 1), key=lambda s: s[0].start - s[0].end)


def stacked(chunks: Sequence[Chunk], stack: list[Rule], unit: float) -> Iterator[Region]:
    left, right = min(rule.start for rule in stack), max(rule.end for rule in stack)
    return _between(chunks, left, right, [rule.at for rule in stack], Rules(), Evidence.RULES, unit)


def are_sums(region: Region, chunks: Sequence[Chunk], across: Rules, unit: float) -> bool:
    """Accounts rule only their figures, over and under a total. The names of the rows stand beside them."""
    box = region.box
    if wording.share((chunk.text for chunk in region.chunks), wording.is_value) < SUMS:
        return False
    if any(rule.end < box.left for rule in across.between(box.top - unit / 2, box.top + unit / 2)):
        return False
    beside = within(chunks, box._replace(left=-math.inf, right=box.left))
    names = {chunk for chunk in beside if chunk.text[0].isalpha() and not chunk.text[0].islower()}
    rows = [row for row in in_rows([*names, *region.chunks], unit) if row[-1] not in names]
    return sum(row[0] in names for row in rows) > NAMED * len(rows)


class _Band(Enum):
    CELLS = auto()
    # A heading within the table, or a row with one cell filled.
    LONE = auto()
    EMPTY = auto()
    OTHER = auto()


def _between(
    chunks: Sequence[Chunk],
    left: float,
    right: float,
    ys: list[float],
    down: Rules,
    evidence: Evidence,
    unit: float,
) -> Iterator[Region]:
    """Each run of bands that no caption, paragraph or other block breaks."""
    bands = []
    for top, bottom in pairwise(ys):
        inside = within(chunks, box := Box(left, top, right, bottom))
        divided = any(rule.start < box.middle < rule.end for rule in down)
        is_occupied = evidence is Evidence.RULES and within(chunks, box, taken=True)
        bands.append(
            (_Band.OTHER if is_occupied else _kind(inside, box, divided, evidence, unit), inside, box)
        )
    for is_other, group in groupby(bands, lambda band: band[0] is _Band.OTHER):
        run = list(group)
        # Without a frame, a lone line at the foot is a note.
        while run and (
            run[-1][0] is _Band.EMPTY or (run[-1][0] is _Band.LONE and evidence is Evidence.RULES)
        ):
            run.pop()
        if evidence is Evidence.RULES and len(run) > 2 and _are_fields(run[0][1], unit):
            run.pop(0)
        while run and run[0][0] is _Band.EMPTY:
            run.pop(0)
        inside = [chunk for _, some, _ in run for chunk in some]
        if not is_other and len(inside) > 1:
            yield Region(inside, Box(left, run[0][2].top, right, run[-1][2].bottom), evidence)


def _are_fields(chunks: list[Chunk], unit: float) -> bool:
    """A receipt rules off its number and date as it does its items."""
    rows = in_rows(chunks, unit)
    return all(any(wording.FIELD.match(p.text) for p in row) and not has_amount(row) for row in rows)


def _kind(chunks: list[Chunk], box: Box[float], divided: bool, evidence: Evidence, unit: float) -> _Band:
    if divided:
        return _Band.CELLS
    if not chunks:
        return _Band.EMPTY if box.height < 2 * unit else _Band.OTHER
    if any(chunk.left < box.left - unit or chunk.right > box.right + unit for chunk in chunks):
        return _Band.OTHER
    rows = in_rows(chunks, unit)
    if any(ends_table(row, unit) for row in rows):
        return _Band.OTHER
    if _has_paragraph(rows, box) or (evidence is Evidence.RULES and _ends_in_title(rows, box, unit)):
        return _Band.OTHER
    middles = [box.top, *map(middle_of, rows), box.bottom]
    if evidence is Evidence.RULES and max(b - a for a, b in pairwise(middles)) > 1.5 * WIDEST_PITCH * unit:
        return _Band.OTHER
    if any(map(gaps_in, rows)) or channels([sorted(chunks, key=lambda chunk: chunk.left)]):
        return _Band.CELLS
    # The names of a blank form's rows, perhaps under headings that were read as one line.
    wide = [chunk for chunk in chunks if chunk.right >= box.left + 0.4 * box.width]
    if len(rows) > 2 and (not wide or (wide == rows[0] and outstanding_space(wide[0]))):
        return _Band.CELLS
    is_snug = evidence is Evidence.FRAME or box.height < (len(rows) + 1.5) * unit
    return _Band.LONE if len(rows) < 3 and is_snug else _Band.OTHER


def _ends_in_title(rows: list[Row], box: Box[float], unit: float) -> bool:
    """The rule under this band underlines the title of the next section, as in a CV."""
    *others, (title, *beside) = rows
    if beside or not others or not (style := title.line.style) or box.bottom - title.middle > unit:
        return False
    sizes = [chunk.line.style.size for row in others for chunk in row if chunk.line.style]
    is_title = style.size > TITLE * median(sizes or [style.size]) or (style.bold and title.text.isupper())
    return is_title and title.text[0].isupper() and title.middle - middle_of(others[-1]) > NEAREST_ROW * unit


def _has_paragraph(rows: list[Row], box: Box[float]) -> bool:
    """Two wordy lines that run across the band, or long columns of them."""
    wordy = [[chunk for chunk in row if wording.is_wordy(chunk.text)] for row in rows]
    if len(rows) > 2 * LEAST_PARAGRAPH and 2 * sum(map(len, wordy)) > sum(map(len, rows)):
        return True
    wide = [
        own == row == row[:1] and row[0].width > 0.65 * box.width
        for own, row in zip(wordy, rows, strict=True)
    ]
    return any(map(all, pairwise(wide))) and any(row[0].left < box.left + 0.15 * box.width for row in rows)


def extended(region: Region, chunks: Sequence[Chunk], unit: float) -> Region:
    """With the rows above and below its rules that keep to its columns."""
    box, taken = region.box, list(region.chunks)
    places = cache(lambda: channels(in_rows(region.chunks, unit)))

    def fits(row: Row) -> bool:
        if row[0].left < box.left - unit or row[-1].right > box.right + unit:
            return False
        reached = {bisect_left(places(), p.left + unit): bisect_left(places(), p.right - unit) for p in row}
        # A frame is likelier to be the whole table, so a row beyond it must be fuller.
        is_full = 2 * len(reached) > len(places()) + (region.evidence is Evidence.FRAME)
        return is_full and all(last <= first for first, last in reached.items())

    above = takewhile(
        lambda row: not any(wording.FIELD.match(p.text) for p in row), _rows_beyond(chunks, box, -1, unit)
    )
    for rows in (above, _rows_beyond(chunks, box, 1, unit)):
        taken += (chunk for row in takewhile(fits, rows) for chunk in row)
    text = around(taken)
    return Region(
        taken, box._replace(top=min(box.top, text.top), bottom=max(box.bottom, text.bottom)), region.evidence
    )


def _rows_beyond(chunks: Sequence[Chunk], box: Box[float], step: int, unit: float) -> Iterator[Row]:
    """Up or down from a box, for as long as they follow closely and have several chunks."""
    edge = box.top if step < 0 else box.bottom
    while True:
        top, bottom = sorted((edge, edge + step * (NEAREST_ROW + LEVEL) * LARGEST_HEAD * unit))
        rows = in_rows(within(chunks, box._replace(top=top, bottom=bottom)), unit)[::step]
        if (
            not rows
            or len(row := rows[0]) < 2
            or abs(middle_of(row) - edge) > NEAREST_ROW * min(max(unit, row[0].height), LARGEST_HEAD * unit)
            or ends_table(row, unit)
        ):
            return
        yield row
        edge = step * max(step * chunk.middle for chunk in row) + step * LEVEL * unit
