"""Padding and resizing of float32 NCHW tensors, which may have any strides and are read in place."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.cores import MOST_THREADS, thread_count
from fleetocr.core.arrays import Floats
from fleetocr.errors import NotATensorError

__all__ = ["input_buffer", "pad_hw_end", "resize_bilinear"]

Element = TypeVar("Element", bound=np.generic)

_pad_hw_end, _resize_bilinear = _native.plane_kernels(MOST_THREADS, thread_count)


def pad_hw_end(
    x: Floats,
    pad_h: int,
    pad_w: int,
    value: float = 0.0,
    *,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """Add `pad_h` rows at the bottom and `pad_w` columns at the right, filled with `value`."""
    return _pad_hw_end(x, pad_h, pad_w, value, out, threads)


def resize_bilinear(
    x: Floats, out_h: int, out_w: int, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """Resize as ONNX Resize does in its linear, half_pixel mode, with no antialiasing."""
    return _resize_bilinear(x, out_h, out_w, out, threads)


def input_buffer(x: NDArray[Element]) -> NDArray[Element]:
    """The elements of `x` in row-major order, as a flat array: a view if `x` is contiguous, else one copy."""
    if not isinstance(x, np.ndarray):
        raise NotATensorError(f"x must be a numpy array; got {type(x).__name__}")
    return np.ascontiguousarray(x).reshape(-1)
