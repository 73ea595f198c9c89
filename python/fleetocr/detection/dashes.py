"""The dashes of a table's walls pass for I and 1, and its corners for T, L and +."""

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.covering import covering
from fleetocr.detection.ink import quantile
from fleetocr.layout.levelling import usual_height
from fleetocr.layout.tracing import find_rules

# In line heights: how far from a dashed rule's middle the paper is clear, even of its blur.
FLANK = 0.14
# In heights. A shorter box may be on a dash, and a page with none is spared the search for rules.
SHORTEST_WORD = 2
# A rule is compared with this many words, the nearest in its rows.
NEIGHBOURS = 8
# In their rows: from one dash to the next.
LONGEST_STEP = 0.85
# Of a rule's length. A column of colons has less ink, and so has a dotted rule, which no box is drawn on.
LEAST_INK = 0.45
# This share of the dashes differ from the usual length by at most this share of it. Crossings alter the rest.
MOST, ALIKE = 0.6, 0.25


def without_dashed_rules(pixels: Pixels, quads: Quads, known: Quads | None = None) -> Pixels | None:
    """A copy with them painted out, if a quad lies on an upright one. Level dashes alone may be typed.

    `known` are the picture's other lines, which are not in doubt.
    """
    every = quads if known is None else np.concatenate([quads, known])
    lengths, heights = geometry.sizes(every)
    is_word = lengths > SHORTEST_WORD * heights
    if is_word[: len(quads)].all():
        return None
    # Boxes on the dashes may outnumber the lines, but are smaller.
    lines = every[heights >= quantile(heights, lengths * heights, 0.5)]
    if not len(rules := find_rules(pixels, lines, solid=False)):
        return None
    is_upright = rules[:, 3] - rules[:, 1] > rules[:, 2] - rules[:, 0]
    words, flank = every[is_word], max(2, round(FLANK * usual_height(lines)))
    walls = [rule for rule in rules[is_upright] if is_wall(pixels, rule, flank, words)]
    if not any(len(covering(quads, _points_of(wall, 0))[0]) for wall in walls):
        return None
    clean = pixels.copy()
    for wall in walls:
        _paint_out(clean, wall, flank)
    for rule in rules[~is_upright]:
        _paint_out(clean.swapaxes(0, 1), rule[[1, 0, 3, 2]], flank)
    return clean


def is_wall(pixels: Pixels, rule: Floats, flank: int, words: Quads) -> bool:
    """A column of characters may be thin and even too. Ones are too sparse, and an i has two unlike marks."""
    top, bottom = rule[1::2].tolist()
    ink = np.ptp(pixels[_strip(pixels, rule, flank, 0)], axis=1).max(axis=1)
    is_mark = ink >= np.median(ink[ink >= ink.mean()]) / 2
    starts, ends = np.flatnonzero(np.diff(is_mark, prepend=False, append=False)).reshape(-1, 2).T
    lengths = np.sort(ends - starts)
    usual = lengths[len(lengths) // 2]
    return bool(
        np.mean(np.abs(lengths - usual) <= max(1, ALIKE * usual)) > MOST
        and is_mark.mean() > LEAST_INK
        and (bottom - top) / len(starts) < LONGEST_STEP * _row_beside(rule, words)
    )


def _row_beside(rule: Floats, words: Quads) -> float:
    """The height of the nearest words, or the step between their rows if that is less. With none it is 0."""
    middles = words[..., 1].mean(axis=1)
    beside = np.flatnonzero((rule[1] < middles) & (middles < rule[3]))
    if not len(beside):
        return 0
    nearest = beside[np.abs(words[beside, :, 0] - rule[::2].mean()).min(axis=1).argsort()[:NEIGHBOURS]]
    height, steps = usual_height(words[nearest]), np.diff(np.sort(middles[nearest]))
    return float(steps[steps > height / 2].min(initial=height))


def _points_of(rule: Floats, beyond: int) -> Floats:
    """One in each row of pixels that a rule crosses on its way down, and in so many more at each end."""
    rows = np.arange(int(rule[1]) - beyond, int(rule[3]) + beyond + 1, dtype=np.float32)
    return np.column_stack([np.interp(rows, rule[1::2], rule[::2]), rows]).astype(np.float32)


def _strip(pixels: Pixels, rule: Floats, flank: int, beyond: int) -> tuple[NDArray[np.intp], ...]:
    """The rows and columns from one flank of an upright rule to the other."""
    x, y = _points_of(rule, beyond).astype(np.intp).T[..., None]
    return y.clip(0, pixels.shape[0] - 1), (x + np.arange(-flank, flank + 1)).clip(0, pixels.shape[1] - 1)


def _paint_out(pixels: Pixels, rule: Floats, flank: int) -> None:
    """With what lies on either side, so that shading and strokes that cross it carry on."""
    strip = _strip(pixels, rule, flank, beyond=flank)
    pixels[strip] = pixels[strip][:, [0] * flank + [-1] * (flank + 1)]
