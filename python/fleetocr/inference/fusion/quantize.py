"""Weights to int8."""

from dataclasses import replace

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.plan import Matrix

RUN = _native.NARROW_RUN
# Within a run, pairs of inputs take turns between AVX2's two 16-bit sums. In each sum the weights of one sign
# may add up to this, or codes could overflow it.
BUDGET = 32767 // _native.MAX_CODE
# Keeps the weights from leaning on what only the samples have in common.
DAMPING = 0.03


def finest_steps(weights: Floats) -> Floats:
    """For each row, the least step at which its weights fit both int8 and the budget."""
    runs = np.pad(weights, ((0, 0), (0, -weights.shape[1] % RUN))).reshape(len(weights), -1, RUN // 4, 2, 2)
    magnitude, signed = (np.einsum("nrqhp->nrh", part) for part in (np.abs(runs), runs))
    one_sign = (magnitude + np.abs(signed)).max(axis=(1, 2)) / 2
    steps: Floats = np.maximum(np.abs(weights).max(axis=1) / 127, one_sign / (BUDGET - RUN // 8))
    return np.maximum(steps, np.float32(1e-12))


def quantize(matrix: Matrix, moments: Floats | None = None) -> Matrix:
    """Symmetric int8, with a step for each output.

    `moments` is the mean of x x^T over typical inputs x. With it, the weights that are not yet rounded
    make up for each rounding error, as in GPTQ (Frantar et al., 2022).
    """
    weights = np.asarray(matrix.values, np.float32)
    steps = finest_steps(weights)
    columns = np.ascontiguousarray((weights / steps[:, None]).T)
    spread = None if moments is None else error_spread(moments)
    errors = np.zeros_like(columns)
    for start in range(0, len(columns), RUN):
        run = slice(start, start + RUN)
        if spread is not None:
            columns[run] -= spread[run, :start] @ errors[:start]
        lowest, highest = (np.full((2, len(steps)), end, np.float32) for end in (-BUDGET, BUDGET))
        for index, column in enumerate(columns[run], start):
            if spread is not None:
                column -= spread[index, start:index] @ errors[start:index]
            low, high = lowest[index // 2 % 2], highest[index // 2 % 2]
            rounded = np.rint(column).clip(np.maximum(low, -127), np.minimum(high, 127))
            low -= np.minimum(rounded, 0)
            high -= np.maximum(rounded, 0)
            errors[index], column[:] = column - rounded, rounded
    return replace(matrix, values=np.ascontiguousarray(columns.T, np.int8), scales=steps)


def error_spread(moments: Floats) -> Floats:
    """Element [j, i] is the share of input i's rounding error that the later input j takes over."""
    damped = moments + np.eye(len(moments)) * (
        DAMPING * np.median(np.diag(moments)) + 1e-4 * moments.max() + 1e-12
    )
    factor = np.linalg.cholesky(np.linalg.inv(damped))
    spread: Floats = (factor / np.diag(factor)).astype(np.float32)
    return spread
