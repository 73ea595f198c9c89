"""Curved lines, each held as a straight quad and its bends. `Found` tells what those are."""

import numpy as np
from numpy.typing import ArrayLike

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Quads, Reals
from fleetocr.core.found import Found

# The fractions of a line's length at which its bends are given.
KNOTS = np.linspace(0, 1, _native.BENDS)
STRAIGHT = np.zeros(_native.BENDS, np.float32)


def points(quad: Floats, bends: Floats | Reals, along: ArrayLike, down: ArrayLike) -> Floats:
    """Where some fractions of a wide line's length and of its height lie."""
    u = np.asarray(along)[..., None]
    v = (np.interp(u[..., 0], KNOTS, bends) + down)[..., None]
    top, bottom = quad[0] + u * (quad[1] - quad[0]), quad[3] + u * (quad[2] - quad[3])
    return np.asarray(top + v * (bottom - top), np.float32)


def places(quad: Floats, bends: Floats, points: Floats) -> tuple[Floats, Floats]:
    """For each point, the fraction of a wide line's length that it is at, and its pixels below the middle."""
    [length], [height] = geometry.sizes(quad[None])
    x, y = geometry.directions(quad[None])[0] / length
    along, below = ((points - quad.mean(axis=0)) @ np.array([[x, -y], [y, x]])).T
    along = along / length + 0.5
    return along, (below - height * np.interp(along, KNOTS, bends)).astype(np.float32)


def piece(quad: Floats, bends: Floats, start: float, end: float) -> tuple[Floats, Floats]:
    """The quad and bends of a part of a wide line."""
    offsets = np.interp(start + KNOTS * (end - start), KNOTS, bends)
    trend = np.polyval(np.polyfit(KNOTS, offsets, 1), KNOTS)
    moved = points(geometry.stretch(quad, start, end), trend, [0, 1, 1, 0], [0, 0, 1, 1])
    return moved, (offsets - trend).astype(np.float32)


def outline(quad: Floats, bends: Floats) -> Floats:
    """The quad that holds all of a wide line."""
    return _between(quad, float(bends.min()), float(1 + bends.max()))


def spine(outline: Floats, bends: Floats) -> Floats:
    """The quad that has this outline."""
    height = 1 + np.ptp(bends)
    return _between(outline, float(-bends.min() / height), float((1 - bends.min()) / height))


def _between(quad: Floats, top: float, bottom: float) -> Floats:
    return points(quad, STRAIGHT, [0, 1, 1, 0], [top, top, bottom, bottom])


def lengthwise(quad: Floats) -> tuple[Floats, int]:
    """The wide quad that a line's bends belong to, and the quarters by which it was turned."""
    quarters = int(geometry.aspect(quad) < 1)
    return np.roll(quad, -quarters, axis=0), quarters


def outlines(found: Found) -> Quads:
    quads = found.quads.copy()
    for at in np.flatnonzero(found.curved):
        wide, quarters = lengthwise(quads[at])
        quads[at] = np.roll(outline(wide, found.bends[at]), quarters, axis=0)
    return quads
