"""Matrices that give the same results with fewer products."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.plan import Matrix, Window

SAME_3X3 = Window([3, 3], pads=[1, 1, 1, 1])
# Around each corner of a map's pixels.
CORNERS = Window([2, 2], pads=[1, 1, 1, 1])
# Along one axis: for the two enlarged pixels beside a corner, which of three taps fall on each side of it.
TAPS_BY_SIDE = np.array([[[1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 1]]], np.float32)
# Weight decay leaves the units that training did not need with under this share of the greatest effect.
DEAD = 1e-4


def before_doubling(weights: Floats) -> Floats:
    """From O x 3 x 3 x C weights for a map enlarged twice, the rows of a matrix for its own CORNERS.

    They give the 2 x 2 pixels around each corner, with four taps for each and not nine.
    """
    merged: Floats = np.einsum("aiy,bjx,oyxc->aboijc", TAPS_BY_SIDE, TAPS_BY_SIDE, weights)
    return merged.reshape(4 * len(weights), -1)


def drop_dead_units(hidden: Matrix, reader: Matrix) -> NDArray[np.bool_]:
    """Remove the outputs of `hidden` that never matter from both matrices, and tell which are left."""
    sizes = np.maximum(np.abs(hidden.values).max(axis=1), np.abs(hidden.bias)) * np.abs(reader.values).max(
        axis=0
    )
    keeps_zero = hidden.activation != "sigmoid" and hidden.low <= 0 <= hidden.high and not hidden.offset
    alive: NDArray[np.bool_] = sizes >= DEAD * sizes.max() * keeps_zero
    hidden.values, hidden.bias, reader.values = (
        hidden.values[alive],
        hidden.bias[alive],
        reader.values[:, alive],
    )
    return alive


def winograd_parts(matrix: Matrix) -> list[Matrix]:
    """The 16 matrices of F(2x2, 3x3), row by row. One part is added to all four pixels, and has the bias."""
    mix = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], np.float32)
    taps = matrix.values.reshape(len(matrix.bias), 9, -1)
    parts = np.tensordot(np.kron(mix, mix), taps, (1, 1))
    return [replace(matrix, values=part, bias=matrix.bias * (at == 5)) for at, part in enumerate(parts)]
