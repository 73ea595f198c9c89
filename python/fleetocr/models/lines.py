"""Sharing a page's lines among threads."""

import math
from collections.abc import Callable
from typing import TypeVar

from fleetocr.arrays import Floats, Quads
from fleetocr.threads import Workers

Result = TypeVar("Result")


def aspect(quad: Floats) -> float:
    """Length over height, each taken as at least a pixel."""
    a, b, c, d = quad.tolist()
    return max(math.dist(a, b), math.dist(d, c), 1) / max(math.dist(a, d), math.dist(b, c), 1)


def read_widest_first(workers: Workers, quads: Quads, read: Callable[[Floats], Result]) -> list[Result]:
    """Starting with the slowest lines lets the threads finish together. Results are in the quads' order."""
    order = sorted(range(len(quads)), key=lambda index: -aspect(quads[index]))
    results = dict(zip(order, workers.map(read, [quads[index] for index in order]), strict=True))
    return [results[index] for index in range(len(quads))]
