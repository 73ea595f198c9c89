"""Sharing a page's lines among threads."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from fleetocr.arrays import Floats
from fleetocr.threads import Workers

Line = TypeVar("Line")
Result = TypeVar("Result")


def aspect(quad: Floats) -> float:
    """Length over height, each taken as at least a pixel."""
    a, b, c, d = quad.tolist()
    return max(math.dist(a, b), math.dist(d, c), 1) / max(math.dist(a, d), math.dist(b, c), 1)


def widest_first(
    workers: Workers, lines: Sequence[Line], width: Callable[[Line], float], read: Callable[[Line], Result]
) -> list[Result]:
    """Starting with the slowest lines lets the threads finish together. Results are in the lines' order."""
    order = sorted(range(len(lines)), key=lambda index: -width(lines[index]))
    results = dict(zip(order, workers.map(read, [lines[index] for index in order]), strict=True))
    return [results[index] for index in range(len(lines))]
