"""Ink that looks like text, but was too small or too large for the looks so far."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask, Quads
from fleetocr.core.covering import covering
from fleetocr.core.geometry import Box, union
from fleetocr.detection.ink import BLANK, CELL, Ink, outlines
from fleetocr.detection.looks import CLOSER, Look, Sight
from fleetocr.detection.overlap import sides

# In pixels of the picture. Smaller glyphs cannot be read at any zoom.
SMALLEST_TEXT = 5
# A box's thickness in sizes of a glyph. Under the first it is on a part of that glyph. Over the second it may
# be a paragraph that passed for one line from afar, and over the third a frame with a label in it.
GRAZING, PARAGRAPH, LABEL = 0.7, 4, 14
# Sizes or contrasts within this ratio are of one kind of text.
ALIKE = 1.6
# In sizes: the paper around a clue, and the gap across which another of its kind joins it.
SURROUND, NEAR = 3, 6
# The look at some clues may be this many times their own area.
MOST_SPREAD = 5
# In letters.
PASSAGE = 40
# Of the contrast of a clue.
BUSY = 0.2
# A frame holds at least this many boxes that are this many times as long as they are thick.
FRAMED_LINES, FRAMED_LINE = 3, 3
MOST_CLUES = 3000


class Clue(NamedTuple):
    glyphs: NDArray[np.intp]
    box: Box[int]
    size: float
    contrast: float
    # An unseen word or a huge glyph. Anything else is worth a look only once text of its kind is known.
    stands_alone: bool

    def is_like(self, other: Clue) -> bool:
        ratios = self.size / other.size, self.contrast / other.contrast
        return all(1 / ALIKE < ratio < ALIKE for ratio in ratios)


def find_clues(ink: Ink, looks: Sequence[Look], quads: Quads, sight: Sight) -> list[Clue]:
    """The likeliest first."""
    left_over = (ink.group_sizes >= SMALLEST_TEXT) & ~ink.is_rule
    left_over[accounted_for(ink, np.flatnonzero(left_over), quads)] = False
    # A detector may pass over a whole paragraph in a cluttered picture, at whatever scale.
    missed = ink.group_totals(ink.letters * left_over)
    passage = ink.in_words & (missed >= np.maximum(PASSAGE, ink.group_totals(ink.letters) / 3))
    large = ink.group_sizes * max(look.zoom for look in looks) > sight.largest_glyph
    left_over[frames_among(ink, np.flatnonzero(left_over & large & ~ink.in_words), quads)] = False
    unseen = passage | out_of_sight(ink, looks, sight)
    standing = large | (unseen & ink.in_words)
    # With no word among them, no kind of small text can become known.
    left_over &= (large | unseen | ink.in_words) if (left_over & standing & ink.in_words).any() else large
    return gather(ink, np.flatnonzero(left_over), MOST_CLUES, standing)


def frames_among(ink: Ink, glyphs: NDArray[np.intp], quads: Quads) -> NDArray[np.intp]:
    """Those that have lines of text within them, as a table or the edge of the paper has."""
    short, long = sides(quads)
    outlines = ink.boxes[glyphs][:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    frames = covering(outlines, quads[long > FRAMED_LINE * short].mean(axis=1))[1]
    return glyphs[np.bincount(frames, minlength=len(glyphs)) >= FRAMED_LINES]


def out_of_sight(ink: Ink, looks: Sequence[Look], sight: Sight) -> Mask:
    """The glyphs whose group no look saw at a size that the detector can find."""
    sizes, unseen = ink.group_sizes, np.ones(len(ink.sizes), bool)
    left, top, right, bottom = ink.boxes.T
    for area, zoom, _ in looks:
        large_enough = (sizes * zoom >= sight.least_glyph) | (CLOSER * zoom > sight.most_zoom)
        inside = (
            (left >= area.left) & (top >= area.top) & (right <= area.right + 1) & (bottom <= area.bottom + 1)
        )
        unseen &= ~(inside & large_enough & (sizes * zoom <= sight.largest_glyph))
    return unseen


def accounted_for(ink: Ink, glyphs: NDArray[np.intp], quads: Quads) -> NDArray[np.intp]:
    """The glyphs that lie in a box of their own size, or are parts of the letters that fill one."""
    glyph, quad = covering(quads, ink.centres[glyphs])
    glyph, (short, long) = glyphs[glyph], sides(quads)
    relative = short[quad] / ink.sizes[glyph]
    fits = (relative > GRAZING) & (relative <= PARAGRAPH)
    filled = np.bincount(quad, fits * ink.lengths[glyph], len(quads)) > long / 4
    # Dots, commas and the strokes of Chinese characters are small too, but larger than a label in a frame.
    part = filled[quad] & (relative > PARAGRAPH) & (relative <= LABEL)
    accounted: NDArray[np.intp] = glyph[fits | part]
    return accounted


def gather(ink: Ink, glyphs: NDArray[np.intp], most: int, standing: Mask | None = None) -> list[Clue]:
    """A clue for each group, the likeliest first. A lone huge glyph is mostly a frame, and comes last."""
    if not len(glyphs):
        return []
    glyphs = glyphs[np.lexsort((ink.sizes[glyphs], ink.groups[glyphs]))]
    starts = np.flatnonzero(np.diff(ink.groups[glyphs], prepend=-1))
    ends = np.append(starts[1:], len(glyphs))
    worded = ink.in_words[glyphs[starts]]
    alone = np.ones(len(starts), bool) if standing is None else standing[glyphs[starts]]
    contrasts = ink.contrasts[glyphs]
    strengths = np.add.reduceat(ink.letters[glyphs] * contrasts**2, starts)
    order = np.lexsort([-strengths, alone & ~worded, ~(alone & worded)])[:most]
    boxes = outlines(ink.boxes[glyphs], starts)
    fields = (
        starts,
        ends,
        np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).astype(int),
        np.maximum(ink.sizes_of(glyphs, starts), SMALLEST_TEXT),
        np.add.reduceat(contrasts, starts) / (ends - starts),
        alone,
    )
    return [
        Clue(glyphs[start:end], Box(*box), *rest)
        for start, end, box, *rest in zip(*(field[order].tolist() for field in fields), strict=True)
    ]


def is_clutter(ink: Ink, clue: Clue) -> bool:
    """A few letters in a busy part of a picture are mostly its detail, or pieces of larger letters."""
    is_few = ink.letters[clue.glyphs].sum() < PASSAGE / 2
    return bool(is_few and clue.size < CELL * 2 and ink.contrast_around(clue.box) > BUSY * clue.contrast)


def is_set_apart(ink: Ink, clue: Clue) -> bool:
    """A large glyph with paper all round may be a character by itself, such as the number of a chapter."""
    is_lone = not ink.in_words[clue.glyphs[0]]
    return is_lone and clue.size >= CELL * 2 and ink.contrast_around(clue.box) <= BLANK


def with_neighbours(seed: Clue, others: Sequence[Clue]) -> tuple[NDArray[np.intp], list[Clue]]:
    """The glyphs of a clue and of those of its kind that adjoin it, and the clues that are left."""
    glyphs, area, filled, left = [seed.glyphs], seed.box, seed.box.area, list(others)
    while True:
        reach, far = area.grown(round(NEAR * seed.size)), []
        for clue in left:
            near = _overlap(clue.box, reach) and clue.is_like(seed)
            grown = union([area, clue.box]) if near else area
            if near and grown.area <= max(area.area, MOST_SPREAD * (filled + clue.box.area)):
                glyphs.append(clue.glyphs)
                area, filled = grown, filled + clue.box.area
            else:
                far.append(clue)
        if len(far) == len(left):
            return np.concatenate(glyphs), left
        left = far


def _overlap(one: Box[int], other: Box[int]) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.top < other.bottom
        and other.top < one.bottom
    )
