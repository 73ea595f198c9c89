"""QR codes, whose modules pass for characters. A code is known by the three targets in its corners."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.covering import covering
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.detection.ink import Ink
from fleetocr.detection.overlap import sides

# In pixels: the side of the smallest code, and about the most that a code is sampled at.
SMALLEST, SAMPLED = 40, 250
# A code's outline is no longer than this many times its width, and a box on it than this many heights.
SQUARE, LONGEST_BOX = 1.3, 4
# A glyph may be only part of its code, so targets are looked for this many of its widths beyond it.
BEYOND = 0.5
# A coarse code falls apart into many glyphs. One that is a target is sampled less, and searched further.
TARGET_SAMPLED, BEYOND_TARGET = 48, 4
# The share of the middle of a code or a target that is dark.
DARK = 0.3, 0.8
# In modules: the rings that a line through a target's centre meets, and how far each may be off.
RINGS, SLACK = np.array([1, 1, 3, 1, 1]), 0.6


def on_codes(ink: Ink, pixels: Pixels, quads: Quads) -> Mask:
    short, long = sides(quads)
    centres, suspect = quads.mean(axis=1), long < LONGEST_BOX * short
    on_code = np.zeros(len(quads), bool)

    def suspects_in(box: Box[int]) -> Mask:
        inside: Mask = ((box[:2] < centres) & (centres < box[2:])).all(axis=1)
        return inside & suspect & ~on_code

    widths, heights = (ink.boxes[:, 2:] - ink.boxes[:, :2]).T
    square = (widths >= SMALLEST) & (widths < SQUARE * heights) & (heights < SQUARE * widths)
    glyphs = np.flatnonzero(square)
    if not (len(glyphs) and suspect.any()):
        return on_code
    # Large letters are square too.
    letter, line = covering(quads, ink.centres[glyphs])
    in_line = ~suspect[line] & (short[line] > heights[glyphs[letter]] / SQUARE)
    for glyph in np.delete(glyphs, letter[in_line]):
        box = Box(*ink.boxes[glyph].tolist()).outwards().within(ink.whole)
        near = suspects_in(box.grown(2 * box.width))
        if near.any() and (code := code_around(box, pixels)):
            on_code |= suspects_in(code)
    return on_code


def code_around(glyph: Box[int], pixels: Pixels) -> Box[int] | None:
    step, channel = 1 + glyph.width // TARGET_SAMPLED, pixels.shape[2] // 2
    grey = glyph.grown(2 * step).within(bounds(pixels)).of(pixels)[::step, ::step, channel]
    threshold = (int(grey.min()) + int(grey.max())) // 2
    middle = bounds(grey).grown(-min(grey.shape) // 5).of(grey)
    if not DARK[0] < (middle <= threshold).mean() < DARK[1]:
        return None
    is_target = any(2 * target.width > len(grey) for target in targets(grey <= threshold))
    step, beyond = (step, BEYOND_TARGET) if is_target else (1 + glyph.width // SAMPLED, BEYOND)
    area = glyph.grown(round(beyond * glyph.width)).within(bounds(pixels))
    found = targets(area.of(pixels)[::step, ::step, channel] <= threshold)
    if len(found) < 3:
        return None
    left, top, right, bottom = (step * side for side in union(found))
    return union([glyph, Box(area.left + left, area.top + top, area.left + right, area.top + bottom)])


def targets(dark: Mask) -> list[Box[int]]:
    """Where rings are met by every row and every column that passes through their middle."""
    across, down = _ring_middles(dark), _ring_middles(dark.T).T
    found: list[Box[int]] = []
    for y, x in np.argwhere((across > 0) & (down > 0)).tolist():
        module = int(across[y, x])
        middle = Box(x, y, x + 1, y + 1).grown(module)
        rows, columns = slice(middle.top, middle.bottom), slice(middle.left, middle.right)
        if module and across[rows, columns].any(axis=1).all() and down[rows, columns].any(axis=0).all():
            across[rows, columns] = 0
            found.append(middle.grown(4 * module))
    return found


def _ring_middles(dark: Mask) -> NDArray[np.int16]:
    """The size of a module, at the middle of each five runs along a row that have the widths of the rings."""
    middles = np.zeros(dark.size, np.int16)
    edges = np.flatnonzero(np.diff(dark.ravel())) + 1
    if len(edges) > len(RINGS):
        runs = sliding_window_view(np.diff(edges), len(RINGS))
        modules = runs.sum(axis=1) / RINGS.sum()
        first = np.flatnonzero((np.abs(runs / modules[:, None] - RINGS) < SLACK).all(axis=1))
        at = (edges[first + 2] + edges[first + 3]) // 2
        # Two pixels wide, or those of a tilted code's rows and columns might cross without meeting.
        middles[at] = middles[at - 1] = np.maximum(0.8 * modules[first], 1)
    return middles.reshape(dark.shape)
