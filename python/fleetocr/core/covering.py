"""Which quads lie over which points."""

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Floats, Quads

Pairs = tuple[NDArray[np.intp], NDArray[np.intp]]


def covering(quads: Quads, points: Floats) -> Pairs:
    """The index of a point and of a quad, for each point that lies in a quad."""
    return _native.covering(quads, points)
