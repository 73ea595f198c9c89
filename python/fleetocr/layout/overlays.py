"""A level watermark or stamp: large words that lie over other lines, and so belong to no column."""

from collections.abc import Sequence

from fleetocr.core.geometry import Box
from fleetocr.layout.lines import LevelLine

# It is this many times as tall as the lines under it, of which there are at least so many.
TALLER, LEAST_UNDER = 2.5, 2
# Only the tallest are tried, so that the time stays in step with the page's text.
MOST_OVERLAYS = 8


def lies_over(box: Box[float], others: Sequence[Box[float]]) -> bool:
    """A large title's box may graze its neighbours, but their middles lie outside its core."""
    left, top, right, bottom = box.grown(-box.height / 4)
    return (
        sum(
            top < other.middle < bottom
            and min(right, other.right) - max(left, other.left) > box.height / 2
            and TALLER * other.height < box.height
            for other in others
        )
        >= LEAST_UNDER
    )


def overlays_last(lines: list[LevelLine]) -> list[list[LevelLine]]:
    """The other lines, and then each overlay."""
    by_height = sorted(lines, key=lambda line: line.box.height)
    tall = TALLER * by_height[len(lines) // 2].box.height
    boxes = [line.box for line in lines]
    over = [
        line for line in by_height[-MOST_OVERLAYS:] if line.box.height > tall and lies_over(line.box, boxes)
    ]
    return [[line for line in lines if line not in over], *([line] for line in over)]
