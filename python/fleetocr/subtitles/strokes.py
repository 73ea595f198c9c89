"""A line's strokes, by which other frames tell whether they show it, far sooner than a read would."""

from collections.abc import Sequence

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Pixels, Reals
from fleetocr.core.geometry import Box, bounds

# An edge is measured over this share of the line's height. So many are kept for each height of its length.
SPAN, EDGES_EACH = 0.05, 150
# As shares of the line's contrast: the least step of an edge, and how far its ink may stray from its level.
STRONG, TOLERANCE = 0.5, 0.35
# In levels. Type with no outline may have little more contrast than this, when something bright passes.
FAINTEST = 12
# Subtitles are mostly light, so dark ink must stand this many times as far from the backdrop.
DARKER = 1.5
# A frame shows the line if it has this share of the edges.
SHOWN = 0.55
# A line with less than this share of its edges standing still is part of the moving picture.
STILL = 0.3
# A character has changed if half a height of the line loses this share of its edges, and so many, at once.
REWRITTEN, FEWEST = 0.25, 8


class Strokes:
    """Pairs of pixels across the line's edges: one of ink, at a fixed level, and one that may be backdrop."""

    def __init__(self, pixels: Pixels, line: Box[float]) -> None:
        box, levels = line.outwards().within(bounds(pixels)), pixels.ravel()
        dark, bright, contrast = _edges(pixels, box)
        self._ink, self._other, self._sign, self._tolerance = bright, dark, 1, TOLERANCE * contrast
        self._levels = levels[bright].astype(np.int16)
        self._quarters, self._shade = np.zeros(0, np.intp), 0
        if not len(bright):
            return
        low, high = _quantile(levels[dark], 0.3), _quantile(levels[bright], 0.7)
        backdrop = _quantile(box.of(pixels)[[0, -1]], 0.5)
        if is_dark := backdrop - low > DARKER * (high - backdrop):
            self._ink, self._other, self._sign, self._levels = dark, bright, -1, levels[dark].astype(np.int16)
        self._quarters = (self._ink % pixels.shape[1] - box.left) * 4 // box.height
        # The backdrop has edges too, but seldom in the ink's own shade.
        self._shade = low if is_dark else high
        own = np.flatnonzero(np.abs(self._levels - self._shade) < self._tolerance / 2)
        self._keep(own[:: max(1, round(len(own) * box.height / (EDGES_EACH * box.width)))])

    def ink_in(self, pixels: Pixels) -> Mask:
        """The pixels that have the ink's shade."""
        return np.abs(pixels.astype(np.int16) - self._shade) < self._tolerance * 2 / 3

    def keep_still(self, *runs: Sequence[Pixels]) -> bool:
        """Keep the edges that last through one of these runs of frames. False if the line itself moves."""
        still = np.logical_or.reduce([self.found_in(run).all(axis=0) for run in runs])
        self._keep(np.flatnonzero(still))
        return bool(still.sum() > STILL * len(still))

    def found_in(self, frames: Sequence[Pixels]) -> Mask:
        """For each frame, which of the edges it has."""
        ink, other = (
            np.array([frame.take(places) for frame in frames], np.int16)
            for places in (self._ink, self._other)
        )
        found: Mask = (np.abs(ink - self._levels) < self._tolerance) & (self._sign * (ink - other) > FAINTEST)
        return found

    def rewritten_at(self, found: Mask) -> int | None:
        """The frame in which part of the line changes for good. A backdrop's edges only drift away."""
        if len(found) < 2 or not found.size:
            return None
        before = np.logical_and.accumulate(found)[:-1]
        after = np.logical_or.accumulate(found[::-1])[-2::-1]
        held, lost = self._by_halves(before), self._by_halves(before & ~after)
        shares = np.where(lost >= FEWEST, lost / np.maximum(held, 1), 0).max(axis=1)
        return 1 + int(shares.argmax()) if shares.max() >= REWRITTEN else None

    def _by_halves(self, edges: Mask) -> Reals:
        counts = np.array([np.bincount(self._quarters, row, self._quarters.max() + 2) for row in edges])
        halves: Reals = counts[:, 1:] + counts[:, :-1]
        return halves

    def _keep(self, chosen: Indices) -> None:
        self._ink, self._other = self._ink[chosen], self._other[chosen]
        self._levels, self._quarters = self._levels[chosen], self._quarters[chosen]


def lasts(found: Mask) -> int:
    """How many frames in a row show the line, from the first, which is known to."""
    gone = np.flatnonzero(found[1:].sum(axis=1) <= SHOWN * found.shape[1])
    return 1 + int(gone[0]) if len(gone) else len(found)


def _edges(pixels: Pixels, box: Box[int]) -> tuple[Indices, Indices, int]:
    """The flat places of the darker and the brighter side of each, and the contrast of the strongest."""
    patch, span = box.of(pixels).astype(np.int16), max(2, round(SPAN * box.height))
    ways = {span: patch[:, span:] - patch[:, :-span], span * pixels.shape[1]: patch[span:] - patch[:-span]}
    contrast = _quantile(np.abs(ways[span]).astype(np.uint8), 0.98)
    dark, bright = [], []
    for offset, steps in ways.items():
        ys, xs = np.nonzero(np.abs(steps) > max(STRONG * contrast, FAINTEST))
        first, rises = (ys + box.top) * pixels.shape[1] + xs + box.left, steps[ys, xs] > 0
        dark.append(first + offset * ~rises)
        bright.append(first + offset * rises)
    return np.concatenate(dark), np.concatenate(bright), contrast


def _quantile(levels: Pixels, share: float) -> int:
    return int(np.searchsorted(np.bincount(levels.ravel()).cumsum(), share * levels.size))
