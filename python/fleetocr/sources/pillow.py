"""Pixels out of Pillow, without its copies and without its warnings."""

import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

import numpy as np
from PIL import Image, ImageFile

from fleetocr.core.arrays import Pixels
from fleetocr.sources import png
from fleetocr.sources.document import check_size
from fleetocr.sources.ndarrays import array_pixels, to_8_bits
from fleetocr.sources.pillow_memory import LAYOUTS, copied, shared_memory

ORIENTATION_TAG = 0x0112
TRANSPOSED = (5, 6, 7, 8)
# A fine fax, at 204 x 196 dpi, reads well as it is. The coarsest is 408 x 98, and stranger figures are junk.
NEARLY_SQUARE, MOST_ASPECT, LEAST_DPI = 1.1, 4.5, 30


def pixels_of(image: Image.Image, *, decode_in_place: bool = False, square: bool = False) -> Pixels:
    """The image as a viewer shows it. `decode_in_place` is for an image of our own."""
    aspect = pixel_aspect(image) if square else 1
    pixels = _stored_pixels(image, decode_in_place)
    return pixels if aspect == 1 else _stretched(pixels, aspect)


def pixel_aspect(image: Image.Image) -> float:
    """A pixel's height over its width, once the image is upright."""
    # An edited image has no format. It keeps the file's resolution, though it may have been resized.
    across, down = map(float, image.info.get("dpi", (1, 1)) if image.format else (1, 1))
    if not (
        min(across, down) >= LEAST_DPI and NEARLY_SQUARE < max(across / down, down / across) < MOST_ASPECT
    ):
        return 1
    return down / across if orientation_of(image) in TRANSPOSED else across / down


def _stretched(pixels: Pixels, aspect: float) -> Pixels:
    height, width, channels = pixels.shape
    size = round(width * max(1, 1 / aspect)), round(height * max(1, aspect))
    check_size(*size)
    image = Image.fromarray(pixels if channels == 3 else pixels[:, :, 0])
    return copied(image.resize(size, Image.Resampling.LANCZOS))


def _stored_pixels(image: Image.Image, decode_in_place: bool) -> Pixels:
    # An image that is loaded has no tiles left, and new memory would stay blank.
    decoded, tiles = None, getattr(image, "tile", None) or ()
    is_deep = any(re.search(";16[BLN]", str(layout)) for *_, layout in tiles)
    if decode_in_place and tiles and image.mode in LAYOUTS:
        is_plain_png = png.is_plain(image)
        # Other decoders may stop early with no error, and so may these if the application lets them.
        will_fill = (is_plain_png or image.format in ("JPEG", "MPO")) and not ImageFile.LOAD_TRUNCATED_IMAGES
        decoded, memory = shared_memory(image, will_fill=will_fill)
        image.im = memory
        if is_plain_png:
            png.hasten_decoding(image, decoded)
    image.load()
    orientation = orientation_of(image)
    if image.mode.startswith(("I", "F")):
        return _upright(to_8_bits(np.asarray(image)[:, :, None]), orientation)

    if (mode := _plain_mode(image)) != image.mode:
        image = image.getchannel("L") if image.mode == "LAB" else image.convert(mode)
    if decoded is None or image.im is not memory:
        decoded = copied(image)
    if is_deep and decoded[:, :, :3].max() < 128:
        # Of 16-bit colour Pillow keeps the high bytes, where a camera's 10 or 12 bits are all but black.
        decoded = to_8_bits(decoded.astype(np.uint16) << 8)
    return _upright(array_pixels(decoded), orientation)


def orientation_of(image: Image.Image) -> object:
    if image.format == "PNG":
        # Its EXIF may follow its pixels, whose damage must not pass for that of its metadata.
        image.load()
    try:
        return image.getexif().get(ORIENTATION_TAG, 1)
    except OSError, SyntaxError, ValueError, TypeError, struct.error:
        # Viewers show a picture whose metadata is damaged.
        return 1


def _plain_mode(image: Image.Image) -> str:
    if image.has_transparency_data:
        return "RGBA"
    if image.mode == "P":
        palette = image.getpalette() or []
        return "L" if palette[0::3] == palette[1::3] == palette[2::3] else "RGB"
    return image.mode if image.mode in LAYOUTS else "RGB"


def _upright(pixels: Pixels, orientation: object) -> Pixels:
    if orientation in TRANSPOSED:
        pixels = pixels.transpose(1, 0, 2)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


class _ThreadsPattern(threading.local):
    """A warning filter's pattern. It matches nothing, except on a thread that sets its own `match`."""

    match: object = re.compile("(?!)").match


@contextmanager
def muted() -> Iterator[None]:
    """Drop Pillow's warnings about large sizes and odd metadata, on this thread and for this block alone.

    `catch_warnings` would mute other threads too, and undo the filters that they set meanwhile.
    """
    pattern, filters = _ThreadsPattern(), cast(list[object], warnings.filters)
    pattern.match = re.compile("").match
    filters.insert(0, entry := ("ignore", pattern, Warning, None, 0))
    try:
        yield
    finally:
        # Another thread may have copied the filters, or reset them.
        del pattern.match
        with suppress(ValueError):
            filters.remove(entry)
