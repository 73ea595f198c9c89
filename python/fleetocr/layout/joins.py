"""Splitting the lines that a detector joined across a narrow gutter."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Pixels, Quads
from fleetocr.layout.boxes import Box, by_middle, level_boxes
from fleetocr.layout.channels import Channel

# Ink is sampled in this many rows, and in this many columns for each line height.
ROWS = 5
COLUMNS = 10

# In line heights.
NARROWEST_COLUMN = 5
NARROWEST_GUTTER = 0.45
NARROWEST_SPACE = 0.2

# A gutter is this much wider than the narrower spaces of the text beside it.
WIDER_THAN_SPACES = 1.5
# The spaces of justified or typed text line up by chance. A gutter's must be this unlikely to, in nats.
LEAST_SURPRISE = 15
MOST_SURPRISE_PER_LINE = 4


class Gap(NamedTuple):
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left


def split_at_gutters(pixels: Pixels, quads: Quads) -> Quads:
    lengths, heights = geometry.sizes(quads)
    long = np.flatnonzero(lengths > 2 * NARROWEST_COLUMN * heights)
    if len(quads) < 4 or len(long) == 0:
        return quads
    spaces = dict(zip(long.tolist(), _spaces(pixels, quads[long]), strict=True))
    boxes = sorted(level_boxes(quads, None, np.flatnonzero(lengths >= heights).tolist()), key=by_middle)
    cuts = _cuts(boxes, spaces)
    if not cuts:
        return quads
    pieces = []
    for index, gaps in cuts.items():
        padding = 0.2 * heights[index]
        starts = [0, *(gap.right - padding for gap in sorted(gaps))]
        ends = [*(gap.left + padding for gap in sorted(gaps)), lengths[index]]
        pieces += [
            geometry.stretch(quads[index], start / lengths[index], end / lengths[index])
            for start, end in zip(starts, ends, strict=True)
        ]
    return np.concatenate([np.delete(quads, list(cuts), axis=0), pieces])


def _spaces(pixels: Pixels, quads: Quads) -> list[list[Gap]]:
    """The blank stretches inside each line, in pixels from its start."""
    lengths, heights = geometry.sizes(quads)
    widths = (COLUMNS * lengths / heights).astype(int)
    bounds = np.concatenate([[0], np.cumsum(widths)])
    strips = np.empty((ROWS, bounds[-1], 1), np.float32)
    # The top and the bottom may hold an underline, or the tails of other lines.
    middles = quads + 0.2 * (quads[:, ::-1] - quads)
    for quad, (start, end) in zip(middles, pairwise(bounds.tolist()), strict=True):
        _native.warp_normalize(pixels, quad, strips[:, start:end], (1, 1, 1), (0, 0, 0), bgr=False)

    # Blank is even from top to bottom and like what follows it, on any colour of paper.
    darkest, lightest = strips[:, :, 0].min(axis=0), strips[:, :, 0].max(axis=0)
    contrast = np.maximum.reduceat(lightest, bounds[:-1]) - np.minimum.reduceat(darkest, bounds[:-1])
    blank = lightest - darkest < np.repeat(contrast / 8, widths)
    blank[bounds[:-1]] = blank[bounds[1:] - 1] = False
    starts, ends = (np.flatnonzero(np.diff(blank)) + 1).reshape(-1, 2).T
    line = np.searchsorted(bounds, starts, side="right") - 1
    kept = ends - starts >= NARROWEST_SPACE * COLUMNS
    runs = (np.stack([starts, ends], axis=1) - bounds[line, None]) * (lengths / widths)[line, None]
    gaps = list(map(Gap._make, runs[kept].tolist()))
    return [gaps[start:end] for start, end in pairwise(np.searchsorted(line[kept], range(len(quads) + 1)))]


def _cuts(boxes: list[Box], spaces: dict[int, list[Gap]]) -> dict[int, set[Gap]]:
    cuts: defaultdict[int, set[Gap]] = defaultdict(set)
    widths = sorted(gap.width / box.height for box in boxes for gap in spaces.get(box.index, ()))
    least = max(NARROWEST_GUTTER, WIDER_THAN_SPACES * widths[len(widths) // 4] if len(widths) > 20 else 0)
    explored: set[tuple[int, Gap]] = set()
    for position, box in enumerate(boxes):
        margin = NARROWEST_COLUMN * box.height
        for gap in spaces.get(box.index, ()):
            if gap.width < least * box.height or (box.index, gap) in explored:
                continue
            if margin < gap.right and gap.left < box.right - box.left - margin:
                crossed, surprise = _follow(boxes, position, gap, spaces, least * box.height)
                explored.update(crossed)
                for index, cut in crossed if surprise >= LEAST_SURPRISE else ():
                    cuts[index].add(cut)
    return cuts


def _origin(box: Box) -> float:
    return box.left - 0.2 * box.height


def _follow(
    boxes: list[Box], position: int, seed: Gap, spaces: dict[int, list[Gap]], least: float
) -> tuple[list[tuple[int, Gap]], float]:
    """The lines whose spaces continue this one up and down, and how unlikely that is to be chance."""
    box = boxes[position]
    height = box.height
    channel = Channel(_origin(box) + seed.left, _origin(box) + seed.right, position, position + 1)
    crossed = [(box, seed)]

    def passes(other: Box) -> bool:
        origin = _origin(other)
        for gap in spaces.get(other.index, ()) if other.height < 1.5 * height else ():
            left, right = max(channel.left, origin + gap.left), min(channel.right, origin + gap.right)
            if right - left >= 0.7 * least:
                channel.left, channel.right = left, right
                crossed.append((other, gap))
                return True
        return False

    channel.follow(boxes, passes)
    surprise = 0.0
    for line, gap in crossed:
        rivals = sum(other.width > 0.7 * gap.width for other in spaces[line.index])
        surprise += min(MOST_SURPRISE_PER_LINE, math.log(2 * (line.right - line.left) / line.height / rivals))
    # Rows that the detector did part show the gutter too, unless theirs is a much wider one.
    beside = [
        line
        for line in boxes[channel.first : channel.end]
        if line.right - line.left > NARROWEST_COLUMN * height
    ]
    starts = sum(abs(line.left - channel.right) < height / 2 for line in beside)
    ends = [channel.right - line.right for line in beside if line.right < channel.right]
    if ends and min(ends) < 1.5 * seed.width:
        surprise += MOST_SURPRISE_PER_LINE * min(starts, sum(end < seed.width + 4 * height for end in ends))
    return [(line.index, gap) for line, gap in crossed], surprise
