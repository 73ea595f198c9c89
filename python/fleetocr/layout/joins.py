"""Splitting the lines that a detector joined across a narrow gutter."""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import idle_threads
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.protocols import Padding
from fleetocr.layout.channels import Gap, follow
from fleetocr.layout.lines import LevelLine, by_middle, level_lines

# Ink is sampled in this many rows, and in this many columns for each line height.
ROWS, COLUMNS = 5, 10
# In line heights. The top and the bottom of the ink may hold an underline, or the tails of other lines.
TAILS = 0.1
# Blank paper varies by less than this share of its line's contrast.
GRAIN = 1 / 8
# In line heights. A ragged column's lines end within the last of these of its gutter.
NARROWEST_COLUMN, NARROWEST_GUTTER, NARROWEST_SPACE, RAGGED = 5, 0.45, 0.2, 4
# A gutter is this much wider than the lower quartile of the page's spaces, if there are this many to go by.
WIDER_THAN_SPACES, ENOUGH_SPACES = 1.5, 20
# A line this much taller than the columns' is a heading, and a gap this much wider is another gutter.
MUCH_LARGER = 1.5
# A space that has this share of another's width is as good as it.
ABOUT_AS_WIDE = 0.7
# The spaces of justified or typed text line up by chance. A gutter's must be this unlikely to, in nats.
LEAST_SURPRISE, MOST_SURPRISE_PER_LINE = 15, 4


def split_at_gutters(pixels: Pixels, quads: Quads, padding: Padding, places: Quads | None = None) -> Quads:
    """`places` tells where the lines lie on the page, if some of `quads` are straightened copies."""
    places = quads if places is None else places
    lengths, heights = geometry.sizes(places)
    long = np.flatnonzero(lengths > 2 * NARROWEST_COLUMN * heights)
    if len(quads) < LEAST_SURPRISE / MOST_SURPRISE_PER_LINE or len(long) == 0:
        return quads
    spaces = dict(zip(long.tolist(), _spaces(pixels, quads[long], lengths[long], padding), strict=True))
    lines = sorted(level_lines(places, np.flatnonzero(lengths >= heights).tolist(), padding), key=by_middle)
    cuts = _cuts(lines, spaces, padding)
    if not cuts:
        return quads
    pieces = []
    for index, gaps in cuts.items():
        margin = padding.ends * heights[index]
        starts = [0, *(gap.right - margin for gap in sorted(gaps))]
        ends = [*(gap.left + margin for gap in sorted(gaps)), lengths[index]]
        pieces += [
            geometry.stretch(quads[index], start / lengths[index], end / lengths[index])
            for start, end in zip(starts, ends, strict=True)
        ]
    return np.concatenate([np.delete(quads, list(cuts), axis=0), pieces])


def _spaces(pixels: Pixels, quads: Quads, lengths: Floats, padding: Padding) -> list[list[Gap]]:
    """The blank stretches inside each line, from its start, in the units of `lengths`."""
    widths = (COLUMNS * np.divide(*geometry.sizes(quads))).astype(int)
    bounds = np.concatenate([[0], np.cumsum(widths)])
    middles = quads + (padding.edges + TAILS) * (quads[:, ::-1] - quads)
    with idle_threads() as threads:
        strips = _native.sample_lines(pixels, middles, widths.tolist(), ROWS, threads)

    # Blank is even from top to bottom and like what follows it, on any colour of paper.
    darkest, lightest = strips.min(axis=0), strips.max(axis=0)
    contrast = np.maximum.reduceat(lightest, bounds[:-1]) - np.minimum.reduceat(darkest, bounds[:-1])
    blank = lightest - darkest < np.repeat(GRAIN * contrast, widths)
    blank[bounds[:-1]] = blank[bounds[1:] - 1] = False
    starts, ends = (np.flatnonzero(np.diff(blank)) + 1).reshape(-1, 2).T
    line = np.searchsorted(bounds, starts, side="right") - 1
    kept = ends - starts >= NARROWEST_SPACE * COLUMNS
    runs = (np.stack([starts, ends], axis=1) - bounds[line, None]) * (lengths / widths)[line, None]
    gaps = list(map(Gap._make, runs[kept].tolist()))
    return [gaps[start:end] for start, end in pairwise(np.searchsorted(line[kept], range(len(quads) + 1)))]


def _cuts(lines: list[LevelLine], spaces: dict[int, list[Gap]], padding: Padding) -> dict[int, set[Gap]]:
    cuts: defaultdict[int, set[Gap]] = defaultdict(set)
    widths = sorted(gap.width / line.box.height for line in lines for gap in spaces.get(line.index, ()))
    usual = widths[len(widths) // 4] if len(widths) > ENOUGH_SPACES else 0
    least = max(NARROWEST_GUTTER, WIDER_THAN_SPACES * usual)
    explored: set[tuple[LevelLine, Gap]] = set()
    for position, line in enumerate(lines):
        narrowest, margin = least * line.box.height, NARROWEST_COLUMN * line.box.height
        for gap in spaces.get(line.index, ()):
            parts_columns = (
                gap.width >= narrowest and margin < gap.right and gap.left < line.box.width - margin
            )
            if parts_columns and (line, gap) not in explored:
                crossed, surprise = _trace(lines, position, gap, spaces, narrowest, padding)
                explored.update(crossed)
                for other, cut in crossed if surprise >= LEAST_SURPRISE else ():
                    cuts[other.index].add(cut)
    return cuts


def _trace(
    lines: list[LevelLine], at: int, seed: Gap, spaces: dict[int, list[Gap]], least: float, padding: Padding
) -> tuple[list[tuple[LevelLine, Gap]], float]:
    """The lines whose spaces continue this one up and down, and how unlikely that is to be chance."""
    height = lines[at].box.height
    crossed = [(lines[at], seed)]

    def through_a_space(line: LevelLine, gap: Gap) -> Gap | None:
        start = _start_of(line, padding)
        for space in spaces.get(line.index, ()) if line.box.height < MUCH_LARGER * height else ():
            if start + space.right <= gap.left:
                continue
            left, right = max(gap.left, start + space.left), min(gap.right, start + space.right)
            if right - left >= ABOUT_AS_WIDE * least:
                crossed.append((line, space))
                return Gap(left, right)
            if left >= gap.right:
                break
        return None

    start = _start_of(lines[at], padding)
    gap, beside = follow(lines, at, Gap(start + seed.left, start + seed.right), through_a_space)
    parted = _parted_rows([lines[other] for other in beside], gap.right, seed.width, height)
    surprise = sum(_surprise(line, space, spaces[line.index]) for line, space in crossed)
    return crossed, surprise + MOST_SURPRISE_PER_LINE * parted


def _start_of(line: LevelLine, padding: Padding) -> float:
    """Where on the page its spaces are measured from."""
    return line.box.left - padding.ends * line.box.height


def _surprise(line: LevelLine, space: Gap, spaces: list[Gap]) -> float:
    """How unlikely a line is to have so wide a space at a given place, to within half its height."""
    least = ABOUT_AS_WIDE * space.width
    rivals = sum(right - left > least for left, right in spaces)
    return min(MOST_SURPRISE_PER_LINE, math.log(2 * line.box.width / line.box.height / rivals))


def _parted_rows(lines: list[LevelLine], edge: float, width: float, height: float) -> int:
    """Rows that the detector did part show a gutter that ends at `edge` too, unless theirs is much wider."""
    boxes = [line.box for line in lines if line.box.width > NARROWEST_COLUMN * height]
    starts = sum(abs(box.left - edge) < height / 2 for box in boxes)
    gaps = [edge - box.right for box in boxes if box.right < edge]
    ends = sum(gap < width + RAGGED * height for gap in gaps)
    return min(starts, ends) if gaps and min(gaps) < MUCH_LARGER * width else 0
