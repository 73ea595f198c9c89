"""Telling running text, which is read downwards, from cells and fields, which are read across."""

import re
from dataclasses import dataclass

from fleetocr.core.scripts import is_cjk
from fleetocr.layout.boxes import Box, side_by_side, stacked

NUMBER = re.compile(r"\W*(?:[A-Z]{1,3} ?)?[\d\W]*\d[\d\W]*[A-Za-z]{0,3}\W*")
DIGIT = re.compile(r"\d")
FIELD_LABEL = re.compile(r"[^:：]{1,25}[:：]")


@dataclass(frozen=True, slots=True)
class Pair:
    """Two boxes side by side. A positive vote says that the gap between them parts two columns."""

    left: Box
    right: Box
    vote: float


class Prose:
    def __init__(self, boxes: list[Box]) -> None:
        neighbours = list(side_by_side(boxes))
        self._cells = {left for left, right in neighbours if _is_number(right.text)}
        self._wordy = set(filter(_is_wordy, boxes)) - self._cells
        # Lines that carry on from the one above.
        self.wrapped = {
            lower for upper, lower in stacked(boxes) if self._carries_on(upper, lower)
        } - self._cells
        self.pairs = [Pair(left, right, self._vote(left, right)) for left, right in neighbours]
        running = self._wordy | self.wrapped
        self._beside_cells = {
            box
            for pair in neighbours
            if not running.issuperset(pair) and Box.level_with(*pair)
            for box in pair
        }

    def is_table(self, pairs: list[Pair]) -> bool:
        """Long cells look like running text, but each of them is level with a short one."""
        in_rows = sum(
            pair.left.level_with(pair.right) and not self._beside_cells.isdisjoint((pair.left, pair.right))
            for pair in pairs
        )
        return in_rows > 0.85 * len(pairs)

    def _vote(self, left: Box, right: Box) -> float:
        if left in self._cells:
            return -1
        if left in self.wrapped or right in self.wrapped or (left in self._wordy and right in self._wordy):
            return 1
        return -1 if left.level_with(right) else 0

    def _carries_on(self, upper: Box, lower: Box) -> bool:
        height = max(upper.height, lower.height)
        if (
            lower.middle - upper.middle > 2.2 * height
            or min(upper.height, lower.height) < 0.6 * height
            or abs(lower.left - upper.left) > 3 * height
            or upper.right - upper.left < 0.6 * (lower.right - lower.left)
        ):
            return False
        if lower.text[:1].islower():
            return len(upper.text) >= 14 and " " in upper.text
        # Capitals and scripts without case give no hint, but long lines that end together do.
        return abs(upper.right - lower.right) < 0.7 * height and upper in self._wordy and lower in self._wordy


def _is_number(text: str) -> bool:
    return len(text) < 20 and NUMBER.fullmatch(text) is not None


def _is_wordy(box: Box) -> bool:
    text = box.text
    if not text:
        return box.right - box.left > 9 * box.height
    if not ((len(text) >= 18 and text.count(" ") >= 3) or (len(text) >= 8 and is_cjk(text))):
        return False
    return not FIELD_LABEL.match(text) and len(DIGIT.findall(text)) <= len(text) / 3
