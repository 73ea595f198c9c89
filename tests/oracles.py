"""Slow and obvious versions of the kernels, and the settings of all property tests."""

import numpy as np
from hypothesis import HealthCheck, settings

# The same examples on every run, no shared database, and no check on speed.
SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


def resize_with_numpy(x, height, width, dtype=np.float64):
    for axis, count in (2, height), (3, width):
        size = x.shape[axis]
        source = np.clip((np.arange(count) + 0.5) * size / count - 0.5, 0, size - 1)
        first = source.astype(int)
        fraction = (source - first).astype(dtype).reshape(-1, *[1] * (3 - axis))
        x = x.take(first, axis) * (1 - fraction) + x.take(np.minimum(first + 1, size - 1), axis) * fraction
    return x


def prepare_with_numpy(pixels, height, width, *, mean=0, std=1, bgr=False, pad_h=0, pad_w=0):
    x = pixels.transpose(2, 0, 1)[None].astype(np.float64)
    if bgr and x.shape[1] >= 3:
        x[:, :3] = x[:, [2, 1, 0]]
    x = (resize_with_numpy(x, height, width) / 255 - np.reshape(mean, (-1, 1, 1))) / np.reshape(
        std, (-1, 1, 1)
    )
    return np.pad(x, [(0, 0), (0, 0), (0, pad_h), (0, pad_w)])
