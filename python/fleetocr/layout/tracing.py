"""The rules of a picture: its ruled lines and the borders of its shaded cells."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.layout.directions import Directions
from fleetocr.layout.levelling import usual_height

# In line heights: the distance between the cuts that are searched, and the shortest rule each way.
SPACING, SHORTEST_ACROSS, SHORTEST_DOWN = 0.2, 2.2, 1.0
# In levels of brightness. Pale shading differs from white by little more.
FAINTEST = 7
# A rule's edge is this many times the paper's usual step.
OVER_GRAIN = 5


def find_rules(pixels: Pixels, quads: Quads, *, solid: bool = True) -> Floats:
    """`Graphics.rules` for a picture with these lines. A solid stroke gives a rule for each of its sides."""
    if len(quads) < 2:
        return np.empty((0, 4), np.float32)
    height = usual_height(quads)
    return _native.find_rules(
        pixels,
        spacing=min(max(round(SPACING * height), 2), 32),
        contrast=min(max(FAINTEST, OVER_GRAIN * _grain(pixels)), 255),
        across=round(SHORTEST_ACROSS * height),
        down=round(SHORTEST_DOWN * height),
        slope=math.tan((Directions(quads).page_angle + math.pi / 4) % (math.pi / 2) - math.pi / 4),
        solid=solid,
    )


def _grain(pixels: Pixels) -> int:
    """The usual step between pixels two apart, in a sample."""
    rows, columns = (side // 32 + 1 for side in pixels.shape[:2])
    steps = np.abs(pixels[::rows, :-2:columns, 0].astype(np.int16) - pixels[::rows, 2::columns, 0])
    return int(np.sort(steps, axis=None)[steps.size // 2]) if steps.size else 0
