"""Short passages that stand side by side, and that the page's order reads across.

That order must leave tables and forms in rows. Once the tables are out, less evidence will do.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from fleetocr.layout.blocks.labels import BULLET
from fleetocr.layout.blocks.paragraphs import runs_on
from fleetocr.layout.channels import Gap, beside
from fleetocr.layout.sheet import Row

# In ems: the narrowest gap between two passages, and the clear strip that ends them.
GUTTER, END = 0.8, 3.5
# Type that is this many times as large is a title's: as a PDF states it, and as it is measured.
TITLE = {"pdf": 1.15, "ocr": 1.3}
# The page's order parts longer passages itself.
MOST_COLUMNS, MOST_ROWS = 6, 40
FIELD = re.compile(r"[^\W\d][^:：]{0,24}(?:: |：)\S")


def one_after_another(rows: list[Row], columns: int = MOST_COLUMNS) -> Iterator[Row]:
    done = at = 0
    while at < len(rows) and columns > 1:
        bands = [_band(rows, done, at, gap) for gap in _gaps(rows[at])[:columns]]
        for band, x in bands:
            left, right = (_side(rows[band.start : band.stop], x, is_left) for is_left in (True, False))
            if _are_passages(left, right):
                yield from rows[done : band.start]
                yield from left
                yield from one_after_another(right, columns - 1)
                done = at = band.stop
                break
        else:
            at = min((band.stop for band, _ in bands), default=at + 1)
    yield from rows[done:]


def _gaps(row: Row) -> list[Gap]:
    """That after a section's number is none."""
    if len(row.pieces) == 1:
        return []
    pairs = [(a, b) for a, b in pairwise(row.pieces) if min(len(a.line.text), len(b.line.text)) > 3]
    return [
        Gap(a.box.right, b.box.left)
        for a, b in pairs
        if b.box.left - a.box.right > GUTTER * min(a.style.size, b.style.size)
        and a.line.text.strip("0123456789.")
    ]


def _band(rows: list[Row], first: int, seed: int, gap: Gap) -> tuple[range, float]:
    """The rows around that leave the gap clear, and its middle."""
    least = GUTTER / 2 * min(piece.style.size for piece in rows[seed].pieces)
    ends = []
    for step, limit in ((1, min(seed + MOST_ROWS, len(rows) - 1)), (-1, max(seed - MOST_ROWS, first))):
        at = seed
        while at != limit and _follows(*(rows[at], rows[at + step])[::step]):
            rest: Gap | None = gap
            for piece in rows[at + step].pieces:
                rest = rest and beside(piece.box, rest, least)
            if not rest:
                break
            gap, at = rest, at + step
        ends.append(at)
    return range(ends[1], ends[0] + 1), (gap.left + gap.right) / 2


def _follows(upper: Row, lower: Row) -> bool:
    return upper.box.top < lower.box.bottom and lower.box.top - upper.box.bottom < END * lower.style.size


def _side(rows: list[Row], x: float, is_left: bool) -> list[Row]:
    parts = ([piece for piece in row.pieces if (piece.box.centre < x) == is_left] for row in rows)
    return [Row(pieces) for pieces in parts if pieces]


def _are_fields(rows: list[Row]) -> bool:
    """Each has its own label and value, as beside a letter's address, and so belongs to no other text."""
    return len(rows) > 1 and all(FIELD.match(row.text) for row in rows)


def _are_passages(left: list[Row], right: list[Row]) -> bool:
    """Each side is a list, is running text or has a title of its own. A form's labels and values are not."""
    if not (left and right):
        return False
    if all(sum(bool(BULLET.match(row.text)) for row in side) > 1 for side in (left, right)):
        return True
    if _are_fields(right) and len(left) > 1 and not any(":" in row.text for row in left):
        return True
    wraps = [any(runs_on(*pair) and " " in pair[0].text for pair in pairwise(side)) for side in (left, right)]
    sizes = [[row.style.size for row in side if len(row.text) > 3] for side in (left, right)]
    if all(wraps) or not all(sizes):
        return all(wraps)
    title = TITLE[left[0].pieces[0].line.origin]
    if any(wraps):
        return max(sizes[wraps[0]]) > title * min(map(min, sizes))
    # Cards: a title and its text in two sizes, which are the same on both sides.
    firsts, seconds = (sorted(side[at] for side in sizes if len(side) > 1) for at in (0, 1))
    return len(firsts) == 2 and (firsts[0] > title * seconds[1] or seconds[0] > title * firsts[1])
