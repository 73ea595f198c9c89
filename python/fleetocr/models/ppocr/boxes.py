"""From DBNet's heat map to lines."""

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Quads
from fleetocr.core.found import Found
from fleetocr.models.ppocr.config import DetectorConfig

# Bytes, where a map is huge.
Heat = Floats | NDArray[np.uint8]

# A full stop is too faint at the detector's scale to lengthen its box, so lines run on by this many heights.
TAIL = 0.2


def lines_in(heat: Heat, config: DetectorConfig) -> Found:
    full = 255 if heat.dtype == np.uint8 else 1
    quads, _ = _native.line_boxes(
        heat, threshold=config.threshold * full, min_score=config.min_score * full, unclip=config.unclip
    )
    return Found.of(with_tails(quads, heat, config.threshold * full))


def with_tails(quads: Quads, heat: Heat, threshold: float) -> Quads:
    """Lengthen each line, unless another starts just after it and would lend it a letter."""
    lengths, heights = geometry.sizes(quads)
    step = geometry.directions(quads) * (heights / lengths)[:, None]
    ahead = quads[:, 1:3].mean(axis=1) + np.array([0.2, 0.5, 0.8])[:, None, None] * step
    x, y = ahead.clip(0, np.subtract(heat.shape[::-1], 1)).astype(int).T
    free = (lengths > 2 * heights) & (heat[y, x] <= threshold).all(axis=1)
    longer = quads.copy()
    longer[free, 1:3] += TAIL * step[free, None]
    return longer
