"""Giving a drop capital a box of its own, and keeping it out of those of the lines beside it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats, Mask, Quads
from fleetocr.core.geometry import Box, union
from fleetocr.detection.body import NONE, Body, Changes

# In line heights: a capital that is two lines deep, and one of five with wide leading.
HEIGHTS = 1.3, 8
# Width over height, from a plain I to a W. A thinner glyph is a rule.
SHAPES = 0.1, 1.7
# In line heights: how far from the capital its lines start, how far from its top and its foot their ends lie,
# and the least length of a line of prose.
WIDEST_GAP, SLACK, SHORTEST_PROSE = 1.2, 0.7, 5
# In line heights. The letters of a word stand closer.
LEAST_GAP = 0.12
# In line heights. This far within its top and its foot, it is level with its first line and its last.
INSET = 0.3
# Of the capital's height.
MARGIN = 0.12
# In line heights. A taller box beside a capital has been stretched to hold some of it.
SWOLLEN = 1.5


def free_initials(body: Body, changes: Changes, reads: Callable[[Quads], Mask]) -> None:
    deep = (HEIGHTS[0] * body.height < body.heights) & (body.heights < HEIGHTS[1] * body.height)
    shaped = (SHAPES[0] * body.heights < body.widths) & (body.widths < SHAPES[1] * body.heights)
    glyphs = np.flatnonzero(deep & shaped & body.is_strong)
    if not len(glyphs):
        return
    parts = body.glyphs[glyphs]
    _, top, right, bottom = parts.T
    first, last = (
        body.boxes_at(np.column_stack([right + WIDEST_GAP * body.height, y]))
        for y in (top + INSET * body.height, bottom - INSET * body.height)
    )
    glyphs = glyphs[(first != NONE) & (last != NONE) & (first != last)]
    taken: set[int] = set()
    # The largest goes first, as its counters are glyphs too.
    for glyph in glyphs[np.argsort(-body.heights[glyphs] * body.widths[glyphs])].tolist():
        capital = _whole(Box(*body.glyphs[glyph].tolist()), parts, body.height)
        lines = lines_beside(capital, body)
        if not len(lines) or not taken.isdisjoint(lines.tolist()):
            continue
        taken.update(lines.tolist())
        margin = MARGIN * capital.height
        gap = min(margin, body.height / 8)
        box = Box(capital.left - margin, capital.top - margin, capital.right + gap, capital.bottom + gap)
        if not (_text_wraps_under(capital, body) or reads(body.on_page([box]).quads)[0]):
            continue
        changes.added.append(box)
        changes.dropped.update(
            at for at in body.boxes_in(capital).tolist() if body.boxes[at, 2] < capital.right + body.height
        )
        for line in lines[body.boxes[lines, 0] < capital.right].tolist():
            if box_of_letters := _slimmed(line, lines, capital, body):
                changes.dropped.add(line)
                changes.added.append(box_of_letters)
            else:
                changes.start_at(line, capital.right)


def _whole(part: Box[float], parts: Floats, line_height: float) -> Box[float]:
    """A letter such as W falls apart at its hairlines, into glyphs that overlap and start at one level."""
    level = parts[np.abs(parts[:, 1] - part.top) < INSET * line_height]
    for left, top, right, bottom in level[np.argsort(-level[:, 2])].tolist():
        if left < part.right and part.left < right:
            part = union([part, Box(left, top, right, bottom)])
    return part


def _slimmed(line: int, lines: NDArray[np.int32], capital: Box[float], body: Body) -> Box[float] | None:
    """A box of the usual height for a swollen one, around the letters that no other line holds."""
    _, top, right, bottom = body.boxes[line].tolist()
    if bottom - top < SWOLLEN * body.height:
        return None
    x, y = body.centres.T
    own = (capital.right < x) & (x < right) & (top < y) & (y < bottom) & body.is_strong
    for _, other_top, _, other_bottom in body.boxes[lines[lines != line]].tolist():
        own &= (y < other_top) | (y > other_bottom)
    if not own.any():
        return None
    middle = float(np.median(y[own]))
    return Box(capital.right, middle - body.height / 2, right, middle + body.height / 2)


def lines_beside(capital: Box[float], body: Body) -> NDArray[np.int32]:
    """The two or more lines of prose that start beside a glyph and fill its height, or none."""
    height = body.height
    start = capital.right + WIDEST_GAP * height
    lines = body.boxes_in(Box(start, capital.top, start, capital.bottom))
    left, top, right, bottom = body.boxes[lines].T
    beside = (
        body.is_line[lines] & (capital.top < body.middles[lines]) & (body.middles[lines] < capital.bottom)
    )
    fits = (
        beside.sum() >= 2
        and left[beside].min() > capital.left - height
        and right[beside].max() > start + SHORTEST_PROSE * height
        and abs(top[beside].min() - capital.top) < SLACK * height
        and abs(bottom[beside].max() - capital.bottom) < SLACK * height
        # The letters of two lines may touch and make one tall glyph, but then both lines hold it.
        and (left[beside].max() > capital.left + capital.width / 4 or _has_gap_after(capital, body))
    )
    return lines[np.flatnonzero(beside & fits)]


def _has_gap_after(capital: Box[float], body: Body) -> bool:
    left, _, right, _ = body.glyphs.T
    level = (capital.top < body.centres[:, 1]) & (body.centres[:, 1] < capital.bottom)
    return not (level & (right > capital.right) & (left < capital.right + LEAST_GAP * body.height)).any()


def _text_wraps_under(capital: Box[float], body: Body) -> bool:
    """Otherwise it may be a logo beside an address, and must read as a character."""
    x, y = capital.right + SHORTEST_PROSE * body.height, capital.bottom + body.height
    below = body.boxes_in(Box(x, y, x, y + body.height / 2))
    return bool((np.abs(body.boxes[below, 0] - capital.left) < SLACK * body.height).any())
