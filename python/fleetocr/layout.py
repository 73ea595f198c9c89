"""Reading order."""

import numpy as np

from fleetocr.arrays import Quads


def reading_order(quads: Quads) -> list[tuple[int, int, int]]:
    """The index, row and paragraph of each line, in the order that a person would read them."""
    top, bottom = quads[:, :, 1].min(axis=1), quads[:, :, 1].max(axis=1)
    by_height = np.argsort(top + bottom)
    middles = (top + bottom)[by_height] / 2
    rows = np.cumsum(np.diff(middles, prepend=middles[:1]) > (bottom - top)[by_height] / 2)
    order = np.lexsort((quads[by_height, 0, 0], rows))
    return [(int(by_height[at]), int(rows[at]), 0) for at in order]
