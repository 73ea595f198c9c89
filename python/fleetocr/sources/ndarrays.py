"""Arrays of any depth and number of channels, to 8-bit grey or RGB."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Pixels
from fleetocr.errors import InputError
from fleetocr.sources.document import check_size

# In order of preference. Grey serves a picture that has both dark and light text.
BACKGROUNDS = (255, 0, 128)
LEAST_CONTRAST = 64
FAULTY_ROWS = 4


def array_pixels(array: NDArray[Any], *, bgr: bool = False) -> Pixels:
    """A view of the array, unless it is 16-bit or has transparency."""
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(
            f"its type is {array.dtype}, whose range is unknown; pass uint8 (0-255) or uint16 (0-65535)"
        )
    if array.ndim == 2:
        array = array[:, :, None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise InputError(
            f"its shape is {array.shape}; pass height x width (grey), height x width x 3 (RGB) or "
            "height x width x 4 (RGBA), the bytes of an encoded file, or a list of pictures to read_many"
        )
    check_size(array.shape[1], array.shape[0])
    pixels = np.asarray(array if array.itemsize == 1 else to_8_bits(array))
    if pixels.shape[2] == 4:
        pixels = _without_alpha(pixels)
    return pixels[:, :, ::-1] if bgr else pixels


def to_8_bits(array: NDArray[Any]) -> Pixels:
    """Keep the top bits that are in use: cameras and scanners put 10 to 14 bits in 16."""
    pixels = np.empty(array.shape, np.uint8)
    if array.dtype.kind == "f" or array.min() < 0:
        finite = np.nan_to_num(array.astype(np.float32), copy=False, posinf=0, neginf=0)
        finite += _brightest(-finite)
        finite *= 255 / (_brightest(finite) or finite.max() or 1)
        return np.clip(finite, 0, 255, out=pixels, casting="unsafe")
    for channels in (np.s_[:, :, :3], np.s_[:, :, 3:])[: 1 + (array.shape[2] > 3)]:
        spare_bits = max(0, int(_brightest(array[channels])).bit_length() - 8)
        np.minimum(array[channels] >> spare_bits, 255, out=pixels[channels], casting="unsafe")
    return pixels


def _brightest(array: NDArray[Any]) -> float:
    """The highest level but for a sensor's faults, which are one pixel thin or only a few rows high."""
    if min(array.shape[:2]) <= FAULTY_ROWS + 1:
        return float(array.max())
    thick = np.minimum(array[1:], array[:-1])
    thick = np.minimum(thick[:, 1:], thick[:, :-1])
    return float(np.sort(thick.max(axis=(1, 2)))[-1 - FAULTY_ROWS])


def _without_alpha(rgba: Pixels) -> Pixels:
    # Whole pixels compare ten times faster than every fourth byte.
    alpha, shift = (rgba.view("<u4"), 24) if rgba.strides[2] == 1 else (rgba[:, :, 3], 0)
    # Screen grabbers leave the fourth byte at 0.
    if alpha.min() >> shift == 255 or alpha.max() >> shift == 0:
        return rgba[:, :, :3]

    from PIL import Image

    from fleetocr.sources.pillow_memory import copied

    image = Image.fromarray(rgba)
    canvas = Image.new("RGB", image.size, (_contrasting_background(rgba),) * 3)
    canvas.paste(image, mask=image)
    return copied(canvas)


def _contrasting_background(rgba: Pixels) -> int:
    """Judge by the pixels that border on transparency, so that thin text outweighs a large solid shape."""
    sample = rgba[:: 1 + rgba.size // 4_000_000]
    steps = np.diff(sample[:, :, 3].astype(np.int16), axis=1)
    rows, columns = np.nonzero(steps)
    step = steps[rows, columns]
    brightness = (sample[rows, columns + (step > 0), :3] * [0.3, 0.59, 0.11]).sum(axis=1)
    hidden = [np.abs(step)[np.abs(brightness - level) < LEAST_CONTRAST].sum() for level in BACKGROUNDS]
    return BACKGROUNDS[int(np.argmin(np.maximum(hidden, 0.02 * np.abs(step).sum())))]
