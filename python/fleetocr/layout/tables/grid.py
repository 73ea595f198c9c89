"""A table's cells: the places of its grid, joined where one cell spans several."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product, starmap

from fleetocr.core.geometry import Box
from fleetocr.layout.joining import Joiner
from fleetocr.layout.tables.chunks import Chunk, around, in_rows
from fleetocr.layout.tables.columns import Divide, columns_of
from fleetocr.layout.tables.rows import WIDEST_LEADING, Tier
from fleetocr.layout.tables.rules import covered
from fleetocr.layout.tables.wording import LEADER, is_value

# A missing rule means a span only where this share of the rules are drawn.
MOSTLY = 0.5


@dataclass(slots=True, eq=False)
class Span:
    """A cell, by the first of its rows and columns and the one after the last."""

    top: int
    left: int
    bottom: int
    right: int
    chunks: list[Chunk]
    text: str = ""


class Grid:
    def __init__(
        self,
        tiers: list[Tier],
        head: int,
        divides: Sequence[Divide],
        box: Box[float],
        unit: float,
        joiner: Joiner,
    ) -> None:
        self.tiers, self._divides, self.unit = tiers, divides, unit
        self.height, self.width, self.head = len(tiers), len(divides) + 1, head
        self.xs = [box.left, *(divide.at for divide in divides), box.right]
        self.ys = [box.top, *(_boundary(*pair) for pair in pairwise(tiers)), box.bottom]
        self._at = [[Span(y, x, y + 1, x + 1, []) for x in range(self.width)] for y in range(self.height)]
        self._place_text()
        self._join_across()
        self._widen_spans()
        self._widen_headings()
        self._join_down()
        self.cells = [
            cell
            for y, row in enumerate(self._at)
            for x, cell in enumerate(row)
            if (cell.top, cell.left) == (y, x)
        ]
        for cell in self.cells:
            cell.text = _text(cell.chunks, joiner, unit)

    def column(self, x: int) -> list[str]:
        return [row[x].text if (row[x].top, row[x].left) == (y, x) else "" for y, row in enumerate(self._at)]

    def _join(self, one: Span, other: Span) -> None:
        """Only into a rectangle."""
        in_row = (one.top, one.bottom) == (other.top, other.bottom)
        is_beside = in_row and (one.right == other.left or other.right == one.left)
        if not (is_beside or (one.left, one.right, one.bottom) == (other.left, other.right, other.top)):
            return
        one.top, one.left = min(one.top, other.top), min(one.left, other.left)
        one.bottom, one.right = max(one.bottom, other.bottom), max(one.right, other.right)
        one.chunks += other.chunks
        for y, x in product(range(other.top, other.bottom), range(other.left, other.right)):
            self._at[y][x] = one

    def _place_text(self) -> None:
        places = self.xs[1:-1]
        for row, tier in zip(self._at, self.tiers, strict=True):
            reached = [columns_of(chunk, places, self.unit) for chunk in tier.chunks]
            starts = {first for first, _ in reached}
            for chunk, (first, last) in zip(tier.chunks, reached, strict=True):
                row[first].chunks.append(chunk)
                for x in range(first + 1, last + 1):
                    if x in starts:
                        break
                    self._join(row[first], row[x])

    def _join_across(self) -> None:
        """Where a rule that parts two columns is left out."""
        for x, divide in enumerate(self._divides, 1):
            drawn = [covered(divide.rules, *ends) > 0.5 for ends in pairwise(self.ys)] if divide.rules else []
            if sum(drawn) < MOSTLY * self.height:
                continue
            for row, is_drawn in zip(self._at, drawn, strict=True):
                is_blank_corner = x == 1 and not row[0].chunks and sum(bool(c.chunks) for c in set(row)) > 1
                if not (is_drawn or is_blank_corner or (row[x - 1].chunks and row[x].chunks)):
                    self._join(row[x - 1], row[x])

    def _widen_spans(self) -> None:
        """Text that runs across a ruled column's side, however little of that is drawn, fills its room."""
        for y, row in enumerate(self._at[1:], 1):
            for cell in dict.fromkeys(row):
                if cell.chunks and any(divide.rules for divide in self._divides[cell.left : cell.right - 1]):
                    for x in sorted(self._free_around(y, cell), key=lambda x: abs(x - cell.left)):
                        self._join(cell, row[x])

    def _widen_headings(self) -> None:
        """A heading spans the columns that are underlined with it, or else that it is centred on."""
        middles = [(left + right) / 2 for left, right in self.inked()]
        for y in range(min(max(self.head, 2), self.height) - 1):
            headings = [cell for cell in dict.fromkeys(self._at[y]) if cell.chunks and cell.left]
            for cell in headings:
                free, centre = self._free_around(y, cell), around(cell.chunks).centre
                if len(free) == cell.right - cell.left:
                    continue
                reach = self._underlined(y, centre, free, middles) or self._centred(
                    cell, centre, free, middles
                )
                for x in sorted(reach, key=lambda x: abs(x - cell.left)):
                    self._join(cell, self._at[y][x])

    def _underlined(self, y: int, centre: float, free: range, middles: list[float]) -> range:
        """The columns of a rule that lies under this heading and no other."""
        for _, start, end in self.tiers[y + 1].rules:
            first, stop = bisect_left(middles, start), bisect_left(middles, end)
            if start < centre < end and free.start <= first and stop <= free.stop:
                return range(first, stop)
        return range(0)

    def inked(self) -> Iterator[tuple[float, float]]:
        for x in range(self.width):
            chunks = [p for row in self._at[1:] if row[x].right - row[x].left == 1 for p in row[x].chunks]
            yield (
                (min(p.left for p in chunks), max(p.right for p in chunks))
                if chunks
                else (self.xs[x], self.xs[x + 1])
            )

    def _free_around(self, y: int, cell: Span) -> range:
        row, first, last = self._at[y], cell.left, cell.right
        while first > 1 and not row[first - 1].chunks and not self._is_walled(y, first):
            first -= 1
        while last < self.width and not row[last].chunks and not self._is_walled(y, last):
            last += 1
        return range(first, last)

    def _is_walled(self, y: int, x: int) -> bool:
        return covered(self._divides[x - 1].rules, self.ys[y], self.ys[y + 1]) > 0.5

    def _centred(self, cell: Span, centre: float, free: range, middles: list[float]) -> range:
        """The widest stretch of free columns that has it in the middle."""
        for first in range(free.start, cell.left + 1):
            last = bisect_left(middles, 2 * centre - middles[first] - 2 * self.unit)
            if (
                cell.right - 1 <= last < free.stop
                and abs(middles[first] + middles[last] - 2 * centre) < 2 * self.unit
            ):
                return range(first, last + 1)
        return range(0)

    def _join_down(self) -> None:
        """Where a rule that parts two rows is left out, and in the head, under a heading with no other."""
        body = self.tiers[max(self.head, 1) :]
        is_ruled = sum(bool(tier.rules) for tier in body) > MOSTLY * len(body)
        for y, tier in enumerate(self.tiers[1:], 1):
            in_head = y < self.head
            if not (in_head or (is_ruled and tier.rules)):
                continue
            for x, ends in enumerate(pairwise(self.xs)):
                upper, lower = self._at[y - 1][x], self._at[y][x]
                if covered(tier.rules, *ends) > 0.4 or (upper.left, upper.right) != (lower.left, lower.right):
                    continue
                if (
                    upper.chunks
                    and lower.chunks
                    and not (tier.rules and self._reads_on(upper, lower, in_head))
                ):
                    continue
                self._join(upper, lower)
        for cell in {cell for row in self._at[: self.head] for cell in row if not cell.chunks}:
            for y, x in product(range(cell.top, cell.bottom), range(cell.left, cell.right)):
                self._at[y][x] = Span(y, x, y + 1, x + 1, [])

    def _reads_on(self, upper: Span, lower: Span, in_head: bool) -> bool:
        last, first = upper.chunks[-1], lower.chunks[0]
        return in_head or (
            not is_value(first.text) and first.middle - last.middle <= WIDEST_LEADING * self.unit
        )


def _boundary(upper: Tier, lower: Tier) -> float:
    if lower.rules:
        return max(lower.rules, key=lambda rule: rule.end - rule.start).at
    return (max(chunk.middle for chunk in upper.chunks) + min(chunk.middle for chunk in lower.chunks)) / 2


def _text(chunks: list[Chunk], joiner: Joiner, unit: float) -> str:
    if len(chunks) < 2:
        return LEADER.sub(" ", chunks[0].text).strip() if chunks else ""
    lines = [" ".join(chunk.text for chunk in row) for row in in_rows(chunks, unit)]
    return LEADER.sub(" ", "".join([*starmap(joiner.before, pairwise(lines)), lines[-1]])).strip()
