"""The rows and paragraphs of a block."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from fleetocr.layout.lines import LevelLine, by_middle, side_by_side

Row = list[LevelLine]

_height = attrgetter("box.height")


def paragraphs(block: list[LevelLine]) -> Iterator[list[list[int]]]:
    """Each is a list of rows, and each row holds the indices of its lines."""
    rows = _rows(block) if len(block) > 1 else [block]
    indices = [[line.index for line in row] for row in rows]
    middles = list(map(_middle, rows))
    heights = [max(map(_height, row)) for row in rows]
    pitches = [lower - upper for upper, lower in pairwise(middles)]
    start = 0
    for at, pitch in enumerate(pitches):
        height = (heights[at] + heights[at + 1]) / 2
        closest = sorted(pitches[max(0, at - 2) : at + 3])[:2]
        usual = max(sum(closest) / len(closest), 0.8 * height)
        if pitch > min(1.35 * usual, 2.4 * height) or _is_indented(rows, at + 1, height):
            yield indices[start : at + 1]
            start = at + 1
    yield indices[start:]


def _rows(block: list[LevelLine]) -> list[Row]:
    """Chain each line to its nearest neighbour, so that a row can follow curled paper."""
    following: dict[LevelLine, LevelLine] = {}
    for left, right in side_by_side(block):
        rival = following.get(left)
        if rival is None or abs(right.box.middle - left.box.middle) < abs(rival.box.middle - left.box.middle):
            following[left] = right
    followers = set(following.values())
    rows = [[line] for line in block if line not in followers]
    for row in rows:
        while row[-1] in following:
            row.append(following[row[-1]])
    return sorted(rows, key=_middle)


def _middle(row: Row) -> float:
    return sum(map(by_middle, row)) / len(row)


def _is_indented(rows: list[Row], at: int, height: float) -> bool:
    """Whether a row is set in from those around it and runs to the edge, as a paragraph's first does."""
    near = rows[at - 1 : at + 2]
    if list(map(len, near)) != [1, 1, 1]:
        return False
    [before], [line], [after] = near
    return (
        0.5 * height < line.box.left - after.box.left < 6 * height
        and abs(before.box.left - after.box.left) < 0.4 * height
        and line.box.right > max(before.box.right, after.box.right) - 5 * height
        # The second line of a list's item is set in too, but it follows a full line.
        and (before.box.right < line.box.right - height or not line.text[:1].islower())
    )
