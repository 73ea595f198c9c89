"""A quick look at whether a page's order may be at odds with its rules. Most pages are spared the search."""

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Floats
from fleetocr.layout.prose import is_number
from fleetocr.layout.strokes import Rule, joined
from fleetocr.results import Line

# In line heights: the shortest stroke, as a PDF may draw its rules cell by cell; the narrowest table; and the
# lowest row.
SHORTEST, NARROWEST, LOWEST = 1, 5, 0.6
# The slope of a stroke that does not run with the text.
STEEP = 0.2
# Of a table's width. A cell that spans rows interrupts the rule between them.
CROSSING = 0.55
# A list of figures has them in this share of its lines.
FIGURES = 0.25
# A drawing may have thousands of rules. The next one of a table is among this many.
MOST_BETWEEN = 40


class _Place(NamedTuple):
    middle: float
    left: float
    right: float
    number: int


_left, _right, _number = attrgetter("left"), attrgetter("right"), attrgetter("number")


def may_be_misread(lines: Sequence[Line], strokes: Floats) -> bool:
    """Whether rules hold rows of cells that these lines, in reading order, do not give one after another."""
    if len(strokes) < 3 or len(lines) < 4:
        return False
    sample = [line.quad for line in lines[:: 1 + len(lines) // 12]]
    unit = sorted(math.dist(quad[0], quad[3]) for quad in sample)[len(sample) // 2]
    along = sum(complex(*quad[1]) - complex(*quad[0]) for quad in sample)
    turn, rules = _across(strokes, along, unit)
    if not (ladders := [ladder for ladder in _ladders(rules, unit) if len(ladder) > 2]):
        return False
    places = sorted(_places(lines, turn))
    return any(_is_disturbed(_rows(ladder, places), lines, unit) for ladder in ladders)


def _across(strokes: Floats, along: complex, unit: float) -> tuple[complex, list[Rule]]:
    """The turn that levels the page, by the longest stroke that runs with the text, and such rules."""
    ends = np.ascontiguousarray(strokes, np.float32).view(np.complex64)
    runs = (ends[:, 1] - ends[:, 0]) * along.conjugate()
    lengths = np.abs(runs.real)
    chosen = (lengths > SHORTEST * unit * abs(along)) & (np.abs(runs.imag) < STEEP * lengths)
    if len(ends := ends[chosen]) < 3:
        return 1, []
    longest = complex(runs[(lengths * chosen).argmax()])
    turn = (along * longest * longest.real).conjugate()
    turn /= abs(turn)
    level = [((a.imag + b.imag) / 2, *sorted((a.real, b.real))) for a, b in (ends * turn).tolist()]
    return turn, sorted(rule for rule in joined(level, unit) if rule.end - rule.start > NARROWEST * unit)


def _ladders(rules: list[Rule], unit: float) -> list[list[Rule]]:
    """Rules under one another, each of which crosses most of the last."""
    ladders: list[list[Rule]] = []
    for rule in rules:
        for ladder in islice(reversed(ladders), MOST_BETWEEN):
            at, start, end = ladder[-1]
            shared = min(end, rule.end) - max(start, rule.start)
            if shared > CROSSING * max(end - start, rule.end - rule.start):
                if rule.at - at > LOWEST * unit:
                    ladder.append(rule)
                break
        else:
            ladders.append([rule])
    return ladders


def _places(lines: Sequence[Line], turn: complex) -> Iterator[_Place]:
    for number, line in enumerate(lines):
        start, end = complex(*line.quad[0]) * turn, complex(*line.quad[2]) * turn
        yield _Place((start.imag + end.imag) / 2, start.real, end.real, number)


def _rows(ladder: list[Rule], places: list[_Place]) -> list[list[_Place]]:
    """The lines between each rule and the next, from the top."""
    left, right = min(rule.start for rule in ladder), max(rule.end for rule in ladder)
    return [
        [place for place in places[first:last] if 2 * left < place.left + place.right < 2 * right]
        for first, last in pairwise(bisect(places, (rule.at,)) for rule in ladder)
    ]


def _is_disturbed(rows: list[list[_Place]], lines: Sequence[Line], unit: float) -> bool:
    """Two rows of one table have other lines between them, or wrapped text."""
    return any(
        min(map(len, pair)) > 1
        and (not _follow_on(*pair) or any(_is_wrapped(row, lines, unit) for row in pair))
        and _share_columns(*pair, unit)
        for pair in pairwise(rows)
    )


def _follow_on(upper: list[_Place], lower: list[_Place]) -> bool:
    numbers = [*sorted(map(_number, upper)), *sorted(map(_number, lower))]
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _is_wrapped(row: list[_Place], lines: Sequence[Line], unit: float) -> bool:
    """It is more than a line tall, and no list of figures."""
    if row[-1].middle - row[0].middle < LOWEST * unit:
        return False
    figures = [place.middle for place in row if is_number(lines[place.number].text)]
    return len(figures) < FIGURES * len(row) or figures[-1] - figures[0] < LOWEST * unit


def _share_columns(upper: list[_Place], lower: list[_Place], unit: float) -> bool:
    """A strip that no line crosses has lines of both on either side. Boxes reach past their ink."""
    reached = max(min(map(_right, row)) for row in (upper, lower))
    last: float = min(max(map(_left, row)) for row in (upper, lower))
    for place in sorted(upper + lower, key=_left):
        if place.left > reached - unit / 2:
            return place.left <= last
        reached = max(reached, place.right)
    return False
