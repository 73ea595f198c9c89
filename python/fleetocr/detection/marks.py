"""Lone dashes, bullets, brackets and thin figures, which detectors miss.

A mark has the body's contrast, has paper all round, and stands where the found lines leave a place for it.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box
from fleetocr.detection.body import LEVEL, NONE, Body, Changes
from fleetocr.detection.ink import BLANK, outlines

# These are all in line heights. The least and the most of a dash's length, a bullet's and a figure's height.
DASH, BULLET, FIGURE = (0.2, 1.3), (0.22, 0.55), (0.5, 1.25)
# A nearer glyph in the same row is part of the same thing, which may be a leader or a broken rule.
NEAR = 0.7
# How far after a bullet its item starts, and how far up or down a mark's column is looked for.
WIDEST_INDENT, COLUMN_REACH = 3.5, 60
# The paper beside a mark in its box, and the box's least height, which keeps clear of close rows.
MARGIN, LOWEST_BOX = 0.25, 0.85
# Of the body's contrast: the most that paper varies by.
GRAIN = 0.25
# Unless this share of the lone glyphs of one shape stand in places for text, they are a pattern or dirt.
TYPESET = 0.6
MOST_FIGURES = 3
# A lower glyph at the start of a line is no letter.
CUT_MARK = 0.4
# A piece of a table's wall is taller than a figure, and its width over its height is less than a bracket's.
WALL_HEIGHT, WALL_SHAPE = 0.85, 0.16


def find_marks(body: Body, changes: Changes, pixels: Pixels) -> None:
    strays = _strays(body)
    if not strays.any():
        return
    boxes, counts = runs(body.glyphs[strays], body.height)
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T / body.height
    dashes = (counts == 1) & _within(widths, DASH) & (widths > 1.35 * heights) & (heights < 0.25)
    bullets = (counts == 1) & _within(heights, BULLET) & _within(widths / heights, (0.75, 1.35))
    figures = (counts <= MOST_FIGURES) & _within(heights, FIGURE) & (widths < 0.85 * counts * heights)
    shapes: list[tuple[Mask, Callable[[Box[float], Body], bool]]] = [
        (dashes, lambda mark, body: starts_item(mark, body) or fills_cell(mark, body)),
        (bullets & ~figures, starts_item),
        (
            figures,
            lambda mark, body: starts_item(mark, body) or fills_cell(mark, body) or is_own_line(mark, body),
        ),
    ]
    _take_in(boxes[dashes | bullets], body, changes, pixels)
    for shaped, has_place in shapes:
        marks = [Box(*box) for box in boxes[shaped].tolist()]
        marks = [mark for mark in marks if has_paper_round(mark, body, pixels)]
        lone = [mark for mark in marks if is_clear_of_lines(mark, body)]
        placed = [mark for mark in lone if has_place(mark, body)]
        if len(placed) >= TYPESET * len(lone):
            changes.added += [_box_for(mark, body) for mark in placed]
            changes.dropped.update(
                at for mark in placed for at in body.boxes_in(mark).tolist() if not body.is_line[at]
            )


def _strays(body: Body) -> Mask:
    """Glyphs in no box, dashes and bullets that are in boxes of their own, and marks that a box cuts."""
    sizes = np.maximum(body.widths, body.heights)
    alone = np.bincount(body.owners + 1, body.is_strong)[body.owners + 1] == 1
    cut_left = body.glyphs[:, 0] < body.boxes[body.owners, 0]
    cut_right = body.glyphs[:, 2] > body.boxes[body.owners, 2]
    is_low = (body.heights < FIGURE[0] * body.height) & (body.widths >= body.heights)
    misplaced = alone & ~body.in_line & (is_low | cut_left | cut_right)
    misplaced |= body.in_line & cut_left & (body.heights < CUT_MARK * body.height)
    is_wall = (body.heights > WALL_HEIGHT * body.height) & (body.widths < WALL_SHAPE * body.heights)
    strays: Mask = ((body.owners == NONE) | misplaced) & body.is_strong & (sizes < 2 * body.height) & ~is_wall
    return strays


def _within(values: NDArray[np.float32], span: tuple[float, float]) -> Mask:
    return (span[0] <= values) & (values <= span[1])


def runs(glyphs: NDArray[np.float32], height: float) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """The box of each run of near glyphs in a row, and how many stand side by side in it."""
    middles = (glyphs[:, 1] + glyphs[:, 3]) / 2
    order = np.argsort(middles)
    rows = np.cumsum(np.diff(middles[order], prepend=0) > MARGIN * height)
    # The rows are laid end to end.
    spans = glyphs[order, ::2] + rows[:, None] * (float(np.ptp(glyphs[:, ::2])) + height)
    along = np.argsort(spans[:, 0])
    glyphs, spans = glyphs[order[along]], spans[along]
    gaps = np.append(np.inf, spans[1:, 0] - np.maximum.accumulate(spans[:-1, 1]))
    starts = np.flatnonzero(gaps > NEAR * height)
    return outlines(glyphs, starts), np.add.reduceat(gaps >= 0, starts, dtype=np.intp)


def _take_in(marks: NDArray[np.float32], body: Body, changes: Changes, pixels: Pixels) -> None:
    """A line that starts on a mark holds too little of it to be read."""
    left, top, right, bottom = marks.T
    middles = (top + bottom) / 2
    lines = body.boxes_at(np.column_stack([right + body.height / 2, middles]))
    starts = body.boxes[lines, 0]
    level = body.is_line[lines] & (np.abs(body.middles[lines] - middles) < LEVEL * body.height)
    cut = (lines != NONE) & level & (left < starts) & (starts <= right + MARGIN / 2 * body.height)
    for line, mark in zip(lines[cut].tolist(), marks[cut].tolist(), strict=True):
        if has_paper_round(Box(*mark), body, pixels):
            changes.start_at(line, mark[0] - MARGIN * body.height)


def is_clear_of_lines(mark: Box[float], body: Body) -> bool:
    """Or its box would hold a letter of theirs."""
    lefts, rights = body.boxes[body.row_at(mark.middle), ::2].T
    return bool((np.maximum(lefts - mark.right, mark.left - rights) > MARGIN / 2 * body.height).all())


def has_paper_round(mark: Box[float], body: Body, pixels: Pixels) -> bool:
    """A table's wall, a scrap of a rule and a part of a picture have none."""
    x, y = body.to_page(mark.centre, mark.middle)
    across, down = mark.width / 2 + 1, mark.height / 2 + 1
    patch = Box(x - across, y - down, x + across, y + down).outwards().within(body.ink.whole).of(pixels)
    rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
    return bool(np.ptp(rim, axis=0).max() <= max(BLANK, GRAIN * body.contrast))


def starts_item(mark: Box[float], body: Body) -> bool:
    """A line starts just after it, and none ends just before."""
    lefts, rights = body.boxes[body.row_at(mark.middle), ::2].T
    reach = WIDEST_INDENT * body.height
    follows = (mark.left < lefts) & (lefts < mark.right + reach)
    return bool(follows.any() and not ((lefts < mark.left) & (rights > mark.left - body.height)).any())


def fills_cell(mark: Box[float], body: Body) -> bool:
    """It stands in a row of text and in a column of it."""
    return len(body.row_at(mark.middle)) > 0 and len(_column(mark, body)) > 0


def is_own_line(mark: Box[float], body: Body) -> bool:
    """It is alone in its row, and starts where a line above it does, as a closing bracket does."""
    column = _column(mark, body)
    above = column[body.middles[column] < mark.top]
    aligned = np.abs(body.boxes[above, 0] - mark.left) < NEAR * body.height
    return bool(aligned.any() and not len(body.row_at(mark.middle)))


def _column(mark: Box[float], body: Body) -> NDArray[np.int32]:
    reach = COLUMN_REACH * body.height
    return body.boxes_in(Box(mark.left, mark.top - reach, mark.right, mark.bottom + reach))


def _box_for(mark: Box[float], body: Body) -> Box[float]:
    """Nearly as high as a line, since a recogniser tells marks apart by their size and their place in it."""
    across, down = MARGIN * body.height, max(LOWEST_BOX * body.height, mark.height + MARGIN * body.height) / 2
    return Box(mark.left - across, mark.middle - down, mark.right + across, mark.middle + down)
