"""Joining the strokes that make one level rule: its two sides, and the pieces that it was drawn in."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

# In line heights: strokes this close are one rule, side by side or end to end.
THICKEST, WIDEST_BREAK = 0.25, 0.35
# In line heights. A shorter one is a corner or a tick.
SHORTEST = 0.6


class Rule(NamedTuple):
    """One that runs across is `at` a height, and one that runs down is `at` a distance from the left."""

    at: float
    start: float
    end: float


def joined(strokes: Iterable[Sequence[float]], unit: float) -> Iterator[Rule]:
    """Each stroke is given as a `Rule` is."""
    bundles: list[list[Sequence[float]]] = []
    for stroke in sorted(strokes, key=itemgetter(0)):
        if not bundles or stroke[0] - bundles[-1][0][0] > THICKEST * unit:
            bundles.append([])
        bundles[-1].append(stroke)
    for bundle in bundles:
        # Each holds the sum of places weighted by length, the sum of lengths, and the two ends.
        runs: list[list[float]] = []
        for at, start, end in sorted(bundle, key=itemgetter(1)):
            if not runs or start > runs[-1][3] + WIDEST_BREAK * unit:
                runs.append([0, 0, start, end])
            run = runs[-1]
            run[0], run[1], run[3] = run[0] + at * (end - start), run[1] + end - start, max(run[3], end)
        yield from (Rule(a / b, start, end) for a, b, start, end in runs if end - start > SHORTEST * unit)
