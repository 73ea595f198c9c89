"""Cutting a page into blocks that are read one after another: a recursive XY-cut at its gutters."""

from bisect import bisect, insort
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from fleetocr.layout.channels import Gap, follow
from fleetocr.layout.lines import LevelLine, by_middle, side_by_side
from fleetocr.layout.prose import Pair, Prose

# One row of two long lines may be a label and its value.
LEAST_VOTES = 2
# Gutters that share this much of their length part the columns of one section.
SAME_SECTION = 0.9
# In line heights. A clear strip this tall parts the columns from a header or a footer, and one this tall
# ends them at once.
MARGIN_GAP, SECTION_GAP = 1.5, 3
# A table may share the columns' gutter. It has this many rows of cells, and they are this share of its rows.
TABLE_ROWS, TABLE_SHARE = 3, 0.7


class Gutter(NamedTuple):
    """It parts some lines at `x`, and more leave it clear. Both are positions in order from the top."""

    x: float
    parted: range
    clear: range


def split_columns(lines: list[LevelLine]) -> Iterator[list[LevelLine]]:
    """Runs of lines with no gutter in them, in reading order."""
    waiting = [sorted(lines, key=by_middle)]
    while waiting:
        region = waiting.pop()
        if len(region) >= 2 * LEAST_VOTES and (gutters := list(_gutters(region))):
            waiting += reversed([part for part in _divide(region, gutters) if part])
        else:
            yield region


def _divide(lines: list[LevelLine], gutters: list[Gutter]) -> Iterator[list[LevelLine]]:
    """Cut across at the ends of the longest gutters, and down along them. The others wait a round."""
    sections: list[tuple[range, list[float]]] = []
    for gutter in sorted(gutters, key=lambda g: lines[g.parted[0]].box.top - lines[g.parted[-1]].box.bottom):
        at = bisect(sections, gutter.parted[-1], key=lambda section: section[0].start)
        if at == 0 or sections[at - 1][0].stop <= gutter.parted.start:
            sections.insert(at, (gutter.parted, [gutter.x]))
        elif _runs_through(gutter, sections[at - 1][0]):
            insort(sections[at - 1][1], gutter.x)
    done = 0
    for section, cuts in sections:
        columns: list[list[LevelLine]] = [[] for _ in range(len(cuts) + 1)]
        for at in section:
            columns[bisect(cuts, lines[at].box.centre)].append(lines[at])
        yield from (lines[done : section.start], *columns)
        done = section.stop
    yield lines[done:]


def _runs_through(gutter: Gutter, section: range) -> bool:
    shared = min(section.stop, gutter.parted.stop) - max(section.start, gutter.parted.start)
    return section[0] in gutter.clear and section[-1] in gutter.clear and shared > SAME_SECTION * len(section)


def _gutters(lines: list[LevelLine]) -> Iterator[Gutter]:
    if len(neighbours := list(side_by_side(lines))) < LEAST_VOTES:
        return
    prose = Prose(lines, neighbours)
    position = {line: at for at, line in enumerate(lines)}
    pair_before = {pair.right: pair for pair in prose.pairs}
    explored: set[LevelLine] = set()
    # The narrowest gaps show best where a gutter runs.
    for seed in sorted((pair for pair in prose.pairs if pair.vote > 0), key=lambda pair: pair.gap.width):
        if seed.right in explored or seed.gap.width <= 0:
            continue
        gap, clear = follow(lines, position[seed.right], seed.gap, _past_overshoot)
        pairs = (pair_before[lines[at]] for at in clear if lines[at] in pair_before)
        across = {p.right: p for p in pairs if p.left.box.right <= gap.left and gap.right <= p.right.box.left}
        explored.update(across)
        run = _best_run(list(across.values()))
        if not run or prose.is_table(run):
            continue
        sure = [position[line] for pair in (run[0], run[-1]) for line in (pair.left, pair.right)]
        first, last = max(min(sure), clear[0]), min(max(sure), clear[-1])
        upwards, downwards = lines[max(0, clear[0] - 1) : first + 1][::-1], lines[last : clear.stop + 1]
        first -= _column_end(upwards, -1, clear[0] == 0, prose, across)
        last += _column_end(downwards, 1, clear.stop == len(lines), prose, across)
        x = (gap.left + gap.right) / 2
        if len({line.box.centre < x for line in lines[first : last + 1]}) == 2:
            yield Gutter(x, range(first, last + 1), clear)


def _past_overshoot(line: LevelLine, gap: Gap) -> Gap | None:
    """A detected box may run on into a gutter, where a line that spans the columns goes well past it."""
    box = line.box
    return gap if box.right < gap.right + box.height or box.left > gap.left - box.height / 2 else None


def _best_run(pairs: list[Pair]) -> list[Pair]:
    """The stretch of pairs with the most votes, if enough. It takes one more if several pairs are against."""
    best, best_votes, start, votes = slice(0), 0.0, 0, 0.0
    for at, pair in enumerate(pairs):
        if votes <= 0:
            start, votes = at, 0
        votes += pair.vote
        if votes >= best_votes and pair.vote > 0:
            best, best_votes = slice(start, at + 1), votes
    against = sum(pair.vote < 0 for pair in pairs)
    return pairs[best] if best_votes >= LEAST_VOTES + (against > 1) else []


def _column_end(
    walk: list[LevelLine], direction: int, to_edge: bool, prose: Prose, across: dict[LevelLine, Pair]
) -> int:
    """How many lines after the first still belong to the columns: those before the widest clear strip.

    The walk leads away from the columns, to the page's edge or else to the line that blocks their gutter.
    """
    height = walk[0].box.height
    spans = [sorted((direction * line.box.top, direction * line.box.bottom)) for line in walk]
    fronts = accumulate((far for _, far in spans), max)
    strips = [near - front for (near, _), front in zip(spans[1:], fronts, strict=False)]
    strips += [MARGIN_GAP * height] if to_edge else []
    # One column may go on alone, even past a picture.
    sure = max((at for at in range(len(strips)) if walk[at] in prose.wrapped), default=0)
    rest = range(sure + 1, len(strips))
    cells = [at for at in rest if walk[at] in across and across[walk[at]].vote < 0]
    rows = sum(not walk[at].level_with(walk[at - 1]) for at in rest)
    ends = range(sure, cells[0] if len(cells) >= max(TABLE_ROWS, TABLE_SHARE * rows) else len(strips))
    return next((at for at in ends if strips[at] > SECTION_GAP * height), max(ends, key=strips.__getitem__))
