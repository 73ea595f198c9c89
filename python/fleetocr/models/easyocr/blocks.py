"""Which parts of a page CRAFT must see, and how finely.

CRAFT costs a third of a million multiplications a pixel, too much to spend on a trial pass. So the plan comes
from the sides of strokes: where there are none the page is blank, and their height gives the text's size.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.detection.regions import gaps, outline

# The lengths here are in pixels of CRAFT's input.
STROKE_HEIGHT = 13
MARGIN = 12
STRIDE = 16
# A block costs as much again as this many pixels, mostly for reading the weights.
OVERHEAD = 2000
LARGEST_BLOCK = 2560 * 2560
# Strokes are sized together in cells of this width and height, since one alone may be a serif or a dot.
CELL = (256, 48)
# In pixels of the page: anything smaller is a dash or grain, and a thin stroke that is longer is a rule.
SMALLEST_TEXT = 7
SHORTEST_RULE = 256

# A row for each stroke: left, top, right, bottom, and the size of the text around it, or infinity.
Strokes = NDArray[np.float64]


class Block(NamedTuple):
    ink: Box[int]
    zoom: float
    # Blocks' margins overlap, but these do not. A word belongs to the block whose territory has its centre.
    territory: Box[int]

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the network's input."""
        sides = self.ink.height, self.ink.width
        height, width = (math.ceil((side * self.zoom + 2 * MARGIN) / STRIDE) * STRIDE for side in sides)
        return height, width

    @property
    def area(self) -> int:
        return math.prod(self.shape)

    @property
    def view(self) -> Box[int]:
        """The part of the page that fills the input. It may reach past the page's edge."""
        height, width = (round(side / self.zoom) for side in self.shape)
        left, top = (
            (self.ink.left + self.ink.right - width) // 2,
            (self.ink.top + self.ink.bottom - height) // 2,
        )
        return Box(left, top, left + width, top + height)


def plan_blocks(pixels: Pixels, least_zoom: float, most_zoom: float) -> list[Block]:
    strokes = _strokes(pixels, max(1, int(1 / most_zoom)))
    if not len(strokes):
        return []
    return _plan(strokes, bounds(pixels), least_zoom, most_zoom)


def _strokes(pixels: Pixels, step: int) -> Strokes:
    def find(step: int, contrast: int, least_height: int) -> NDArray[np.int32]:
        found = _native.find_strokes(pixels[::step, ::step], contrast)
        widths, heights = (found[:, 2:] - found[:, :2]).T
        is_rule = heights > np.maximum(10 * widths, max(SHORTEST_RULE, max(pixels.shape) / 4) / step)
        kept: NDArray[np.int32] = found[(heights >= least_height) & ~is_rule] * step
        return kept

    # Faint or blurred strokes run together, so they show where text may be but not how small it is.
    sharp, faint = find(step, 32, 4), find(2 * step, 12, 3)
    sizes = np.concatenate([_text_sizes(sharp // step) * step, np.full(len(faint), np.inf)])
    return np.column_stack([np.vstack([sharp, faint]), sizes])


def _text_sizes(strokes: NDArray[np.int32]) -> NDArray[np.float64]:
    """For each stroke, the height of the taller ones in its cell: above serifs and dots, and below rules."""
    heights = strokes[:, 3] - strokes[:, 1]
    columns, rows = ((strokes[:, :2] + strokes[:, 2:]) // 2 // CELL).astype(np.int64).T
    _, cell, counts = np.unique(rows << 32 | columns, return_inverse=True, return_counts=True)
    sizes = heights[np.lexsort([heights, cell])][counts.cumsum() - 1 - counts // 5]
    return np.where((counts >= 3) & (sizes >= SMALLEST_TEXT), sizes, np.inf)[cell]


def _plan(strokes: Strokes, territory: Box[int], least_zoom: float, most_zoom: float) -> list[Block]:
    """Cut at the widest gaps, plan each part, and join neighbours again where one block is cheaper."""
    parts = _cut(strokes, territory)
    if len(parts) == 1:
        return [_block(strokes, territory, least_zoom, most_zoom)]
    done: list[Block] = []
    last: list[Block] = []
    for part in parts:
        blocks = _plan(*part, least_zoom, most_zoom)
        if last and _is_cheaper(joined := _join(last + blocks), last + blocks):
            last = [joined]
        else:
            done += last
            last = blocks
    done += last
    return [whole] if _is_cheaper(whole := _join(done), done) else done


def _cut(strokes: Strokes, territory: Box[int]) -> list[tuple[Strokes, Box[int]]]:
    heights = strokes[:, 3] - strokes[:, 1]
    candidates = []
    # A stroke reaches sideways far enough to hold its letter and its word together.
    for axis, reach in enumerate([heights, heights / 10]):
        order, ends, starts = gaps(strokes[:, axis] - reach, strokes[:, axis + 2] + reach)
        candidates.append(((starts - ends).max(initial=0), axis, order, starts, ends))
    widest, axis, order, starts, ends = max(candidates, key=lambda candidate: candidate[0])
    (wide,) = np.nonzero(starts - ends > widest / 2)
    first, last = ("left", "right") if axis == 0 else ("top", "bottom")
    edges = [
        getattr(territory, first),
        *((starts + ends)[wide] // 2).astype(int).tolist(),
        getattr(territory, last),
    ]
    return [
        (part, territory._replace(**{first: edges[index], last: edges[index + 1]}))
        for index, part in enumerate(np.split(strokes[order], wide + 1))
    ]


def _block(strokes: Strokes, territory: Box[int], least_zoom: float, most_zoom: float) -> Block:
    ink = outline(strokes)
    sizes = np.sort(strokes[np.isfinite(strokes[:, 4]), 4])
    zoom = max(least_zoom, STROKE_HEIGHT / sizes[len(sizes) // 10]) if len(sizes) else most_zoom
    # A slight reduction would blur small text and save little.
    zoom = most_zoom if zoom > 0.8 * most_zoom else zoom
    return Block(ink, min(zoom, math.sqrt(LARGEST_BLOCK / ink.area)), territory)


def _join(blocks: Iterable[Block]) -> Block:
    inks, zooms, territories = zip(*blocks, strict=True)
    return Block(union(inks), max(zooms), union(territories))


def _is_cheaper(whole: Block, parts: Iterable[Block]) -> bool:
    return whole.area <= min(LARGEST_BLOCK, sum(part.area + OVERHEAD for part in parts) - OVERHEAD)
