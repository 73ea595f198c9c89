"""Cutting a page into blocks that are read one after another."""

from bisect import bisect, insort
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from fleetocr.layout.boxes import Box, by_middle
from fleetocr.layout.channels import Channel
from fleetocr.layout.prose import Pair, Prose

LEAST_VOTES = 2
# A clear strip of this many line heights parts the columns from a header or a footer.
MARGIN_GAP = 1.5


@dataclass(frozen=True, slots=True)
class Gutter:
    """It parts the boxes from `first` to `end`, in order from the top, and no box crosses its `channel`."""

    first: int
    end: int
    channel: Channel


def blocks(boxes: list[Box]) -> Iterator[list[Box]]:
    """Runs of boxes with no gutter in them, in reading order."""
    waiting = [sorted(boxes, key=by_middle)]
    while waiting:
        region = waiting.pop()
        if len(region) > 3 and (gutters := _gutters(region)):
            waiting += reversed([part for part in _divide(region, gutters) if part])
        else:
            yield region


def _divide(boxes: list[Box], gutters: list[Gutter]) -> Iterator[list[Box]]:
    """Cut across at the ends of the longest gutters, and down along them. The others wait a round."""
    sections: list[tuple[int, int, list[float]]] = []
    for gutter in sorted(gutters, key=lambda gutter: boxes[gutter.first].top - boxes[gutter.end - 1].bottom):
        at = bisect(sections, gutter.end - 1, key=lambda section: section[0])
        if at == 0 or sections[at - 1][1] <= gutter.first:
            sections.insert(at, (gutter.first, gutter.end, [gutter.channel.centre]))
            continue
        first, end, cuts = sections[at - 1]
        shared = min(end, gutter.end) - max(first, gutter.first)
        if gutter.channel.first <= first and end <= gutter.channel.end and shared > 0.9 * (end - first):
            insort(cuts, gutter.channel.centre)
    done = 0
    for first, end, cuts in sections:
        columns: list[list[Box]] = [[] for _ in range(len(cuts) + 1)]
        for box in boxes[first:end]:
            columns[bisect(cuts, box.centre)].append(box)
        yield from (boxes[done:first], *columns)
        done = end
    yield boxes[done:]


def _gutters(boxes: list[Box]) -> list[Gutter]:
    prose = Prose(boxes)
    position = {box: at for at, box in enumerate(boxes)}
    pair_before = {pair.right: pair for pair in prose.pairs}
    explored: set[Box] = set()
    gutters = []
    # The narrowest gaps show best where a gutter runs.
    for seed in sorted((pair for pair in prose.pairs if pair.vote > 0), key=_gap):
        if seed.right in explored or _gap(seed) <= 0:
            continue
        channel = Channel(seed.left.right, seed.right.left, position[seed.right], position[seed.right] + 1)
        channel.follow(boxes, channel.holds_an_end_of)
        across = {
            box: pair
            for box in boxes[channel.first : channel.end]
            if box.left >= channel.right
            and (pair := pair_before.get(box))
            and pair.left.right <= channel.left
        }
        explored.update(across)
        run = _best_run(list(across.values()))
        if not run or prose.is_table(run):
            continue
        sure = [position[box] for pair in (run[0], run[-1]) for box in (pair.left, pair.right)]
        first, last = max(min(sure), channel.first), min(max(sure), channel.end - 1)
        upwards = boxes[max(0, channel.first - 1) : first + 1][::-1]
        downwards = boxes[last : channel.end + 1]
        first -= _reach(upwards, channel.first > 0, -1, prose, across)
        last += _reach(downwards, channel.end < len(boxes), 1, prose, across)
        if len({box.centre < channel.centre for box in boxes[first : last + 1]}) == 2:
            gutters.append(Gutter(first, last + 1, channel))
    return gutters


def _gap(pair: Pair) -> float:
    return pair.right.left - pair.left.right


def _best_run(pairs: list[Pair]) -> list[Pair]:
    """The stretch of pairs with the most votes, if that is enough against the others."""
    best, best_votes, start, votes = slice(0), 0.0, 0, 0.0
    for at, pair in enumerate(pairs):
        if votes <= 0:
            start, votes = at, 0
        votes += pair.vote
        if votes >= best_votes and pair.vote > 0:
            best, best_votes = slice(start, at + 1), votes
    against = sum(pair.vote < 0 for pair in pairs)
    return pairs[best] if best_votes >= LEAST_VOTES + (against > 1) else []


def _reach(walk: list[Box], closed: bool, direction: int, prose: Prose, across: dict[Box, Pair]) -> int:
    """How many boxes after the first still belong to the columns: those before the widest clear strip.

    The walk leads away from the columns, to the box that has `closed` their gutter or to the page's edge.
    """
    height = walk[0].height
    fronts = accumulate((direction * box.middle + box.height / 2 for box in walk), max)
    gaps = [
        direction * box.middle - box.height / 2 - front for box, front in zip(walk[1:], fronts, strict=False)
    ]
    if not closed:
        gaps.append(MARGIN_GAP * height)
    last = len(gaps) - 1
    # One column may go on alone, even past a picture.
    sure = max((at for at in range(last + 1) if walk[at] in prose.wrapped), default=0)
    rest = range(sure + 1, last + 1)
    cells = [at for at in rest if walk[at] in across and across[walk[at]].vote < 0]
    if len(cells) >= max(3, 0.7 * sum(not walk[at].level_with(walk[at - 1]) for at in rest)):
        last = cells[0] - 1
    candidates = range(sure, last + 1)
    clear = next((at for at in candidates if gaps[at] > 2 * MARGIN_GAP * height), None)
    return max(candidates, key=gaps.__getitem__) if clear is None else clear
