"""Ink that looks like text, but was too small or too large for the looks so far."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask, Quads
from fleetocr.core.geometry import Box, union
from fleetocr.detection.ink import Ink, outline
from fleetocr.detection.looks import Look, Sight
from fleetocr.detection.overlap import covering, sides

# In pixels of the picture. Smaller glyphs cannot be read at any zoom.
SMALLEST_TEXT = 4.5
# A box over this many times as thick as its glyphs may be a paragraph that passed for one line from afar.
PARAGRAPH = 4
# Sizes or contrasts within this ratio are of one kind of text.
ALIKE = 1.6
# In sizes: the paper around a clue, and the gap across which another of its kind joins it.
SURROUND, NEAR = 2.5, 6
# The look at some clues may be this many times their own area.
MOST_SPREAD = 5


class Clue(NamedTuple):
    glyphs: NDArray[np.intp]
    box: Box[int]
    size: float
    contrast: float
    # Otherwise it is a glyph or two, worth a look only beside text of its kind.
    is_word: bool

    def is_like(self, other: "Clue") -> bool:
        ratios = self.size / other.size, self.contrast / other.contrast
        return all(1 / ALIKE < ratio < ALIKE for ratio in ratios)


def out_of_sight(ink: Ink, looks: Sequence[Look], sight: Sight) -> Mask:
    """The glyphs whose group no look saw at a size that the detector can find."""
    sizes = ink.group_totals(ink.sizes * ink.weights) / ink.group_totals(ink.weights)
    unseen: Mask = (sizes >= SMALLEST_TEXT) & ~ink.is_rule
    x, y = ink.centres.T
    for (left, top, right, bottom), zoom in looks:
        # No closer look is worth taking for a slight gain.
        large_enough = (sizes * zoom >= sight.least_glyph) | (1.3 * zoom > sight.most_zoom)
        inside = (left <= x) & (x < right) & (top <= y) & (y < bottom)
        unseen &= ~(inside & large_enough & (sizes * zoom <= sight.largest_glyph))
    return unseen


def unexplained(ink: Ink, glyphs: NDArray[np.intp], quads: Quads, thin: Mask) -> NDArray[np.intp]:
    """Those that no box accounts for. One that was barely seen accounts for nothing."""
    glyph, quad = covering(quads, ink.centres[glyphs])
    short, long = sides(quads)
    relative = short[quad] / ink.sizes[glyphs[glyph]]
    # Dots, commas and the strokes of Chinese characters are small too, but they do not fill a box with words.
    small_words = (relative > PARAGRAPH) * (ink.lengths * ink.in_words)[glyphs[glyph]]
    blurred = np.bincount(quad, small_words, len(quads)) > long
    return np.delete(glyphs, glyph[(relative > 0.7) & ~(thin | blurred)[quad]])


def gather(ink: Ink, glyphs: NDArray[np.intp], most: int) -> list[Clue]:
    """A clue for each group, the likeliest first."""
    glyphs = glyphs[np.argsort(ink.groups[glyphs], kind="stable")]
    starts = np.flatnonzero(np.diff(ink.groups[glyphs], prepend=-1))
    ends = np.append(starts[1:], len(glyphs))
    worded = ink.in_words[glyphs[starts]]
    strengths = np.add.reduceat((ink.letters * ink.contrasts**2)[glyphs], starts) if len(starts) else starts
    clues = []
    for at in np.lexsort([-strengths, ~worded])[:most].tolist():
        group = glyphs[starts[at] : ends[at]]
        contrast = float(ink.contrasts[group].mean())
        clues.append(Clue(group, outline(ink.boxes[group]), ink.size_of(group), contrast, bool(worded[at])))
    return clues


def with_neighbours(seed: Clue, others: Sequence[Clue]) -> tuple[Box[int], list[Clue]]:
    """The area of a clue and of those of its kind that adjoin it, and the clues that are left."""
    area, filled, left = seed.box, seed.box.area, list(others)
    while True:
        reach, far = area.grown(round(NEAR * seed.size)), []
        for clue in left:
            shared, grown = clue.box.within(reach), union([area, clue.box])
            near = shared.width > 0 and shared.height > 0 and clue.is_like(seed)
            if near and grown.area <= max(area.area, MOST_SPREAD * (filled + clue.box.area)):
                area, filled = grown, filled + clue.box.area
            else:
                far.append(clue)
        if len(far) == len(left):
            return area, left
        left = far
