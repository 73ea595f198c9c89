"""A level page's rules, without underlines and the stems of letters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from fleetocr.core.arrays import Floats
from fleetocr.layout.strokes import Rule, joined
from fleetocr.layout.tables.chunks import TableSheet, by_middle

# In line heights.
LONGEST_STEM = 3.5
# How far a rule may lean, for each pixel of its length.
LEAN = 0.04


_at = attrgetter("at")


class Rules(list[Rule]):
    """All of one direction, in order."""

    def between(self, low: float, high: float) -> list[Rule]:
        return self[bisect_left(self, low, key=_at) : bisect_right(self, high, key=_at)]

    def near(self, low: float, high: float, start: float, end: float, unit: float) -> Rules:
        """Those that lie in or beside an area, and reach well into it."""
        beside = self.between(low - unit, high + unit)
        return Rules(rule for rule in beside if rule.start < end - unit / 2 and rule.end > start + unit / 2)


def level_rules(sheet: TableSheet, strokes: Floats) -> tuple[Rules, Rules]:
    """Those that run across, and those that run down."""
    if not len(strokes):
        return Rules(), Rules()
    ends = sheet.levelling.points(strokes.reshape(-1, 2, 2))
    found = []
    for along, over in ((ends.real, ends.imag), (ends.imag, ends.real)):
        lengths = np.abs(along[:, 1] - along[:, 0])
        straight = np.abs(over[:, 1] - over[:, 0]) < np.minimum(LEAN * lengths + 2, lengths / 2)
        table = np.column_stack([over.mean(axis=1), np.sort(along, axis=1)])[straight]
        found.append(joined(table.tolist(), sheet.unit))
    across = Rules(sorted(rule for rule in found[0] if not _is_underline(rule, sheet)))
    return across, Rules(sorted(rule for rule in found[1] if not _is_stem(rule, sheet)))


def covered(rules: Iterable[Rule], start: float, end: float) -> float:
    """The share of a stretch that rules lie along."""
    total, reached = 0.0, start
    for _, low, high in sorted(rules, key=attrgetter("start")):
        if (high := min(high, end)) > reached and low < end:
            total, reached = total + high - max(low, reached), high
    return total / max(end - start, 1e-6)


def _is_stem(rule: Rule, sheet: TableSheet) -> bool:
    """Of a large letter, or of a few that stand on one another: it runs through ink all along."""
    chunks, unit = sheet.chunks, sheet.unit
    if rule.end - rule.start > LONGEST_STEM * unit:
        return False
    first, last = (
        bisect_left(chunks, y, key=by_middle) for y in (rule.start - unit / 2, rule.end + unit / 2)
    )
    through = (
        Rule(rule.at, chunk.middle - chunk.height / 2, chunk.middle + chunk.height / 2)
        for chunk in chunks[first:last]
        if chunk.left - 0.1 * unit < rule.at < chunk.right + 0.1 * unit
    )
    return covered(through, rule.start, rule.end) > 0.7


def _is_underline(rule: Rule, sheet: TableSheet) -> bool:
    """Or the side of a highlight: it keeps within one line's box."""
    chunks, unit = sheet.chunks, sheet.unit
    first = bisect_left(chunks, rule.at - unit, key=by_middle)
    return any(
        chunk.left - 0.3 * unit < rule.start
        and rule.end < chunk.right + 0.3 * unit
        and abs(rule.at - chunk.middle) < 0.55 * chunk.height
        for chunk in chunks[first : bisect_right(chunks, rule.at + unit, key=by_middle)]
    )
