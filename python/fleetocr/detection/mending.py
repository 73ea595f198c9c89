"""A detector that learnt from straight lines loses a line where it bends most. This joins the pieces."""

import numpy as np

from fleetocr.core import curves, geometry
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.found import Found

# In line heights: how far apart the ends of two pieces may be, along the line and across it.
WIDEST_BREAK, LARGEST_STEP = 1, 0.45
# Pieces of one line have heights within this ratio.
ALIKE = 1.5


def mended(found: Found) -> Found:
    """Join each curved line to those that carry on from its ends."""
    if not found.curved.any():
        return found
    found = found[~_lie_on_curves(found)]
    following = _following(found)
    chains = [[first] for first in sorted(following.keys() - following.values())]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    rest = np.delete(np.arange(len(found)), [at for chain in chains for at in chain])
    return Found.joined([found[rest], *(_joined(found[chain]) for chain in chains)])


def _lie_on_curves(found: Found) -> Mask:
    """Where a curve leaves its quad, a closer look may have found some of its words again."""
    lengths, heights = geometry.sizes(found.quads)
    again = np.zeros(len(found), bool)
    for at in np.flatnonzero(found.curved & (lengths > heights)):
        along, below = curves.places(found.quads[at], found.bends[at], found.quads.mean(axis=1))
        inside = np.abs(along - 0.5) + (lengths - heights) / (2 * lengths[at]) < 0.5
        again |= inside & (np.abs(below) < LARGEST_STEP * heights[at]) & (2 * lengths < lengths[at])
    return again


def _following(found: Found) -> dict[int, int]:
    lengths, heights = geometry.sizes(found.quads)
    wide = lengths > heights
    ends = (found.quads[:, :2] + found.quads[:, :1:-1]) / 2
    ends += found.bends[:, [0, -1], None] * (found.quads[:, :1:-1] - found.quads[:, :2])
    starts, stops = (ends @ np.array([1, 1j])).T
    units = np.exp(1j * np.angle(stops - starts)) * heights
    following: dict[int, int] = {}
    taken: set[int] = set()
    for at in np.flatnonzero(found.curved & wide).tolist():
        alike = wide & (np.maximum(heights / heights[at], heights[at] / heights) < ALIKE)
        for gaps, way in ((starts - stops[at], 1), (starts[at] - stops, -1)):
            gaps = gaps / units[at]
            near = alike & (np.abs(gaps.real) < WIDEST_BREAK) & (np.abs(gaps.imag) < LARGEST_STEP)
            for other in np.flatnonzero(near).tolist():
                left, right = (at, other)[::way]
                if left != right and left not in following and right not in taken:
                    following[left] = right
                    taken.add(right)
    return following


def _joined(pieces: Found) -> Found:
    lengths, heights = geometry.sizes(pieces.quads)
    height = np.average(heights, weights=lengths)
    middles = [
        curves.points(*line, curves.KNOTS, 0.5) for line in zip(pieces.quads, pieces.bends, strict=True)
    ]
    path = np.concatenate(middles) @ np.array([1, 1j])
    chord = path[-1] - path[0]
    places, down = np.sort((path - path[0]) / chord), 1j * chord / abs(chord) * height
    corners = path[[0, -1, -1, 0]] + down * np.array([-0.5, -0.5, 0.5, 0.5])
    offsets: Floats = np.interp(curves.KNOTS, places.real, places.imag * abs(chord) / height).astype(
        np.float32
    )
    quad, bends = curves.piece(np.stack([corners.real, corners.imag], axis=1), offsets, 0, 1)
    return Found(quad[None], bends[None])
