"""Telling running text, which is read downwards, from cells and fields, which are read across."""

import re
from typing import NamedTuple

from fleetocr.core.scripts import is_cjk
from fleetocr.layout.channels import Gap
from fleetocr.layout.lines import LevelLine, Strip, stacked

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
    def __init__(self, lines: list[LevelLine], neighbours: list[tuple[LevelLine, LevelLine]]) -> None:
        """`neighbours` are the lines that stand side by side."""
        strips = {line for line in lines if isinstance(line, Strip)}
        self._cells = {left for left, right in neighbours if is_number(right.text)} - strips
        self._wordy = set(filter(_is_wordy, lines)) - self._cells
        # Lines that carry on from the one above.
        self.wrapped = {pair[1] for pair in stacked(lines) if self._carries_on(*pair)} - self._cells
        self.wrapped |= strips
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
        if is_mid_sentence := lower.text[:1].islower():
            if len(upper.text) < 14 or " " not in upper.text:
                return False
        elif upper not in self._wordy or lower not in self._wordy:
            return False
        above, below = upper.box, lower.box
        least, height = sorted((above.height, below.height))
        return (
            least >= 0.6 * height
            and below.middle - above.middle <= 2.2 * height
            and abs(below.left - above.left) <= 3 * height
            and above.width >= 0.6 * below.width
            # Capitals and scripts without case give no hint, but long lines that end together do.
            and (is_mid_sentence or abs(above.right - below.right) < 0.7 * height)
        )


def is_number(text: str) -> bool:
    return len(text) < 20 and NUMBER.fullmatch(text) is not None


def _is_wordy(line: LevelLine) -> bool:
    text = line.text
    if not text:
        return line.box.width > 9 * line.box.height
    if not ((len(text) >= 18 and text.count(" ") >= 3) or (len(text) >= 8 and is_cjk(text))):
        return False
    return not FIELD_LABEL.match(text) and len(DIGIT.findall(text)) <= len(text) / 3
