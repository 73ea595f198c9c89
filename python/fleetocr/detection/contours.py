"""Braid, folds and other contours in a picture, which a detector takes for lines."""

from collections.abc import Callable

import numpy as np

from fleetocr.core.arrays import Mask, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box
from fleetocr.detection.flattening import is_curled
from fleetocr.detection.ink import BLANK, Ink
from fleetocr.detection.overlap import sides

# In its thicknesses. A line with no other this near stands alone.
NEAR = 3


def on_contours(ink: Ink, found: Found, reads: Callable[[Quads], Mask]) -> Mask:
    """A bent line must read as text if it is neither on paper nor among other lines, as handwriting is."""
    dropped = np.zeros(len(found), bool)
    for at in () if is_curled(found) else np.flatnonzero(found.curved):
        box = Box.around(found.quads[at].tolist()).outwards().within(ink.whole)
        reach = box.grown(round(NEAR * sides(found.quads[[at]])[0].item()))
        near = ((found.quads.max(axis=1) > reach[:2]) & (found.quads.min(axis=1) < reach[2:])).all(axis=1)
        dropped[at] = near.sum() == 1 and ink.contrast_around(box) > BLANK and not reads(found.quads[[at]])[0]
    return dropped
