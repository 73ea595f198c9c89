"""Weights to int8."""

from dataclasses import replace

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.plan import Matrix

RUN, BUDGET = _native.NARROW_RUN, _native.WEIGHT_BUDGET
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
    make up for each rounding error, as in LDLQ (Chee et al., 2023).
    """
    weights = np.asarray(matrix.values, np.float32)
    steps = finest_steps(weights)
    columns = np.ascontiguousarray((weights / steps[:, None]).T)
    spread = None if moments is None else error_spread(moments)
    rounded, errors = np.empty(columns.shape, np.int8), np.empty_like(columns)
    for start in range(0, len(columns), RUN):
        run = slice(start, start + RUN)
        if spread is None:
            owed, shares = np.zeros_like(columns[run]), np.zeros((len(columns[run]),) * 2, np.float32)
        else:
            owed, shares = spread[run, :start] @ errors[:start], spread[run, run]
        rounded[run] = _native.round_run(columns[run], owed, shares)
        errors[run] = columns[run] - rounded[run]
    return replace(matrix, values=np.ascontiguousarray(rounded.T), scales=steps)


def error_spread(moments: Floats) -> Floats:
    """Element [j, i] is the share of input i's rounding error that the later input j takes over."""
    damping = DAMPING * np.median(np.diag(moments)) + 1e-4 * moments.max() + 1e-12
    damped = moments + damping * np.eye(len(moments))
    upper = np.linalg.cholesky(damped[::-1, ::-1])[::-1, ::-1]
    return np.ascontiguousarray((upper / np.diag(upper)).T, np.float32)
