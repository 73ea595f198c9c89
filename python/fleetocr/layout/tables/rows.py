"""Which rows of text make up each row of a table."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from fleetocr.core.geometry import Box
from fleetocr.layout.strokes import Rule
from fleetocr.layout.tables.chunks import Chunk, Row, has_amount, in_rows, middle_of
from fleetocr.layout.tables.columns import columns_of
from fleetocr.layout.tables.rules import Rules, covered
from fleetocr.layout.tables.wording import COUNT, carries_on, is_value

# In line heights: rows of text this close overlap, as a short cell does that is centred beside a tall one.
OVERLAP = 0.68
# In line heights: the lines of one cell are never further apart, in the body and in the head.
WIDEST_LEADING, HEAD_LEADING = 1.6, 1.4
BLANK_LINE = 2.2
# Lines that are this much closer than the table's rows are in one cell.
TIGHTER = 0.85
# A head has at most this many lines of text.
TALLEST_HEAD = 8


class Tier(NamedTuple):
    """A row of the table, with the rules that are drawn along its top."""

    chunks: list[Chunk]
    rules: Sequence[Rule] = ()


class _Level:
    """A row of text, by the first column of each chunk."""

    def __init__(self, row: Row, places: Sequence[float], unit: float) -> None:
        self.row, self.middle = row, middle_of(row)
        reached = [columns_of(chunk, places, unit) for chunk in row]
        self.cells = {first: chunk for (first, _), chunk in zip(reached[::-1], row[::-1], strict=True)}
        self.spans = {first: last for first, last in reached if last > first}
        self.values = {column for column, chunk in self.cells.items() if is_value(chunk.text)}


class _Band(NamedTuple):
    """The text between two rules."""

    levels: list[_Level]
    rules: Sequence[Rule] = ()
    # The share of the table's width that those above it cover.
    reach: float = 0

    def tiers(self, groups: list[list[_Level]]) -> Iterator[Tier]:
        for at, group in enumerate(groups):
            yield Tier([chunk for level in group for chunk in level.row], () if at else self.rules)


def find_tiers(
    rows: list[Row], places: Sequence[float], across: Rules, unit: float
) -> tuple[list[Tier], int]:
    """The table's rows, and how many of them are its head."""
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    bands = [
        _Band(
            [_Level(row, places, unit) for row in in_rows(chunks, unit)], rules, covered(rules, left, right)
        )
        for chunks, rules in _between_rules(rows, across, left, right)
    ]
    wrapping = _Wrapping([level for band in bands for level in band.levels], unit)
    head, body = _head_and_body(bands, unit)
    is_ruled = _is_ruled(body)
    tiers = [tier for band in head for tier in band.tiers(_head_rows(band.levels, is_ruled, unit))]
    head_tiers = len(tiers)
    for band in body:
        is_one = is_ruled or (
            len(body) > 1 and _fresh_starts(band.levels) < 2 and not _stacks_figures(band.levels)
        )
        is_one = is_one and not _lists_values(band.levels)
        tiers += band.tiers([band.levels] if is_one else wrapping.rows(band.levels))
    return tiers, head_tiers


def _head_and_body(bands: list[_Band], unit: float) -> tuple[list[_Band], list[_Band]]:
    """The head ends at the first rule across the table, or else where its figures begin."""
    top, *under = bands[0].levels
    # A blank line parts a row of headings from the first row, whatever rules come later.
    if under and len(top.cells) > 2 and not top.values and under[0].middle - top.middle > BLANK_LINE * unit:
        return [_Band([top])], [_Band(under, (), 1), *bands[1:]]
    first = next((at for at, band in enumerate(bands) if band.reach > 0.9), 0)
    head = [band.levels for band in bands[:first]]
    if head and sum(map(len, head)) <= TALLEST_HEAD and not any(map(_lists_values, head)):
        return bands[:first], bands[first:]
    levels = bands[0].levels
    headings = list(takewhile(lambda level: not level.values and set(level.cells) != {0}, levels))
    rest = levels[len(headings) :]
    if 1 < len(headings) <= TALLEST_HEAD and _lists_values(rest):
        return [_Band(headings)], [_Band(rest), *bands[1:]]
    return [], bands


def with_blank_rows(tiers: list[Tier], across: Rules, box: Box[float], unit: float) -> list[Tier]:
    """A form's rows that are ruled and left empty."""
    last = max(chunk.middle for chunk in tiers[-1].chunks)
    found = []
    for tier in [*tiers, Tier([], across.between(last, box.bottom + unit / 2))]:
        rules = tier.rules
        for upper, lower in pairwise(rule for rule in rules if rule.end - rule.start > 0.9 * box.width):
            if lower.at - upper.at > unit:
                found.append(Tier([], [upper]))
                rules = [rule for rule in rules if rule.at > lower.at - unit / 2]
        found.append(Tier(tier.chunks, rules))
    return found[:-1]


def _between_rules(rows: list[Row], across: Rules, left: float, right: float) -> list[Tier]:
    """The text between one rule and the next. A short rule counts only if it has text on both sides."""
    strips = [Tier(list(rows[0]))]
    for upper, lower in pairwise(rows):
        if rules := across.between(middle_of(upper), middle_of(lower)):
            strips.append(Tier([], rules))
        strips[-1].chunks.extend(lower)
    bands = strips[:1]
    for strip in strips[1:]:
        if covered(strip.rules, left, right) > 0.5 or any(
            all(any(start < chunk.centre < end for chunk in side.chunks) for side in (strip, bands[-1]))
            for _, start, end in strip.rules
        ):
            bands.append(strip)
        else:
            bands[-1].chunks.extend(strip.chunks)
    return bands


def _lists_values(levels: list[_Level]) -> bool:
    """Whether it has figures under figures, in two named rows or in two columns."""
    records = [level for level in levels if level.values and len(level.cells) > 1]
    if sum(0 in level.cells for level in records) > 1:
        return any(one.values & other.values for one, other in pairwise(records))
    # A figure in brackets qualifies the one above it.
    return any(
        sum(lower.cells[column].text[0] not in "([" for column in upper.values & lower.values) > 1
        for upper, lower in pairwise(records)
    )


def _stacks_figures(levels: list[_Level]) -> bool:
    return any(upper.values & lower.values for upper, lower in pairwise(levels))


def _is_ruled(body: list[_Band]) -> bool:
    """Whether rules part its rows. Those that part groups leave several fresh starts between them."""
    single = sum(band.reach > 0.5 and _fresh_starts(band.levels) < 2 for band in body)
    return len(body) > 2 and 2 * single > len(body)


def _fresh_starts(band: list[_Level]) -> int:
    """How many of its rows of text begin a cell in the first column and in every other that they have."""
    return 1 + sum(
        0 in lower.cells
        and len(lower.cells) > 1
        and not any(
            column in upper.cells and carries_on(upper.cells[column].text, chunk.text)
            for column, chunk in lower.cells.items()
        )
        for upper, lower in pairwise(band)
    )


def _head_rows(levels: list[_Level], is_ruled: bool, unit: float) -> list[list[_Level]]:
    """A head is one row, unless a heading stands over several others, or between them."""
    groups = [levels[:1]]
    for at, level in enumerate(levels[1:], 1):
        last = groups[-1][-1]
        over_several = any(
            any(first <= column <= end and level.spans.get(column) != end for column in level.cells)
            and any(sum(first <= column <= end for column in below.cells) > 1 for below in levels[at:])
            for above in groups[-1]
            for first, end in above.spans.items()
        )
        upper, lower = last.cells.keys() - {0}, level.cells.keys() - {0}
        between = upper - lower and lower - upper and level.middle - last.middle > OVERLAP * unit
        is_apart = not is_ruled and level.middle - last.middle > HEAD_LEADING * unit
        if over_several or is_apart or (between and len(groups[-1]) == 1):
            groups.append([])
        groups[-1].append(level)
    return groups


def _two_line_items(levels: list[_Level]) -> set[int]:
    """Where a receipt has an item's name on one line, and its count and price on the next."""
    named = {
        at
        for at, (name, figures) in enumerate(pairwise(levels))
        if set(name.cells) == {0}
        and not name.values
        and len(figures.cells) > 1
        and COUNT.match(figures.row[0].text)
        and has_amount(figures.row)
    }
    return {at for at in named if named & {at - 4, at - 2, at + 2, at + 4}}


class _Wrapping:
    """Tells a cell's further lines from a new row, where no rule does."""

    def __init__(self, levels: list[_Level], unit: float) -> None:
        self._unit = unit
        pitches = sorted(
            lower.middle - upper.middle
            for upper, lower in pairwise(levels)
            if 0 in lower.cells and len(lower.cells) > 1
        )
        self._pitch = pitches[len(pitches) // 2] if pitches else 0
        self._widths: dict[int, float] = {}
        for level in levels:
            for column, chunk in level.cells.items():
                if column not in level.spans:
                    self._widths[column] = max(self._widths.get(column, 0), chunk.width)

    def rows(self, levels: list[_Level]) -> list[list[_Level]]:
        groups, latest, items = [levels[:1]], dict(levels[0].cells), _two_line_items(levels)
        for at, (upper, lower) in enumerate(pairwise(levels)):
            pitch = lower.middle - upper.middle
            if at not in items and (at + 1 in items or not self._continues(latest, lower, pitch)):
                groups.append([])
                latest = {}
            groups[-1].append(lower)
            latest |= lower.cells
        return groups

    def _continues(self, latest: dict[int, Chunk], level: _Level, pitch: float) -> bool:
        pairs = [(column, latest[column], chunk) for column, chunk in level.cells.items() if column in latest]
        stacks_figures = any(column in level.values and is_value(upper.text) for column, upper, _ in pairs)
        if stacks_figures or pitch > WIDEST_LEADING * self._unit:
            return False
        if pitch < OVERLAP * self._unit:
            return True
        if 0 not in level.cells and (not level.values if pairs else len(latest) == 1 or 0 not in latest):
            return True
        if not pairs:
            return False
        reads_on = [carries_on(upper.text, lower.text) for _, upper, lower in pairs]
        if pitch < TIGHTER * self._pitch and (len(pairs) < 3 or any(reads_on)):
            return True
        if not all(self._wraps(*pair) for pair in pairs):
            return False
        # A name's last line has either the row's figures or nothing beside it.
        return all(reads_on) or (len(level.cells) == 1 and pitch < self._pitch / TIGHTER and not level.values)

    def _wraps(self, column: int, upper: Chunk, lower: Chunk) -> bool:
        """The lower line's first word would not have fitted on the upper."""
        word = lower.width * (len(lower.text.split()[0]) + 1) / len(lower.text)
        is_full = " " in upper.text and upper.width + word > self._widths.get(column, 0)
        return is_full and not upper.text.endswith(":") and lower.right > upper.left
