"""Where a table's columns part, and which lines must be cut there."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from fleetocr.layout.strokes import Rule
from fleetocr.layout.tables import wording
from fleetocr.layout.tables.chunks import Chunk, Row, Space, by_width, in_rows, middle_of
from fleetocr.layout.tables.rules import Rules, covered

# In line heights. A space between words is narrower than the first, and one between figures than the second.
WIDE_SPACE, WIDE_BETWEEN_FIGURES = 0.45, 0.6
# In line heights. Chunks any closer are one line, which a change of font has broken.
NARROWEST_GAP = 0.25
# In line heights: how well a word must line up with a column, or a space with a rule.
ALIGNED = 0.35
# In line heights: words that start this close start together.
FLUSH = 0.2
# A space this many times as wide as all the others of its line parts two cells.
OUTSTANDING = 1.5
# Of a row, in the vote on a channel.
LEAST_VOTE = 0.25
# A table has ruled columns if one rule runs down this share of it.
LEAST_DRAWN = 0.4
# Within a ruled column, this many rows must show a gap for it to be two.
LEAST_WITHIN_RULES = 3

# A space between figures, or before an amount that ends its line. Starting with it speeds the search.
FIGURES = re.compile(r" (?:(?<=[\d%)–—-] ) *(?=[-–—−($€£]?[\d–—-])|(?<=\S )(?=[-$€£]?[\d,]+\.\d\d$))")
# No figure goes on past its decimals, so the least space parts it from those that follow.
AFTER_DECIMALS = re.compile(r"(?<!\S)[-$€£]?[\d,]*\.\d+%?(?: [-$€£]?\d[\d.,]*%?(?!\S))+")
PREFIX = re.compile(rf"{wording.BULLET}|[$€£¥]")


class Divide(NamedTuple):
    """Between two columns. It has the rules that are drawn along it."""

    at: float
    rules: Sequence[Rule] = ()


def parted(chunk: Chunk, down: Rules, unit: float) -> list[Chunk]:
    """A line, cut at the rules that run through it and at wide spaces between figures."""
    if " " not in chunk.text and chunk.text.isascii():
        return [chunk]
    crossing = [
        rule.at
        for rule in down and down.between(chunk.left + unit / 2, chunk.right - unit / 2)
        if rule.start < chunk.middle - unit / 4 and rule.end > chunk.middle + unit / 4
    ]
    figures = {match.start() for match in FIGURES.finditer(chunk.text)}
    if not (crossing or figures):
        return [chunk]
    certain = {at for match in AFTER_DECIMALS.finditer(chunk.text) for at in range(*match.span())}
    cuts = [
        space
        for space in chunk.spaces
        if space.start in certain or (space.start in figures and space.width > WIDE_BETWEEN_FIGURES * unit)
    ]
    cuts += filter(None, (_space_at(chunk, at, at, unit) for at in crossing))
    return chunk.split(cuts) if cuts else [chunk]


def gaps_in(row: Row, taken: Sequence[float] = ()) -> list[tuple[float, float]]:
    """But for those with one of these places in them. A bullet or a currency sign belongs to what follows."""
    return [
        (one.right, other.left)
        for one, other in pairwise(row)
        if other.left - one.right
        > NARROWEST_GAP * min(one.height, other.height) * (one.line is not other.line)
        and (not PREFIX.fullmatch(one.text) or wording.is_value(one.text))
        and (not taken or bisect_left(taken, one.centre) == bisect_left(taken, other.centre))
    ]


def channels(rows: Sequence[Row], taken: Sequence[float] = (), least: int = 1) -> list[float]:
    """The fewest places that part the neighbours in each row. More rows must part there than run across.

    Without rules, a row with few cells, such as a heading or a total, counts for less against a place.
    """
    gaps = [gap for row in rows for gap in gaps_in(row, taken)]
    if len(gaps) < least:
        return []
    most = max(map(len, rows))
    lefts, rights, weights = np.array(
        [
            (p.left, p.right, 1 if taken else max(LEAST_VOTE, (len(row) - 1) / (most - 1)))
            for row in rows
            for p in row
        ]
    ).T
    edges, at_edge = np.unique(np.concatenate([lefts, rights]), return_inverse=True)
    places, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    crossings = np.bincount(at_edge, np.concatenate([weights, -weights])).cumsum()[:-1]
    found, pending = [], [np.array(gaps)]
    while pending:
        if len(group := pending.pop()) < least:
            continue
        starts, ends = np.sort(group, axis=0).T
        near = slice(*places.searchsorted([starts[0], ends[-1]]))
        support = starts.searchsorted(places[near]) - ends.searchsorted(places[near])
        scores = np.where(support >= least, support - crossings[near], -1)
        if scores.max() <= 0:
            continue
        # Of equals, the widest; but from the middle ones, so that a wide table is halved.
        best = np.flatnonzero(scores == scores.max())
        best = best[max(0, len(best) // 2 - 8) :][:16]
        found.append(at := float(places[near][best[widths[near][best].argmax()]]))
        pending += [group[group[:, 1] < at], group[group[:, 0] > at]]
    return sorted(found)


def find_divides(rows: Sequence[Row], down: Rules, unit: float) -> list[Divide]:
    """Rules with text on both sides, and the channels that they leave unruled."""
    drawn = _drawn(rows, down, unit)
    top, bottom = rows[0][0].middle - unit / 2, rows[-1][0].middle + unit / 2
    if not any(covered(divide.rules, top, bottom) > LEAST_DRAWN for divide in drawn):
        drawn = []
    places = [divide.at for divide in drawn]
    if drawn:
        # Justified text has gaps too, so only figures and the like part a ruled column.
        rows = [[chunk for chunk in row if not chunk.text[0].islower()] for row in rows]
    found = channels(rows, places, min(LEAST_WITHIN_RULES, max(1, len(rows) - 1)) if drawn else 1)
    return sorted([*drawn, *map(Divide, found)], key=lambda divide: divide.at)


def with_narrow_channels(rows: list[Row], divides: list[Divide], unit: float) -> list[Divide]:
    """A detector may read across a channel in most rows. Each then has its widest space before a heading."""
    if any(divide.rules for divide in divides):
        return divides
    head, places = rows[0], [divide.at for divide in divides]
    starts = [
        right.left
        for left, right in pairwise(head)
        if bisect_left(places, left.centre) == bisect_left(places, right.centre)
    ]
    if not (starts or divides) and (space := outstanding_space(head[0])):
        starts = [space.right]
    found = []
    for start in starts:
        at = start - NARROWEST_GAP * unit
        crossing = (
            chunk for row in rows for chunk in row if chunk.left < at - unit / 2 and chunk.right > start
        )
        widest = [max(chunk.spaces, key=by_width, default=None) for chunk in crossing]
        if widest and all(space and abs(space.right - start) < ALIGNED * unit for space in widest):
            found.append(Divide(at))
    return sorted([*divides, *found], key=lambda divide: divide.at)


def outstanding_space(chunk: Chunk) -> Space | None:
    spaces = sorted(chunk.spaces, key=by_width)
    return spaces[-1] if len(spaces) > 2 and spaces[-1].width > OUTSTANDING * spaces[-2].width else None


def starts_words_over(line: Chunk, row: Row, unit: float) -> bool:
    """Whether a line has a word that starts over each chunk of a row, as headings that are set close do."""
    starts = [line.left, *(space.right for space in line.spaces)]
    return all(any(abs(start - chunk.left) < FLUSH * unit for start in starts) for chunk in row)


def _drawn(rows: Sequence[Row], down: Rules, unit: float) -> list[Divide]:
    """Rules with no text between them are one."""
    centres = sorted(chunk.centre for row in rows for chunk in row)
    groups: list[list[Rule]] = []
    for rule in down.between(centres[0], centres[-1]):
        if groups and (
            rule.at - (last := groups[-1][-1].at) < unit / 2
            or bisect_left(centres, last) == bisect_left(centres, rule.at)
        ):
            groups[-1].append(rule)
        else:
            groups.append([rule])
    return [Divide(max(group, key=lambda rule: rule.end - rule.start).at, group) for group in groups]


def cut_at_channels(rows: list[Row], divides: Sequence[Divide], across: Rules, unit: float) -> list[Row]:
    """Cut each line that joins cells. A heading that spans columns has no spaces to match them."""
    places = [divide.at for divide in divides]
    columns: list[list[Chunk]] = [[] for _ in range(len(places) + 1)]
    crossing = []
    for row, below in zip(rows, [*rows[1:], rows[-1]], strict=True):
        spans = [columns_of(chunk, places, unit) for chunk in row]
        reached = sum(last + 1 - first for first, last in spans)
        is_head = reached > len(row) and _is_figures(below) and not wording.is_value(row[-1].text)
        for chunk, (first, last) in zip(row, spans, strict=True):
            if first == last:
                columns[first].append(chunk)
            elif not all(divide.rules for divide in divides[first:last]):
                under = across.between(middle_of(row), middle_of(below))
                ties = [rule for rule in under if min(rule.start, below[0].left) > places[0] - unit]
                crossing.append((chunk, first, last, reached, is_head, ties))
    if not crossing:
        return rows
    edges = pairwise([min(row[0].left for row in rows), *places, max(row[-1].right for row in rows)])
    shapes = [_Shape.of(column, *ends) for column, ends in zip(columns, edges, strict=True)]
    parts = {}
    for chunk, first, last, reached, is_head, ties in crossing:
        own = shapes[first : last + 1]
        # Right over the figures, a heading is likelier to be several than to span them.
        cuts = _matching_spaces(chunk, own, ALIGNED * unit * (3 if is_head else 1))
        starts = [columns_of(part, places, unit)[0] for part in chunk.split(cuts)]
        # At ordinary spaces, it is cut only if that fills its row.
        if reached < len(places) + (first == 0) or starts != list(range(first, last + 1)):
            cuts = _wide_spaces(chunk, own, unit)
        # A rule that lies only under a heading and over its subheadings holds it together.
        cuts = [cut for cut in cuts if _is_wide(cut, chunk, unit) or not covered(ties, *cut[:2])]
        if cuts:
            parts[chunk] = chunk.split(cuts)
    return in_rows((part for row in rows for chunk in row for part in parts.get(chunk, [chunk])), unit)


def _is_figures(row: Row) -> bool:
    return len(row) > 1 and all(wording.is_value(chunk.text) for chunk in row[1:])


class _Shape(NamedTuple):
    """Where a column's text usually starts, is centred and ends."""

    left: float
    centre: float
    right: float

    @staticmethod
    def of(column: list[Chunk], left: float, right: float) -> _Shape:
        ends = [(chunk.left, chunk.right) for chunk in column] or [(left, right)]
        return _Shape(*map(median, zip(*((a, (a + b) / 2, b) for a, b in ends), strict=True)))

    def miss(self, left: float, right: float) -> float:
        return min(abs(left - self.left), abs((left + right) / 2 - self.centre), abs(right - self.right))


def _matching_spaces(chunk: Chunk, shapes: list[_Shape], slack: float) -> list[Space]:
    """A space between each two columns, such that every part lines up with its own."""
    cuts, left = [], chunk.left
    for shape, following in pairwise(shapes):
        near = [s for s in chunk.spaces if s.left > max(left, shape.centre) and s.right < following.centre]
        if not near:
            return []
        cut = min(near, key=lambda s: shape.miss(left, s.left) + following.miss(s.right, chunk.right))
        if shape.miss(left, cut.left) > slack:
            return []
        cuts.append(cut)
        left = cut.right
    return cuts if shapes[-1].miss(left, chunk.right) <= slack else []


def _wide_spaces(chunk: Chunk, shapes: list[_Shape], unit: float) -> list[Space]:
    spaces = (_space_at(chunk, one.right, other.left, unit) for one, other in pairwise(shapes))
    return [space for space in spaces if space and _is_wide(space, chunk, unit)]


def _is_wide(space: Space, chunk: Chunk, unit: float) -> bool:
    # In a typewriter's face every space is as wide as a letter.
    return space.width > max(WIDE_SPACE * unit, 1.2 * chunk.width / len(chunk.text))


def columns_of(chunk: Chunk, places: Sequence[float], unit: float) -> tuple[int, int]:
    """The first and the last that it reaches well into."""
    slack = min(0.6 * unit, chunk.width / 2)
    first = bisect_left(places, chunk.left + slack)
    return first, max(first, bisect_left(places, chunk.right - slack))


def _space_at(chunk: Chunk, left: float, right: float, unit: float) -> Space | None:
    """The widest that meets this stretch."""
    slack = ALIGNED * unit
    near = [space for space in chunk.spaces if space.left < right + slack and space.right > left - slack]
    return max(near, key=by_width, default=None)
