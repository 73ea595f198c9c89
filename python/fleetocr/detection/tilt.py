"""Seeing tilted text level. Detectors break up or pass over dense text that runs at a steep angle."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.geometry import Box

# Detectors take this much in their stride.
SLIGHT = math.radians(8)


def tilt_of(quads: Quads) -> float:
    """How far clockwise of the nearest quarter turn most of their length runs, or 0 if that is slight."""
    x, y = geometry.directions(quads).T
    # Four times the angle is the same for every quarter turn.
    tilt = np.angle((np.maximum(*geometry.sizes(quads)) * np.exp(4j * np.arctan2(y, x))).sum()) / 4
    return float(tilt) if abs(tilt) > SLIGHT else 0.0


def rotated(points: Floats, angle: float) -> Floats:
    """Clockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    turned: Floats = points @ np.array([[cos, sin], [-sin, cos]], np.float32)
    return turned


def levelled(pixels: Pixels, area: Box[int], zoom: float, tilt: float) -> Pixels:
    """An area of the picture after it is turned back by `tilt` about the origin."""
    levels = np.empty(
        (math.ceil(area.height * zoom), math.ceil(area.width * zoom), pixels.shape[2]), np.float32
    )
    _native.warp_normalize(
        pixels, rotated(np.array(area.corners, np.float32), tilt), levels, (1,) * 3, (0.5,) * 3
    )
    return levels.astype(np.uint8)
