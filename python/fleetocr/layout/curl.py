"""Where lines would lie if curled paper were pressed flat."""

import numpy as np

from fleetocr.core import curves, geometry
from fleetocr.core.arrays import Quads
from fleetocr.core.found import Found

# In its heights: how far a curved line tells the shape of the paper, above and below it and past its ends.
REACH, OVERHANG = 8, 1
# In radians. A line that is turned this far from the page's direction lies across the paper's curl.
ACROSS = np.pi / 5


def pressed_flat(found: Found) -> Quads:
    """A line keeps its distance from the nearest longer curved line, and takes the page's direction.

    Without this, a short line at the end that curls down would come after the full line below it.
    """
    if not found.curved.any():
        return found.quads
    lengths, heights = geometry.sizes(found.quads)
    downs = found.quads[:, 3] - found.quads[:, 0]
    middles = found.quads.mean(axis=1) + downs * found.bends[:, len(curves.KNOTS) // 2, None]
    centres, ways = np.stack([middles, geometry.directions(found.quads)]) @ np.array([1, 1j])
    page = np.exp(1j * np.angle(ways.sum()))
    along_page = (np.abs(np.angle(ways / page)) < ACROSS) & (ways != 0)
    # Each line's distance from its guide so far, and its centre by that guide.
    nearest, flat = np.full(len(found), np.inf), centres.copy()
    moved = found.curved & along_page
    for guide in sorted(np.flatnonzero(moved), key=lambda at: -lengths[at]):
        length, height = lengths[guide], heights[guide]
        along, below = curves.places(found.quads[guide], found.bends[guide], middles)
        led = along_page & (lengths < length) & (np.abs(below) < np.minimum(nearest, REACH * height))
        led &= np.abs(along - 0.5) * length < length / 2 + OVERHANG * height
        across = ((centres[led] - centres[guide]) / page).real
        flat[led], nearest[led] = flat[guide] + page * (across + 1j * below[led]), np.abs(below[led])
        moved |= led
    corners = (
        flat[:, None] + page * (np.outer(lengths, [-1, 1, 1, -1]) + np.outer(heights, [-1j, -1j, 1j, 1j])) / 2
    )
    level = np.stack([corners.real, corners.imag], axis=-1).astype(np.float32)
    return np.where(moved[:, None, None], level, found.quads)
