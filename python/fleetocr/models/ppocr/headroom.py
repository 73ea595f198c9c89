"""Paper above and below each line. A crop that grazes its letters loses the spaces between words."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels

# In heights of the box: how near to an edge ink grazes it, and how far that edge then moves out.
HEADROOM = 0.1
# The box is sampled in this many rows, each as high as the headroom, and in one more beyond each edge.
ROWS = round(1 / HEADROOM)
COLUMNS_PER_HEIGHT = 8
# A row holds ink if it has this share of the strongest row's contrast.
INK_CONTRAST = 0.25
# In heights. A shorter box holds a character or two, and may lie any way up.
SHORTEST_LINE = 2


def with_headroom(pixels: Pixels, quad: Floats) -> Floats:
    """Move out each top or bottom edge that grazes ink, unless more ink lies beyond it, as in tight text."""
    if (aspect := geometry.aspect(quad)) <= SHORTEST_LINE:
        return quad
    roomy = quad + HEADROOM * (quad - quad[::-1])
    rows = np.empty((ROWS + 2, math.ceil(COLUMNS_PER_HEIGHT * aspect), 1), np.float32)
    _native.warp_normalize(pixels, roomy, rows, (1,), (0,))
    contrasts = (rows.max(axis=(1, 2)) - rows.min(axis=(1, 2))).tolist()
    least = INK_CONTRAST * max(contrasts)
    above, top, *_, bottom, below = contrasts
    if not top > least >= above:
        roomy[:2] = quad[:2]
    if not bottom > least >= below:
        roomy[2:] = quad[2:]
    return roomy
