"""Quads in the terms of formats that know only upright boxes and quarter turns."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from fleetocr.core.geometry import Box, Point, Quad
from fleetocr.results import Line, Page

# A line's baseline lies about this far from the top of its quad to the bottom.
BASELINE = 0.75


def enclose(points: Iterable[Point], width: int, height: int) -> Box[int]:
    """The box around the points, inside the page and at least one pixel across."""
    left, top, right, bottom = map(round, Box.around(points))
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    return Box(left, top, min(max(right, left + 1), width), min(max(bottom, top + 1), height))


def word_boxes(lines: Iterable[Line], page: Page) -> list[list[Box[int]]]:
    return [[enclose(word.quad, page.width, page.height) for word in line.words] for line in lines]


def direction(quad: Quad) -> tuple[int, float]:
    """The nearest quarter turn of the text, and its tilt from there, both in clockwise degrees."""
    (x0, y0), (x1, y1), _, _ = quad
    angle = math.degrees(math.atan2(y1 - y0, x1 - x0))
    turn = 90 * round(angle / 90)
    return turn % 360, angle - turn


def separate(boxes: Sequence[Box[int]], tolerance: float = 0.2) -> list[Box[int]]:
    """Trim boxes until no two share more than `tolerance` of the larger, as those around tilted lines do."""
    trimmed = np.array(boxes, np.int64).reshape(-1, 2, 2)
    starts, ends = trimmed[:, 0], trimmed[:, 1]
    centres = trimmed.mean(axis=1)
    unchecked = list(range(len(boxes)))
    while unchecked:
        this = unchecked.pop()
        shared = (np.minimum(ends, ends[this]) - np.maximum(starts, starts[this])).clip(0)
        areas = (ends - starts).prod(axis=1)
        share = shared.prod(axis=1) / np.maximum(areas, areas[this])
        share[this] = 0
        if share[other := int(share.argmax())] <= tolerance:
            continue
        # Part them across the axis on which they lie furthest apart for their size.
        sizes = ends[this] - starts[this] + ends[other] - starts[other]
        axis = int(((abs(centres[this] - centres[other]) + 1) / sizes).argmax())
        first, second = sorted((this, other), key=lambda index: centres[index, axis])
        lowest = max(starts[first, axis] + 1, starts[second, axis])
        highest = min(ends[first, axis], ends[second, axis] - 1)
        if lowest <= highest:
            cut = np.clip((centres[first, axis] + centres[second, axis]) // 2, lowest, highest)
            ends[first, axis] = starts[second, axis] = cut
            unchecked += [this, other]
    return [Box(*sides) for sides in trimmed.reshape(-1, 4).tolist()]
