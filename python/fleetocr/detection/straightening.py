"""Curved lines are drawn straight below their picture, so that whatever reads a quad can read them."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.core import curves, geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box

# A strip is this many pixels high, to keep all that a recogniser sees, but is enlarged no more than this.
HEIGHT, MOST_ZOOM = 48, 2
# Pixels of paper around a strip.
MARGIN = 12
SHELF = HEIGHT + 2 * MARGIN


class Straightened:
    """`quads` are straight lines on `pixels`. With no curved line, both are just as they were given."""

    def __init__(self, pixels: Pixels, found: Found) -> None:
        self.pixels, self.quads = pixels, found.quads
        self._curved, self._size = found[found.curved], pixels.shape[1::-1]
        if not len(self._curved):
            return
        wide = [curves.lengthwise(quad) for quad in self._curved.quads]
        self._wide = np.stack([quad for quad, _ in wide])
        lengths, heights = geometry.sizes(self._wide)
        sizes = np.ceil(np.stack([lengths, heights]) * np.minimum((HEIGHT - 0.5) / heights, MOST_ZOOM))
        longest = int(sizes[0].max()) + 2 * MARGIN
        # Long strips below a narrow picture would multiply its area, so then x and y change places.
        self._order = -1 if longest > 2 * MOST_ZOOM * pixels.shape[1] else 1
        height, width = pixels.shape[:2][:: self._order]
        self._strips = _shelved(sizes.astype(int).T.tolist(), height + SHELF, max(width, longest))
        more = [(0, self._strips[-1].top + SHELF - height), (0, max(0, longest - width))][:: self._order]
        self.pixels = np.pad(pixels, [*more, (0, 0)], "edge")
        canvas = self.pixels if self._order == 1 else self.pixels.transpose(1, 0, 2)
        self.quads = found.quads.copy()
        for at, (quad, quarters), strip in zip(np.flatnonzero(found.curved), wide, self._strips, strict=True):
            strip.grown(MARGIN).of(canvas)[:] = _drawn(pixels, quad, found.bends[at], strip)
            self.quads[at] = np.roll(strip.corners, quarters, axis=0)[:, :: self._order]

    def restore(self, quads: Quads) -> Found:
        """Where lines on `pixels` lie in the picture. They may have been turned, or cut short."""
        found = Found.of(quads)
        if not len(self._curved):
            return found
        found, strips = Found.of(quads.copy()), np.array(self._strips)
        placed = quads[..., :: self._order]
        for at in np.flatnonzero(placed[..., 1].mean(axis=1) > strips[0, 1]):
            centre = placed[at].mean(axis=0)
            line = np.abs(centre.clip(strips[:, :2], strips[:, 2:]) - centre).sum(axis=1).argmin()
            strip = self._strips[line]
            along = (placed[at, :, 0] - strip.left) / strip.width
            quad, bends = curves.piece(self._wide[line], self._curved.bends[line], along.min(), along.max())
            # A corner of the outline may lie outside the picture, though all the text is inside.
            quad = curves.spine(curves.outline(quad, bends).clip(0, self._size), bends)
            quarters = -int(placed[at].sum(axis=1).argmin()) % 4
            found.quads[at] = np.roll(quad, -quarters, axis=0)
            if geometry.aspect(quad) > 1:
                found.bends[at] = bends if quarters in (0, 3) else -bends[::-1]
        return found


def _shelved(sizes: list[list[int]], top: int, room: int) -> list[Box[int]]:
    strips, left = [], MARGIN
    for width, height in sizes:
        if left + width + MARGIN > room:
            left, top = MARGIN, top + SHELF
        strips.append(Box(left, top, left + width, top + height))
        left += width + 2 * MARGIN
    return strips


def _drawn(pixels: Pixels, quad: Floats, bends: Floats, strip: Box[int]) -> Pixels:
    """A strip with its margin, as one parallelogram from each bend to the next."""
    channels, spare = pixels.shape[2], MARGIN / strip.height
    drawn = np.empty((strip.height + 2 * MARGIN, strip.width + 2 * MARGIN, channels), np.float32)
    columns = np.unique([-MARGIN, *map(math.floor, curves.KNOTS * strip.width), strip.width + MARGIN])
    spans = np.stack([columns[:-1], columns[1:]], axis=1)
    parts = curves.points(quad, bends, spans[:, [0, 1, 1, 0]] / strip.width, [-spare] * 2 + [1 + spare] * 2)
    for part, (start, end) in zip(parts, (spans + MARGIN).tolist(), strict=True):
        _native.warp_normalize(pixels, part, drawn[:, start:end], (1,) * channels, (0.5,) * channels)
    return drawn.clip(0, 255, out=drawn).astype(np.uint8)
