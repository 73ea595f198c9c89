"""Weights to int8."""

from dataclasses import replace

import numpy as np

from fleetocr.arrays import Floats
from fleetocr.fusion.plan import Matrix

# These mirror kNarrowRun and kMaxCode in cpp/nn/kernels.h, whose Matrix refuses weights that break the bound.
NARROW_RUN = 16
NARROW_LIMIT = 32767 // 127


def narrow_sums(rows: Floats) -> Floats:
    """For each row, the most that weights of one sign add up to within one of AVX2's 16-bit sums."""
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % NARROW_RUN)))
    runs = padded.reshape(len(rows), -1, NARROW_RUN // 4, 2, 2)
    magnitude, signed = (np.einsum("nrqhp->nrh", part) for part in (np.abs(runs), runs))
    sums: Floats = (magnitude + np.abs(signed)).max(axis=(1, 2)) / 2
    return sums


def quantize(matrix: Matrix) -> Matrix:
    """Symmetric int8, with the finest step for each output that cannot overflow a 16-bit sum."""
    weights = matrix.values.astype(np.float32)
    scales = np.maximum(np.abs(weights).max(axis=1) / 127, narrow_sums(weights) / NARROW_LIMIT)
    scales = np.maximum(scales, np.float32(1e-12))
    rounded = np.empty_like(weights)
    rows = np.arange(len(weights))
    while len(rows):
        rounded[rows] = np.rint(weights[rows] / scales[rows, None])
        rows = rows[narrow_sums(rounded[rows]) > NARROW_LIMIT]
        scales[rows] *= 1.01
    return replace(matrix, values=rounded.astype(np.int8), scales=scales)
