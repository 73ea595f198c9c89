"""Making, padding and resizing float32 NCHW tensors. Arrays may have any strides, and are read in place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.cores import MOST_THREADS, thread_count
from fleetocr.core.arrays import Floats
from fleetocr.errors import NotATensorError

__all__ = ["input_buffer", "pad_hw_end", "prepare_image", "resize_bilinear"]


_pad_hw_end, _resize_bilinear, _prepare_image = _native.plane_kernels(MOST_THREADS, thread_count)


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


def prepare_image(
    pixels: NDArray[np.uint8],
    out_h: int,
    out_w: int,
    *,
    mean: float | Sequence[float] = (0, 0, 0),
    std: float | Sequence[float] = (1, 1, 1),
    bgr: bool = False,
    pad_h: int = 0,
    pad_w: int = 0,
    out: Floats | None = None,
    threads: int | None = None,
) -> Floats:
    """From uint8 H x W x C to 1 x C x H x W: resize, take (x / 255 - mean) / std, and pad with zeros.

    `bgr` swaps the first and third channels. `mean` and `std` are in the order of the result's channels.
    """
    return _prepare_image(pixels, out_h, out_w, mean, std, bool(bgr), pad_h, pad_w, out, threads)


def input_buffer[Element: np.generic](x: NDArray[Element]) -> NDArray[Element]:
    """The elements of `x` in row-major order, as a flat array: a view if `x` is contiguous, else one copy."""
    if not isinstance(x, np.ndarray):
        raise NotATensorError(f"x must be a numpy array; got {type(x).__name__}")
    return np.ascontiguousarray(x).reshape(-1)
