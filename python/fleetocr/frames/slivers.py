"""Lines that a scrolling window's edge cuts lengthwise. They read as nonsense, and very slowly."""

import numpy as np

from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.protocols import Recognizer
from fleetocr.frames.carrying import Carried

# A cut line is thinner than this share of those that moved, and a skim is less sure of it than this.
THIN, SURE = 0.85, 0.95
# In pixels, how near it comes to the top or the bottom of all that changed.
NEAR = 4


def find_slivers(recognizer: Recognizer, frame: Pixels, quads: Quads, carried: Carried) -> Mask:
    slivers = np.zeros(len(quads), bool)
    if (heights := [each.box.height for each in carried.kept if each.shift.y]) and (window := carried.window):
        tops, bottoms = quads[..., 1].min(axis=1), quads[..., 1].max(axis=1)
        at_edge = (tops < window.top + NEAR) | (bottoms > window.bottom - NEAR)
        if (suspects := at_edge & (bottoms - tops < THIN * np.median(heights))).any():
            slivers[suspects] = [each.confidence < SURE for each in recognizer.skim(frame, quads[suspects])]
    return slivers
