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
from fleetocr.layout.tables import wording
from fleetocr.layout.tables.columns import channels, gaps_in, outstanding_space
from fleetocr.layout.tables.pieces import TITLE, Piece, Row, around, by_middle, ends_table, in_rows, middle_of
from fleetocr.layout.tables.rules import Rule, Rules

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
    pieces: list[Piece]
    box: Box[float]
    evidence: Evidence


def within(pieces: Sequence[Piece], box: Box[float], *, taken: bool = False) -> list[Piece]:
    first, last = (bisect_left(pieces, y, key=by_middle) for y in (box.top, box.bottom))
    return [
        piece
        for piece in pieces[first:last]
        if box.left < piece.centre < box.right and piece.is_taken == taken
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


def framed(pieces: Sequence[Piece], across: list[Rule], down: Rules, unit: float) -> Iterator[Region]:
    left = min(down[0].at, *(rule.start for rule in across))
    right = max(down[-1].at, *(rule.end for rule in across))
    inner = Rules(down.between(left + unit, right - unit))
    if not inner and len(across) < 5:
        return
    ys = {rule.at for rule in across}
    ends = min(rule.start for rule in down), max(rule.end for rule in down)
    ys |= {end for end in ends if not across[0].at - TOUCH * unit < end < across[-1].at + TOUCH * unit}
    yield from _between(pieces, left, right, sorted(ys), inner, Evidence.FRAME, unit)


def without_frames_of(pieces: Sequence[Piece], across: Rules, unit: float) -> Rules:
    """The rules over and under two listings have one width, but what lies between those is no table."""
    frames = {
        rule
        for piece in pieces
        for rule in across.between(piece.middle - unit, piece.middle + unit)
        if rule.start < piece.centre < rule.end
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


def stacked(pieces: Sequence[Piece], stack: list[Rule], unit: float) -> Iterator[Region]:
    left, right = min(rule.start for rule in stack), max(rule.end for rule in stack)
    return _between(pieces, left, right, [rule.at for rule in stack], Rules(), Evidence.RULES, unit)


def are_sums(region: Region, pieces: Sequence[Piece], across: Rules, unit: float) -> bool:
    """Accounts rule only their figures, over and under a total. The names of the rows stand beside them."""
    box = region.box
    if wording.share((piece.text for piece in region.pieces), wording.is_value) < SUMS:
        return False
    if any(rule.end < box.left for rule in across.between(box.top - unit / 2, box.top + unit / 2)):
        return False
    beside = within(pieces, box._replace(left=-math.inf, right=box.left))
    names = {piece for piece in beside if piece.text[0].isalpha() and not piece.text[0].islower()}
    rows = [row for row in in_rows([*names, *region.pieces], unit) if row[-1] not in names]
    return sum(row[0] in names for row in rows) > NAMED * len(rows)


class _Band(Enum):
    CELLS = auto()
    # A heading within the table, or a row with one cell filled.
    LONE = auto()
    EMPTY = auto()
    OTHER = auto()


def _between(
    pieces: Sequence[Piece],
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
        inside = within(pieces, box := Box(left, top, right, bottom))
        divided = any(rule.start < box.middle < rule.end for rule in down)
        is_occupied = evidence is Evidence.RULES and within(pieces, box, taken=True)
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
        while run and run[0][0] is _Band.EMPTY:
            run.pop(0)
        inside = [piece for _, some, _ in run for piece in some]
        if not is_other and len(inside) > 1:
            yield Region(inside, Box(left, run[0][2].top, right, run[-1][2].bottom), evidence)


def _kind(pieces: list[Piece], box: Box[float], divided: bool, evidence: Evidence, unit: float) -> _Band:
    if divided:
        return _Band.CELLS
    if not pieces:
        return _Band.EMPTY if box.height < 2 * unit else _Band.OTHER
    if any(piece.left < box.left - unit or piece.right > box.right + unit for piece in pieces):
        return _Band.OTHER
    rows = in_rows(pieces, unit)
    if any(ends_table(row, unit) for row in rows):
        return _Band.OTHER
    if _has_paragraph(rows, box) or (evidence is Evidence.RULES and _ends_in_title(rows, box, unit)):
        return _Band.OTHER
    middles = [box.top, *map(middle_of, rows), box.bottom]
    if evidence is Evidence.RULES and max(b - a for a, b in pairwise(middles)) > 1.5 * WIDEST_PITCH * unit:
        return _Band.OTHER
    if any(map(gaps_in, rows)) or channels([sorted(pieces, key=lambda piece: piece.left)]):
        return _Band.CELLS
    # The names of a blank form's rows, perhaps under headings that were read as one line.
    wide = [piece for piece in pieces if piece.right >= box.left + 0.4 * box.width]
    if len(rows) > 2 and (not wide or (wide == rows[0] and outstanding_space(wide[0]))):
        return _Band.CELLS
    is_snug = evidence is Evidence.FRAME or box.height < (len(rows) + 1.5) * unit
    return _Band.LONE if len(rows) < 3 and is_snug else _Band.OTHER


def _ends_in_title(rows: list[Row], box: Box[float], unit: float) -> bool:
    """The rule under this band underlines the title of the next section, as in a CV."""
    *others, (title, *beside) = rows
    if beside or not others or not (style := title.line.style) or box.bottom - title.middle > unit:
        return False
    sizes = [piece.line.style.size for row in others for piece in row if piece.line.style]
    is_title = style.size > TITLE * median(sizes or [style.size]) or (style.bold and title.text.isupper())
    return is_title and title.text[0].isupper() and title.middle - middle_of(others[-1]) > NEAREST_ROW * unit


def _has_paragraph(rows: list[Row], box: Box[float]) -> bool:
    """Two wordy lines that run across the band, or long columns of them."""
    wordy = [[piece for piece in row if wording.is_wordy(piece.text)] for row in rows]
    if len(rows) > 2 * LEAST_PARAGRAPH and 2 * sum(map(len, wordy)) > sum(map(len, rows)):
        return True
    wide = [
        own == row == row[:1] and row[0].width > 0.65 * box.width
        for own, row in zip(wordy, rows, strict=True)
    ]
    return any(map(all, pairwise(wide))) and any(row[0].left < box.left + 0.15 * box.width for row in rows)


def extended(region: Region, pieces: Sequence[Piece], unit: float) -> Region:
    """With the rows above and below its rules that keep to its columns."""
    box, taken = region.box, list(region.pieces)
    places = cache(lambda: channels(in_rows(region.pieces, unit)))

    def fits(row: Row) -> bool:
        if row[0].left < box.left - unit or row[-1].right > box.right + unit:
            return False
        reached = {bisect_left(places(), p.left + unit): bisect_left(places(), p.right - unit) for p in row}
        # A frame is likelier to be the whole table, so a row beyond it must be fuller.
        is_full = 2 * len(reached) > len(places()) + (region.evidence is Evidence.FRAME)
        return is_full and all(last <= first for first, last in reached.items())

    above = takewhile(
        lambda row: not any(wording.FIELD.match(p.text) for p in row), _rows_beyond(pieces, box, -1, unit)
    )
    for rows in (above, _rows_beyond(pieces, box, 1, unit)):
        taken += (piece for row in takewhile(fits, rows) for piece in row)
    text = around(taken)
    return Region(
        taken, box._replace(top=min(box.top, text.top), bottom=max(box.bottom, text.bottom)), region.evidence
    )


def _rows_beyond(pieces: Sequence[Piece], box: Box[float], step: int, unit: float) -> Iterator[Row]:
    """Up or down from a box, for as long as they follow closely and have several pieces."""
    edge = box.top if step < 0 else box.bottom
    while True:
        top, bottom = sorted((edge, edge + step * (NEAREST_ROW + LEVEL) * LARGEST_HEAD * unit))
        rows = in_rows(within(pieces, box._replace(top=top, bottom=bottom)), unit)[::step]
        if (
            not rows
            or len(row := rows[0]) < 2
            or abs(middle_of(row) - edge) > NEAREST_ROW * min(max(unit, row[0].height), LARGEST_HEAD * unit)
            or ends_table(row, unit)
        ):
            return
        yield row
        edge = step * max(step * piece.middle for piece in row) + step * LEVEL * unit
