"""Where a picture has ink and how large its text looks, known before any network runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask, Pixels
from fleetocr.core.geometry import Box, around_mask, bounds

CELL = _native.CELL_SIDE
# A step in brightness no larger than this is taken for blank paper.
BLANK = 8
# In pixels. A thinner glyph is a dot, a dash or one stroke, and a smaller one cannot be read at any zoom.
THINNEST_LETTER = 4
# In thicknesses.
LONGEST_WORD = 16
# By its length in thicknesses, a glyph's size in thicknesses. A letter stands on end, and a word lies flat.
SIZE_BY_SHAPE = (1, 1.6, 2.2, 3.5), (1, 1.45, 1.4, 1)
# A group with fewer letters may be chance.
LEAST_LETTERS = 4
# Text is sized by this quantile of its ink, as being seen too small harms it more than too large.
SMALLER_LETTERS = 1 / 3


class Ink:
    """Glyphs, which are connected outlines, and groups of like glyphs that stand close together.

    A glyph's size is about the height of its small letters, whichever way it is turned.
    """

    def __init__(self, pixels: Pixels, threads: int) -> None:
        self.whole = bounds(pixels)
        self._cells, glyphs = _native.survey_ink(pixels, threads, blurred=True)
        self.boxes: Floats = glyphs[:, :4]
        self.thicknesses, self.lengths, self.angles, self.contrasts = glyphs[:, 4:8].T
        # Tables, underlined words and huge letters. What hangs on their level edges is listed as well.
        self.ruled: Mask = glyphs[:, 8] > 0
        self.groups = glyphs[:, 9].astype(np.intp)
        self.centres: Floats = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        self.sizes: Floats = np.maximum(
            self.thicknesses * np.interp(self.lengths / self.thicknesses, *SIZE_BY_SHAPE) - 1, 1
        )
        # Faint marks are likelier to be grain or a pattern than strong ones.
        self.weights: Floats = self.lengths * self.contrasts
        self.is_rule: Mask = self.lengths > np.maximum(LONGEST_WORD * self.thicknesses, 4 * CELL)
        lettered = (self.thicknesses >= THINNEST_LETTER) & (self.lengths <= LONGEST_WORD * self.thicknesses)
        self.group_sizes: Floats = self.group_totals(self.sizes * self.weights) / self.group_totals(
            self.weights
        )
        # About how many letters each holds.
        self.letters: Floats = lettered * self.lengths / self.thicknesses
        self.in_words: Mask = (self.group_totals(self.letters) >= LEAST_LETTERS) & (self.group_totals() > 1)

    def group_totals(self, amounts: NDArray[Any] | None = None) -> NDArray[Any]:
        """For each glyph, the sum over its group of these amounts, or else the count."""
        return np.bincount(self.groups, amounts)[self.groups]

    def size_of(self, glyphs: NDArray[Any]) -> float:
        return quantile(self.sizes[glyphs], self.weights[glyphs], SMALLER_LETTERS)

    def sizes_of(self, glyphs: NDArray[np.intp], starts: NDArray[np.intp]) -> Floats:
        """`size_of` each run of these glyphs. Within a run they are in order of size."""
        weights = self.weights[glyphs].astype(float)
        totals = np.add.reduceat(weights, starts)
        wanted = totals.cumsum() - (1 - SMALLER_LETTERS) * totals
        sizes: Floats = self.sizes[glyphs[np.searchsorted(weights.cumsum(), wanted)]]
        return sizes

    def contrast_around(self, box: Box[int]) -> float:
        """The usual contrast of the cells that border on a box."""
        left, top, right, bottom = (side // CELL for side in box)
        cells = self._cells[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2]
        ring = np.sort(np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]]))
        return float(ring[len(ring) // 2])

    def extent(self, area: Box[int]) -> Box[int] | None:
        """The least part of an area that holds all its ink."""
        left, top = area.left // CELL, area.top // CELL
        inked = self._cells[top : -(-area.bottom // CELL), left : -(-area.right // CELL)] > BLANK
        if not inked.any():
            return None
        sides = zip(around_mask(inked), (left, top) * 2, strict=True)
        return Box(*(CELL * (side + start) for side, start in sides)).within(area)


def quantile(values: NDArray[Any], weights: NDArray[Any], share: float) -> float:
    order = np.argsort(values)
    reached = np.cumsum(weights[order], dtype=float)
    return float(values[order[np.searchsorted(reached, reached[-1] * share)]])


def outline(boxes: NDArray[Any]) -> Box[int]:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:4].max(axis=0).tolist()).outwards()


def outlines(boxes: NDArray[Any], starts: NDArray[np.intp]) -> Floats:
    """The box around each run of boxes."""
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
