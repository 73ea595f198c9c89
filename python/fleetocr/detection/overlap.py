"""Which quads lie over each other."""

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Quads
from fleetocr.core.covering import Pairs, covering

# A quad is sampled at this many points along its longer axis.
SAMPLES = 9


def shares_covered(quads: Quads, others: Quads) -> tuple[Pairs, NDArray[np.float64]]:
    """Each quad and other that lies over some of its middle line, and the share of that line."""
    lengths, heights = geometry.sizes(quads)
    axes = np.where((lengths >= heights)[:, None], quads[:, 1] - quads[:, 0], quads[:, 3] - quads[:, 0])
    along = ((np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5).astype(np.float32)
    samples = quads.mean(axis=1)[:, None] + along[:, None] * axes[:, None]
    sample, other = covering(others, samples.reshape(-1, 2))
    pairs, counts = np.unique(sample // SAMPLES * len(others) + other, return_counts=True)
    return np.divmod(pairs, max(1, len(others))), counts / SAMPLES


def sides(quads: Quads) -> tuple[Floats, Floats]:
    """Each quad's shorter side and its longer one."""
    lengths, heights = geometry.sizes(quads)
    return np.minimum(lengths, heights), np.maximum(lengths, heights)
