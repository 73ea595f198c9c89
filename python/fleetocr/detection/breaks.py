"""A detector that learnt from straight lines loses a line where it bends most. This mends it from the ink."""

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core import curves, geometry
from fleetocr.core.arrays import Floats, Mask, Pixels
from fleetocr.core.found import Found

# Points, as x + yj.
Path = NDArray[np.complex128]

# Paper is curled if this share of its lines' length is curved. Then its straight lines may be pieces too.
CURLED = 0.15
# In line heights: how far ink is followed past an end, and the blank that stops it.
FARTHEST, WIDEST_SPACE = 5, 0.5
# In line heights: how far apart two pieces may lie along their line, beyond their ink, and across it.
WIDEST_BREAK, LARGEST_STEP = 0.4, 0.45
# Pieces of one line have heights within this ratio.
ALIKE = 1.5
# Ink is sampled in this many columns for each height. Paper varies by less than this share of its contrast.
COLUMNS, GRAIN = 10, 0.3


def mended(pixels: Pixels, found: Found) -> Found:
    if not found.curved.any():
        return found
    found = found[~_lie_on_curves(found)]
    lengths, heights = geometry.sizes(found.quads)
    curled = lengths[found.curved].sum() > CURLED * lengths.sum()
    chosen = (found.curved | curled) & (lengths > 2 * heights)
    if not chosen.any():
        return found
    pieces, heights = found[chosen], heights[chosen]
    middles = [
        curves.points(*line, curves.KNOTS, 0.5) for line in zip(pieces.quads, pieces.bends, strict=True)
    ]
    paths = np.array(middles) @ np.array([1, 1j])
    # For each piece's start and end: the point, a step of one height outwards, and the steps that hold ink.
    ends = paths[:, [0, -1]]
    steps = np.exp(1j * np.angle(ends - paths[:, [2, -3]])) * heights[:, None]
    inked = np.reshape([_ink_past(pixels, *end) for end in zip(ends.flat, steps.flat, strict=True)], (-1, 2))
    # Ink that never ends is a pattern or a picture.
    tips = ends + steps * np.where(inked < FARTHEST, inked, 0)
    lines = [found[~chosen]]
    for chain in _chains(ends, steps, inked):
        first, last = tips[chain[0], 0], tips[chain[-1], 1]
        if len(chain) == 1 and (tips[chain] == ends[chain]).all():
            lines.append(pieces[chain])
        else:
            lines.append(_along(np.hstack([first, *paths[chain], last]), float(heights[chain].mean())))
    return Found.joined(lines)


def _lie_on_curves(found: Found) -> Mask:
    """Where a curve leaves its quad, a closer look may have found some of its words again."""
    lengths, heights = geometry.sizes(found.quads)
    again, centres = np.zeros(len(found), bool), found.quads.mean(axis=1)
    for at in np.flatnonzero(found.curved & (lengths > heights)):
        along, below = curves.places(found.quads[at], found.bends[at], centres)
        inside = np.abs(along - 0.5) + (lengths - heights) / (2 * lengths[at]) < 0.5
        again |= inside & (np.abs(below) < LARGEST_STEP * heights[at]) & (2 * lengths < lengths[at])
    return again


def _ink_past(pixels: Pixels, end: complex, step: complex) -> float:
    """For how many steps the text goes on, with a little paper after it. Its last step sets the contrast."""
    corners = end + step * np.array([-1 - 0.2j, FARTHEST - 0.2j, FARTHEST + 0.2j, -1 + 0.2j])
    strip = np.empty((COLUMNS // 2, COLUMNS * (1 + FARTHEST), 1), np.float32)
    _native.warp_normalize(pixels, _as_quad(corners), strip, (1,), (0,))
    spaces = np.lib.stride_tricks.sliding_window_view(strip[..., 0], round(WIDEST_SPACE * COLUMNS), axis=1)
    # From just inside the box, whose own padding is part of the space after it.
    padding = COLUMNS // 5
    blank = np.ptp(spaces, axis=(0, 2))[COLUMNS - padding :] <= GRAIN * np.ptp(strip[:, :COLUMNS])
    if not blank.any():
        return FARTHEST
    return int(blank.argmax()) / COLUMNS if blank.argmax() > padding else 0


def _chains(ends: Path, steps: Path, inked: NDArray[np.float64]) -> list[list[int]]:
    """The pieces of each line, from left to right."""
    following: dict[int, int] = {}
    taken: set[int] = set()
    for at in range(len(ends)):
        way = steps[at, 1] - steps[:, 0]
        gaps = (ends[:, 0] - ends[at, 1]) / (way / 2 + (way == 0))
        near = (gaps.real > -1) & (gaps.real < WIDEST_BREAK + inked[at, 1])
        near &= np.abs(gaps.imag) < LARGEST_STEP
        near &= np.abs(np.log(-steps[:, 0] / steps[at, 1])) < np.log(ALIKE)
        free = [other for other in np.flatnonzero(near).tolist() if other != at and other not in taken]
        if free:
            following[at] = min(free, key=lambda other: abs(gaps[other]))
            taken.add(following[at])
    chains = [[at] for at in range(len(ends)) if at not in taken]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return chains


def _along(path: Path, height: float) -> Found:
    """The line whose middle runs through these points."""
    chord = path[-1] - path[0]
    places, down = np.sort((path - path[0]) / chord), 1j * chord / abs(chord) * height
    corners = path[[0, -1, -1, 0]] + down * np.array([-0.5, -0.5, 0.5, 0.5])
    offsets = np.interp(curves.KNOTS, places.real, places.imag * abs(chord) / height).astype(np.float32)
    quad, bends = curves.piece(_as_quad(corners), offsets, 0, 1)
    return Found(quad[None], bends[None])


def _as_quad(corners: Path) -> Floats:
    return np.stack([corners.real, corners.imag], axis=1).astype(np.float32)
