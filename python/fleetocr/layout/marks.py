"""Naming a lone dash or bullet by its shape. With no letters beside them, they read as 一 or as nothing."""

from itertools import compress

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer, permits
from fleetocr.core.scripts import is_cjk

# A mark's box is sampled in this many rows, and is at most this many heights long.
ROWS, LONGEST_BOX = 48, 2.5
# In line heights: the least height of its box, the thickest dash, and the shortest that is an em long.
LEAST_BOX, THICKEST_DASH, EM_DASH = 0.7, 0.2, 0.56
# In line heights, the least and the most: a dash's length, and a bullet's height.
DASH, BULLET = (0.1, 1.3), (0.17, 0.55)
# The share of its own box that a disc or a bar fills.
SOLID = 0.7
# In heights of the box: how far from its middle a mark may lie.
OFF_CENTRE = 0.2
# A letter or a figure that is read this surely stands.
SURE = 0.9
# Ink differs from the paper by at least this much.
LEAST_CONTRAST = 48


def name_marks(
    recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading], allowed: Mask | None
) -> list[Reading]:
    lengths, heights = geometry.sizes(quads)
    is_line = np.array([len(reading.text) > 2 for reading in readings], bool)
    if is_line.all() or not is_line.any():
        return readings
    height = float(np.median(heights[is_line]))
    in_chinese = any(is_cjk(reading.text) for reading in compress(readings, is_line))
    # A low box is mostly a speck's, but one that reads as a stroke may be a dash's that fits it closely.
    has_room = (heights > LEAST_BOX * height) | [reading.text == "一" for reading in readings]
    named = readings.copy()
    for at in np.flatnonzero(~is_line & has_room & (lengths < LONGEST_BOX * heights)):
        if readings[at].text.isascii() and readings[at].text.isalnum() and readings[at].confidence > SURE:
            continue
        mark, solidity = shape_in(pixels, quads[at], height)
        if mark and permits(recognizer, allowed, mark) and not (in_chinese and is_cjk(readings[at].text)):
            named[at] = Reading.unrivalled(mark, solidity, [(0, 1)])
    return named


def shape_in(pixels: Pixels, quad: Floats, line_height: float) -> tuple[str, float]:
    """The mark that is all the ink in a box, or "", and the share of its own box that it fills."""
    length, height = (side.item() for side in geometry.sizes(quad[None]))
    patch = np.empty((ROWS, max(1, round(ROWS * length / height)), 1), np.float32)
    _native.warp_normalize(pixels, quad, patch, (1,), (0,))
    depths = np.abs(patch[..., 0] - np.median(patch))
    ink = depths > depths.max(initial=LEAST_CONTRAST) / 2
    # A table's walls run through the box, and its rules and other rows reach in from above and below.
    ink &= ~(ink.all(axis=0) | ink.all(axis=1, keepdims=True))
    inked = ink.any(axis=1)
    ink[np.minimum.accumulate(inked) | np.minimum.accumulate(inked[::-1])[::-1]] = False
    if not ink.any():
        return "", 0
    box, (y, _) = geometry.around_mask(ink), np.nonzero(ink)
    across, down = (side * height / ROWS / line_height for side in (box.width, box.height))
    solidity = len(y) / box.area
    # A full stop or an underscore lies at the foot of its box.
    if solidity < SOLID or abs(y.mean() / ROWS - 0.5) > OFF_CENTRE:
        return "", 0
    if down < THICKEST_DASH and across > 1.6 * down and DASH[0] < across < DASH[1]:
        return "—" if across > EM_DASH else "-", solidity
    is_disc = BULLET[0] < down < BULLET[1] and 0.75 < across / down < 1.35
    return "•" * bool(is_disc), solidity
