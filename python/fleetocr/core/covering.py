"""Which quads lie over which points."""

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats, Quads

Pairs = tuple[NDArray[np.intp], NDArray[np.intp]]

# Of points, taken in order from the top. Each batch is tried only against the quads that reach its rows.
BATCH = 256


def covering(quads: Quads, points: Floats) -> Pairs:
    """The index of a point and of a quad, for each point that lies in a quad."""
    tops, bottoms = quads[..., 1].min(axis=1), quads[..., 1].max(axis=1)
    origins, sides = quads[:, 0], quads[:, 1::2] - quads[:, :1]
    # The inverse of the map from the unit square, each row times the determinant.
    areas = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    inverses = (
        sides[:, ::-1, ::-1]
        * np.array([[1, -1], [-1, 1]], np.float32)
        / np.maximum(areas, 1e-6)[:, None, None]
    )
    order, found = np.argsort(points[:, 1]), [np.empty((2, 0), np.intp)]
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        near = np.flatnonzero((tops <= points[batch[-1], 1]) & (bottoms >= points[batch[0], 1]) & (areas > 0))
        places = (points[batch] - origins[near, None]) @ inverses[near].transpose(0, 2, 1)
        quad, point = np.nonzero((np.abs(places - 0.5) <= 0.5).all(axis=2))
        found.append(np.stack([batch[point], near[quad]]))
    point, quad = np.concatenate(found, axis=1)
    return point, quad
