"""Telling running text, which is read downwards, from cells and fields, which are read across."""

import re
from typing import NamedTuple

from fleetocr.core.scripts import is_cjk
from fleetocr.layout.channels import Gap
from fleetocr.layout.lines import LevelLine, side_by_side, stacked

NUMBER = re.compile(r"\W*(?:[A-Z]{1,3} ?)?[\d\W]*\d[\d\W]*[A-Za-z]{0,3}\W*")
DIGIT = re.compile(r"\d")
FIELD_LABEL = re.compile(r"[^:：]{1,25}[:：]")


class Pair(NamedTuple):
    """Two lines side by side. A positive vote says that the gap between them parts two columns."""

    left: LevelLine
    right: LevelLine
    vote: float

    @property
    def gap(self) -> Gap:
        return Gap(self.left.box.right, self.right.box.left)


class Prose:
    def __init__(self, lines: list[LevelLine]) -> None:
        neighbours = list(side_by_side(lines))
        self._cells = {left for left, right in neighbours if _is_number(right.text)}
        self._wordy = set(filter(_is_wordy, lines)) - self._cells
        # Lines that carry on from the one above.
        self.wrapped = {pair[1] for pair in stacked(lines) if self._carries_on(*pair)} - self._cells
        self.pairs = [Pair(left, right, self._vote(left, right)) for left, right in neighbours]
        running = self._wordy | self.wrapped
        cells = (pair for pair in neighbours if not running.issuperset(pair) and LevelLine.level_with(*pair))
        self._beside_cells = {line for pair in cells for line in pair}

    def is_table(self, pairs: list[Pair]) -> bool:
        """Long cells look like running text, but each of them is level with a short one."""
        in_rows = sum(
            pair.left.level_with(pair.right) and not self._beside_cells.isdisjoint((pair.left, pair.right))
            for pair in pairs
        )
        return in_rows > 0.85 * len(pairs)

    def _vote(self, left: LevelLine, right: LevelLine) -> float:
        if left in self._cells:
            return -1
        if left in self.wrapped or right in self.wrapped or (left in self._wordy and right in self._wordy):
            return 1
        return -1 if left.level_with(right) else 0

    def _carries_on(self, upper: LevelLine, lower: LevelLine) -> bool:
        least, height = sorted((upper.box.height, lower.box.height))
        if (
            least < 0.6 * height
            or lower.box.middle - upper.box.middle > 2.2 * height
            or abs(lower.box.left - upper.box.left) > 3 * height
            or upper.box.width < 0.6 * (lower.box.width)
        ):
            return False
        if lower.text[:1].islower():
            return len(upper.text) >= 14 and " " in upper.text
        # Capitals and scripts without case give no hint, but long lines that end together do.
        return abs(upper.box.right - lower.box.right) < 0.7 * height and {upper, lower} <= self._wordy


def _is_number(text: str) -> bool:
    return len(text) < 20 and NUMBER.fullmatch(text) is not None


def _is_wordy(line: LevelLine) -> bool:
    text = line.text
    if not text:
        return line.box.width > 9 * line.box.height
    if not ((len(text) >= 18 and text.count(" ") >= 3) or (len(text) >= 8 and is_cjk(text))):
        return False
    return not FIELD_LABEL.match(text) and len(DIGIT.findall(text)) <= len(text) / 3
