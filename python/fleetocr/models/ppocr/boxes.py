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
CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], np.float32)
# In pixels. A thinner core, such as that of a "1", is widened to this.
THINNEST = 3
# In pixels: by a core's side, what is added to it for boxes to read best. The network draws no core much
# thinner than the first, however small the text, so those are overstated.
SOFT_EDGE = (4.5, 5.5), (-0.7, 0.7)
# A box grows less along its line than across it, as paper at its ends costs time and catches neighbours.
GROWTH = np.array([0.85, 1], np.float32)
# A network's least score is meant for a blob's rectangle, which is cooler than the blob itself.
OWN_PIXELS = 1.35


def lines_in(heat: Heat, config: DetectorConfig) -> Found:
    min_score = min(OWN_PIXELS * config.min_score, (1 + config.min_score) / 2)
    cores, _, bends = _native.line_boxes(heat, threshold=config.threshold, min_score=min_score)
    found = grown(Found(cores, bends), config.unclip)
    full = 255 if heat.dtype == np.uint8 else 1
    return Found(with_tails(found.quads, heat, config.threshold * full), found.bends)


def grown(cores: Found, unclip: float) -> Found:
    """Undo DBNet's shrinking: move each side out by area * unclip / perimeter."""
    axes = cores.quads[:, 1::2] - cores.quads[:, :1]
    measured = np.linalg.norm(axes, axis=2)
    sides = np.maximum(measured + np.interp(measured, *SOFT_EDGE).astype(np.float32), THINNEST)
    sides += (unclip * sides.prod(axis=1) / sides.sum(axis=1))[:, None] * GROWTH
    quads = cores.quads.mean(axis=1, keepdims=True) + CORNERS @ (axes * (sides / measured)[..., None])
    return Found(quads, cores.bends * (measured.min(axis=1) / sides.min(axis=1))[:, None])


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
