"""Which rows of text make up each row of a table."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fleetocr.core.geometry import Box
from fleetocr.layout.tables.columns import columns_of
from fleetocr.layout.tables.pieces import Piece, Row, in_rows, middle_of
from fleetocr.layout.tables.rules import Rule, Rules, covered
from fleetocr.layout.tables.wording import carries_on, is_value

# In line heights: rows of text this close overlap, as a short cell does that is centred beside a tall one.
OVERLAP = 0.68
# In line heights: the lines of one cell are never further apart.
WIDEST_LEADING = 1.6
# Lines that are this much closer than the table's rows are in one cell.
TIGHTER = 0.85
# A head has at most this many lines of text.
TALLEST_HEAD = 8


class Tier(NamedTuple):
    """A row of the table, with the rules that are drawn along its top."""

    pieces: list[Piece]
    rules: Sequence[Rule] = ()


class _Level:
    """A row of text, by the first column of each piece."""

    def __init__(self, row: Row, places: Sequence[float], unit: float) -> None:
        self.row, self.middle = row, middle_of(row)
        reached = [columns_of(piece, places, unit) for piece in row]
        self.cells = {first: piece for (first, _), piece in zip(reached[::-1], row[::-1], strict=True)}
        self.spans = {first: last for first, last in reached if last > first}
        self.values = {column for column, piece in self.cells.items() if is_value(piece.text)}


def find_tiers(
    rows: list[Row], places: Sequence[float], across: Rules, unit: float
) -> tuple[list[Tier], int]:
    """The table's rows, and how many of them are its head."""
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    bands = _bands(rows, across, left, right)
    levels = [[_Level(row, places, unit) for row in in_rows(band.pieces, unit)] for band in bands]
    every = [level for band in levels for level in band]
    full = [at for at, band in enumerate(bands) if covered(band.rules, left, right) > 0.9]
    head = full[0] if full else 0
    if sum(map(len, levels[:head])) > TALLEST_HEAD or any(map(_lists_values, levels[:head])):
        head = 0
    # Where rules part most rows, they alone do, but for figures that stand under one another.
    ruled = len(bands) - head >= 3 and sum(len(band) > 1 for band in levels) and _is_ruled(levels[head:])
    wrapping = _Wrapping(every, unit)
    tiers: list[Tier] = []
    head_tiers = 0
    for at, (band, own) in enumerate(zip(bands, levels, strict=True)):
        if at < head:
            groups = _head_rows(own)
        elif len(own) == 1 or ((ruled or _is_one_row(own, len(bands))) and not _lists_values(own)):
            groups = [own]
        else:
            groups = wrapping.rows(own)
        for group in groups:
            tiers.append(
                Tier([p for level in group for p in level.row], band.rules if group is groups[0] else ())
            )
        if at < head:
            head_tiers = len(tiers)
    return tiers, head_tiers


def with_blank_rows(tiers: list[Tier], across: Rules, box: Box[float], unit: float) -> list[Tier]:
    """A form's rows that are ruled and left empty."""
    last = max(piece.middle for piece in tiers[-1].pieces)
    found = []
    for tier in [*tiers, Tier([], across.between(last, box.bottom + unit / 2))]:
        rules = tier.rules
        for upper, lower in pairwise(rule for rule in rules if rule.end - rule.start > 0.9 * box.width):
            if lower.at - upper.at > unit:
                found.append(Tier([], [upper]))
                rules = [rule for rule in rules if rule.at > lower.at - unit / 2]
        found.append(Tier(tier.pieces, rules))
    return found[:-1]


def _bands(rows: list[Row], across: Rules, left: float, right: float) -> list[Tier]:
    """The text between one rule and the next. A short rule counts only if it has text on both sides."""
    strips = [Tier(list(rows[0]))]
    for upper, lower in pairwise(rows):
        if rules := across.between(middle_of(upper), middle_of(lower)):
            strips.append(Tier([], rules))
        strips[-1].pieces.extend(lower)
    bands = strips[:1]
    for strip in strips[1:]:
        if covered(strip.rules, left, right) > 0.5 or any(
            all(any(start < piece.centre < end for piece in side.pieces) for side in (strip, bands[-1]))
            for _, start, end in strip.rules
        ):
            bands.append(strip)
        else:
            bands[-1].pieces.extend(strip.pieces)
    return bands


def _lists_values(band: list[_Level]) -> bool:
    """Whether two of its rows each have a figure in the same column, and a name or a second figure."""
    records = [level.values for level in band if level.values and len(level.cells) > 1]
    named = sum(0 in level.cells and bool(level.values) and len(level.cells) > 1 for level in band)
    return any(
        len(one & other) > (named < 2) and (named > 1 or len(records) > 2) for one, other in pairwise(records)
    )


def _is_ruled(body: list[list[_Level]]) -> bool:
    """Rules that part groups of rows leave several full rows between them, each with a fresh start."""
    return 2 * sum(_fresh_starts(band) > 1 for band in body) < len(body)


def _is_one_row(band: list[_Level], bands: int) -> bool:
    return bands > 1 and _fresh_starts(band) < 2


def _fresh_starts(band: list[_Level]) -> int:
    """How many of its rows of text begin a cell in the first column and in every other that they have."""
    return 1 + sum(
        0 in lower.cells
        and len(lower.cells) > 1
        and not any(
            column in upper.cells and carries_on(upper.cells[column].text, piece.text)
            for column, piece in lower.cells.items()
        )
        for upper, lower in pairwise(band)
    )


def _head_rows(band: list[_Level]) -> list[list[_Level]]:
    """A head is one row, unless a heading stands over several others."""
    groups = [[band[0]]]
    for level in band[1:]:
        spans = [span for above in groups[-1] for span in above.spans.items()]
        if any(
            any(first <= column <= last and level.spans.get(column) != last for column in level.cells)
            and any(sum(first <= c <= last for c in below.cells) > 1 for below in band[band.index(level) :])
            for first, last in spans
        ):
            groups.append([])
        groups[-1].append(level)
    return groups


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
            for column, piece in level.cells.items():
                if column not in level.spans:
                    self._widths[column] = max(self._widths.get(column, 0), piece.width)

    def rows(self, band: list[_Level]) -> list[list[_Level]]:
        groups, latest = [[band[0]]], dict(band[0].cells)
        for upper, lower in pairwise(band):
            if not self._continues(latest, lower, lower.middle - upper.middle):
                groups.append([])
                latest = {}
            groups[-1].append(lower)
            latest |= lower.cells
        return groups

    def _continues(self, latest: dict[int, Piece], level: _Level, pitch: float) -> bool:
        shared = {
            column: (latest[column], piece) for column, piece in level.cells.items() if column in latest
        }
        if pitch > WIDEST_LEADING * self._unit or any(
            column in level.values and is_value(upper.text) for column, (upper, _) in shared.items()
        ):
            return False
        if pitch < OVERLAP * self._unit:
            return True
        if not shared:
            # A name with its figures on the next line, as on a receipt.
            return 0 not in level.cells and (set(latest) == {0} or 0 not in latest)
        if 0 not in level.cells and not level.values:
            return True
        if len(shared) == len(level.cells) == len(latest) > 1 and pitch >= TIGHTER * self._pitch:
            return all(
                self._wraps(column, *pair) and carries_on(pair[0].text, pair[1].text)
                for column, pair in shared.items()
            )
        if pitch < TIGHTER * self._pitch:
            return True
        if len(shared) < len(level.cells):
            return all(
                carries_on(upper.text, lower.text) and self._wraps(column, upper, lower)
                for column, (upper, lower) in shared.items()
            )
        return (
            pitch < self._pitch / TIGHTER
            and not level.values
            and all(
                self._wraps(column, upper, lower) and lower.left > upper.left - self._unit / 2
                for column, (upper, lower) in shared.items()
            )
        )

    def _wraps(self, column: int, upper: Piece, lower: Piece) -> bool:
        """The lower line's first word would not have fitted on the upper."""
        word = lower.width * (len(lower.text.split()[0]) + 1) / len(lower.text)
        return " " in upper.text and upper.width + word > self._widths.get(column, 0)
