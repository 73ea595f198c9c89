"""Padding and resizing of float32 NCHW tensors, which may have any strides and are read in place."""

import math
import operator
import sys
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.arrays import Floats
from fleetocr.errors import ElementTypeError, NotATensorError, TensorError
from fleetocr.threads import thread_count

__all__ = ["input_buffer", "pad_hw_end", "resize_bilinear"]

Element = TypeVar("Element", bound=np.generic)

_FLOAT32 = np.dtype(np.float32)
# With less to do, a thread takes longer to wake than it saves.
_ELEMENTS_PER_THREAD = 1 << 18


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
    _check_tensor("x", x)
    out = _output(x, x.shape[2] + _size("pad_h", pad_h), x.shape[3] + _size("pad_w", pad_w), out)
    _native.pad_hw_end(x, out, value, _threads_for(x.size + out.size, threads))
    return out


def resize_bilinear(
    x: Floats, out_h: int, out_w: int, *, out: Floats | None = None, threads: int | None = None
) -> Floats:
    """Resize as ONNX Resize does in its linear, half_pixel mode, with no antialiasing."""
    _check_tensor("x", x)
    out = _output(x, _size("out_h", out_h), _size("out_w", out_w), out)
    if out.size and not x.size:
        raise TensorError(f"x has shape {x.shape}, so no pixels to resize to {out_h} x {out_w}")
    _native.resize_bilinear(x, out, _threads_for(x.size + out.size, threads))
    return out


def input_buffer(x: NDArray[Element]) -> NDArray[Element]:
    """The elements of `x` in row-major order, as a flat array: a view if `x` is contiguous, else one copy."""
    if not isinstance(x, np.ndarray):
        raise NotATensorError(f"x must be a numpy array; got {type(x).__name__}")
    return np.ascontiguousarray(x).reshape(-1)


def _check_tensor(name: str, x: Floats) -> None:
    if not isinstance(x, np.ndarray):
        raise NotATensorError(f"{name} must be a numpy array; got {type(x).__name__}")
    if x.dtype != _FLOAT32:
        raise ElementTypeError(f"{name} must be float32; got {x.dtype}")
    if x.ndim != 4:
        raise TensorError(f"{name} must have rank 4 (NCHW); got shape {x.shape}")


def _size(name: str, size: int) -> int:
    try:
        if (whole := operator.index(size)) >= 0:
            return whole
    except TypeError:
        pass
    raise TensorError(f"{name} must be a whole number of 0 or more; got {size!r}")


def _output(x: Floats, height: int, width: int, out: Floats | None) -> Floats:
    batch, channels, x_height, x_width = x.shape
    shape = (batch, channels, height, width)
    if max(height, width, x_height, x_width) > _native.MAX_SIDE:
        raise TensorError(f"{x.shape} to {shape} is too large: a side may be at most {_native.MAX_SIDE}")
    if out is None:
        if 4 * math.prod(filter(None, shape)) > sys.maxsize:
            raise TensorError(f"a result of shape {shape} is too large to address")
        return np.empty(shape, _FLOAT32)
    _check_tensor("out", out)
    if out.shape != shape:
        raise TensorError(f"out must have shape {shape}; got {out.shape}")
    if not out.flags.writeable:
        raise TensorError("out is read-only")
    if np.shares_memory(x, out):
        raise TensorError("out overlaps x")
    return out


def _threads_for(elements: int, threads: int | None) -> int:
    useful = elements // _ELEMENTS_PER_THREAD
    return 1 if useful < 2 and threads is None else max(1, min(useful, thread_count(threads)))
