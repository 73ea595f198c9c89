"""Paper above and below each line. A crop that grazes its letters loses the spaces between words."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Pixels, Quads

# In heights of the box: how near to an edge ink grazes it, and how far that edge then moves out.
HEADROOM = 0.1
# The box is sampled in this many rows, each as high as the headroom, and in one more beyond each edge.
ROWS = round(1 / HEADROOM)
COLUMNS_PER_HEIGHT = 8
# A row holds ink if it has this share of the strongest row's contrast.
INK_CONTRAST = 0.25
# In heights. A shorter box holds a character or two, and may lie any way up.
SHORTEST_LINE = 2


def with_headroom(pixels: Pixels, quads: Quads) -> Quads:
    """Move out each top or bottom edge that grazes ink, unless more ink lies beyond it, as in tight text."""
    lengths, heights = geometry.sizes(quads)
    aspects = lengths / heights
    roomy = quads + np.float32(HEADROOM) * (quads - quads[:, ::-1])
    moved = np.zeros((len(quads), 4, 1), bool)
    for at in np.flatnonzero(aspects > SHORTEST_LINE):
        rows = np.empty((ROWS + 2, math.ceil(COLUMNS_PER_HEIGHT * aspects[at]), 1), np.float32)
        _native.warp_normalize(pixels, roomy[at], rows, (1,), (0,))
        contrast = np.ptp(rows, axis=(1, 2))
        above, top, *_, bottom, below = contrast > INK_CONTRAST * contrast.max()
        moved[at, :2], moved[at, 2:] = top and not above, bottom and not below
    return np.where(moved, roomy, quads)
