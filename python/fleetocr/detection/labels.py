"""A box that is steeper than 45 degrees counts as tall, so a chart's labels would turn the page sideways."""

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.found import Found
from fleetocr.detection.body import SHORTEST_LINE, level_lines

# A tall box that leans this far is slanted text, and not sideways text.
LEAST_LEAN = np.radians(18)
# With less level text than this share of the slanted text's length, it is the page that is tilted.
LEVEL_SHARE = 0.2


def with_labels_wide(found: Found) -> Found:
    """On a level page, each steep label runs along its longer side, from left to right."""
    lengths, heights = geometry.sizes(found.quads)
    x, y = geometry.directions(found.quads).T
    steep = (heights > SHORTEST_LINE * lengths) & (np.abs(np.arctan2(y, x)) > LEAST_LEAN)
    if not steep.any() or lengths[level_lines(found.quads)].sum() < LEVEL_SHARE * heights[steep].sum():
        return found
    rising, falling = (geometry.turned(found.quads[steep & (way * y > 0)], -way) for way in (1, -1))
    return Found.joined([found[~steep], Found.of(rising), Found.of(falling)])
