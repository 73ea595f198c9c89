"""Ink to survey."""

import numpy as np

from drawing import draw, prose
from fleetocr.detection.ink import Ink


def survey(image):
    return Ink(np.atleast_3d(np.asarray(image)), 2)


def paragraph(size=24, **colours):
    return draw("\n".join(prose(7, seed) for seed in range(5)), size, **colours)
