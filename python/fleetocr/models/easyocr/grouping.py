"""Joining CRAFT's words into lines by EasyOCR's rules. The options keep EasyOCR's names."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from fleetocr.core.geometry import Box, union

Corners = list[list[float]]


def box_of(corners: Corners) -> Box[int]:
    left, top, right, bottom = map(int, Box.around(corners))
    return Box(left, top, right, bottom)


@dataclass(frozen=True, slots=True)
class Grouping:
    slope_ths: float = 0.1
    ycenter_ths: float = 0.5
    height_ths: float = 0.5
    width_ths: float = 0.5
    add_margin: float = 0.1

    def lines(self, words: Iterable[Corners]) -> tuple[list[Box[int]], list[Corners]]:
        """The level words, joined and in rows from the top; and the tilted ones, each alone."""
        level, tilted = [], []
        for word in words:
            if self.is_level(word):
                level.append(box_of(word))
            else:
                tilted.append(self._pad_tilted(word))
        lines = [line for row in self.rows(level) for line in _chains(row, self._continues)]
        return [self._pad(union(line)) for line in lines], tilted

    def is_level(self, word: Corners) -> bool:
        a, b, c, d = word
        return max(_slope(b, a), _slope(c, d)) < self.slope_ths

    def rows(self, boxes: Iterable[Box[int]]) -> list[list[Box[int]]]:
        def shares_row(_last: Box[int], box: Box[int], height: float, middle: float) -> bool:
            return abs(box.middle - middle) < self.ycenter_ths * height

        rows = _chains(sorted(boxes, key=lambda box: box.middle), shares_row)
        return [sorted(row, key=lambda box: box.left) for row in rows]

    def _continues(self, last: Box[int], box: Box[int], height: float, _middle: float) -> bool:
        alike = abs(box.height - height) < self.height_ths * height
        return alike and box.left - last.right < self.width_ths * box.height

    def _pad(self, box: Box[int]) -> Box[int]:
        return box.grown(int(self.add_margin * min(box.width, box.height)))

    def _pad_tilted(self, word: Corners) -> Corners:
        a, b, c, d = word
        margin = int(1.44 * self.add_margin * min(math.dist(a, b), math.dist(a, d)))
        angles = [math.atan(_slope(a, c)), math.atan(_slope(b, d))] * 2
        outward = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        return [
            [x + right * margin * math.cos(angle), y + down * margin * math.sin(angle)]
            for (x, y), (right, down), angle in zip(word, outward, angles, strict=True)
        ]


def _slope(end: Sequence[float], start: Sequence[float]) -> float:
    return abs(end[1] - start[1]) / max(10, end[0] - start[0])


def _chains(
    boxes: Iterable[Box[int]], joins: Callable[[Box[int], Box[int], float, float], bool]
) -> list[list[Box[int]]]:
    """Cut a sequence wherever `joins(last box, next box, mean height, mean middle)` fails for the chain."""
    chains: list[list[Box[int]]] = []
    heights = middles = 0.0
    for box in boxes:
        chain = chains[-1] if chains else []
        if not (chain and joins(chain[-1], box, heights / len(chain), middles / len(chain))):
            chains.append([])
            heights = middles = 0
        chains[-1].append(box)
        heights += box.height
        middles += box.middle
    return chains
