"""Paper above and below each line. A crop that grazes its letters loses the spaces between words."""

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import idle_threads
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
    aspects = np.divide(*geometry.sizes(quads))
    lines = np.flatnonzero(aspects > SHORTEST_LINE)
    if not len(lines):
        return quads
    roomy = quads[lines] + np.float32(HEADROOM) * (quads[lines] - quads[lines, ::-1])
    widths = np.ceil(COLUMNS_PER_HEIGHT * aspects[lines]).astype(int)
    with idle_threads() as threads:
        rows = _native.sample_lines(pixels, roomy, widths.tolist(), ROWS + 2, threads)
    starts = np.cumsum(widths) - widths
    contrasts = np.maximum.reduceat(rows, starts, axis=1) - np.minimum.reduceat(rows, starts, axis=1)
    above, top, *_, bottom, below = contrasts > INK_CONTRAST * contrasts.max(axis=0)
    moves = np.stack([top & ~above, bottom & ~below], axis=1).repeat(2, axis=1)
    moved = quads.copy()
    moved[lines] = np.where(moves[..., None], roomy, quads[lines])
    return moved
