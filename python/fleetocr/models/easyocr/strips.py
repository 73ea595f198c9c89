"""Cutting a line out for the recogniser, whose doubtful letters change with each grey level."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fleetocr import _native
from fleetocr.core.arrays import Floats, Pixels

HEIGHT = 64
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])

Grey = NDArray[np.uint8]
Integers = NDArray[np.int32]


def cut(pixels: Pixels, quad: Floats, *, as_easyocr: bool) -> Grey:
    """The quad, HEIGHT high; or as EasyOCR cuts it, which blurs small text and leaves a tall box tall."""
    a, b, c, d = quad.tolist()
    sides = max(math.dist(a, b), math.dist(d, c)), max(math.dist(a, d), math.dist(b, c))
    # Only a caller's own quad can be this large, and most of it is then off the page.
    shrink = max(1, math.hypot(*sides) / (2 * math.hypot(*pixels.shape[:2])))
    width, height = (max(1, int(side / shrink)) for side in sides)
    is_level = (a[1] == b[1] and b[0] == c[0]) or (a[0] == b[0] and b[1] == c[1])
    grey = (_warp_in_perspective if as_easyocr and not is_level else _warp)(pixels, quad, width, height)
    if not as_easyocr:
        return to_height(grey, Image.Resampling.LANCZOS)
    longer = int(HEIGHT * (max(grey.shape) / min(grey.shape)))
    return _resize_in_fixed_point(grey, *((HEIGHT, longer) if width >= height else (longer, HEIGHT)))


def to_height(strip: Grey, resampling: Image.Resampling = Image.Resampling.BICUBIC) -> Grey:
    height, width = strip.shape
    if height == HEIGHT:
        return strip
    return np.asarray(Image.fromarray(strip).resize((math.ceil(HEIGHT * width / height), HEIGHT), resampling))


def with_more_contrast(strip: Grey, wanted: float) -> Grey | None:
    """None if the strip has the contrast that is `wanted` already."""
    low, high = np.percentile(strip, [10, 90])
    if (high - low) / max(10, high + low) >= wanted:
        return None
    stretched: Grey = ((strip - low + 25) * (200 / max(10, high - low))).clip(0, 255).astype(np.uint8)
    return stretched


def _warp(pixels: Pixels, quad: Floats, width: int, height: int) -> Grey:
    crop = np.empty((height, width, 1), np.float32)
    _native.warp_normalize(pixels, quad, crop, (1,), (0.5,))
    return crop[..., 0].clip(0, 255).astype(np.uint8)


def _warp_in_perspective(pixels: Pixels, quad: Floats, width: int, height: int) -> Grey:
    """Bilinear, with the quad's corners at the centres of the crop's corner pixels. Off the page is black."""
    page = np.array(pixels.shape[1::-1])
    start = np.floor(quad.min(axis=0)).clip(0, page - 1)
    size = np.ceil(quad.max(axis=0) + 2).clip(start + 1, page) - start
    region = _warp(pixels, (start + size * _SQUARE).astype(np.float32), *size.astype(int))
    targets = quad - start + 0.5
    equations = [
        row
        for (x, y), (u, v) in zip(_SQUARE * [width - 1, height - 1] + 0.5, targets, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    matrix = np.linalg.lstsq(equations, targets.ravel(), rcond=None)[0].tolist()
    crop = Image.fromarray(region.astype(np.float32)).transform(
        (width, height), Image.Transform.PERSPECTIVE, matrix, Image.Resampling.BILINEAR
    )
    return np.rint(np.asarray(crop, np.float32)).astype(np.uint8)


def _resize_in_fixed_point(grey: Grey, height: int, width: int) -> Grey:
    """Bilinear, with OpenCV's 11-bit weights and its rounding."""
    left, right, weight = _taps(grey.shape[1], width)
    wide = (grey[:, left] * (2048 - weight) + grey[:, right] * weight) >> 4
    upper, lower, weight = _taps(grey.shape[0], height)
    weight = weight[:, None]
    quarters: Integers = (wide[upper] * (2048 - weight) >> 16) + (wide[lower] * weight >> 16)
    return ((quarters + 2) >> 2).astype(np.uint8)


def _taps(size: int, new_size: int) -> tuple[Integers, Integers, Integers]:
    position = ((np.arange(new_size) + 0.5) * (size / new_size) - 0.5).astype(np.float32)
    first = np.floor(position).astype(np.int32)
    return first.clip(0), np.minimum(first + 1, size - 1), np.rint((position - first) * 2048).astype(np.int32)
