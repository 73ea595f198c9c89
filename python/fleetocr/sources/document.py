"""What every kind of source has in common."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, Protocol

from fleetocr.core.arrays import Pixels
from fleetocr.errors import InputError, OptionError, TooLargeError

PILLOW_DEFAULT_LIMIT = 178_956_970
# Each row costs Pillow a pointer, and a long thin picture is one endless line.
LONGEST_SIDE = 1_000_000
# Real pages take more room than this, however well they are compressed.
LEAST_BYTES_PER_PAGE = 4
MOST_PIXELS_PER_BYTE = 250_000


@dataclass(frozen=True, slots=True)
class SourceOptions:
    bgr: bool = False
    dpi: float | None = None
    password: str | None = None
    # Stretch a picture whose pixels are not square, such as a fax.
    square_pixels: bool = True

    def __post_init__(self) -> None:
        if self.dpi is not None and not (isinstance(self.dpi, Real) and 0 < self.dpi < math.inf):
            raise OptionError(f"dpi must be a positive number, or None; got {self.dpi!r}")
        if not isinstance(self.password, str | None):
            raise OptionError("password must be a string, or None")


class Picture(NamedTuple):
    pixels: Pixels
    dpi: float | None = None


class Document(Protocol):
    """An open source. It lets go of its file when the last reference to it goes."""

    page_count: int
    # Why the pages after these are lost, if any are.
    damage: str | None

    def decode(self, index: int) -> Picture: ...


@dataclass(slots=True)
class OnePicture:
    pixels: Callable[[], Pixels]
    page_count: int = 1
    damage: str | None = None

    def decode(self, index: int) -> Picture:
        return Picture(self.pixels())


def pixel_limit() -> float:
    """The size at which Pillow refuses an image. An application that never imported it has not raised it."""
    if "PIL.Image" not in sys.modules:
        return PILLOW_DEFAULT_LIMIT
    from PIL import Image

    return math.inf if Image.MAX_IMAGE_PIXELS is None else 2 * Image.MAX_IMAGE_PIXELS


def too_many_pixels(what: str) -> TooLargeError:
    limit = f"{pixel_limit() / 1e6:.3g} megapixels"
    return TooLargeError(f"{what} is over the limit of {limit}, which is twice PIL.Image.MAX_IMAGE_PIXELS")


def check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise InputError(f"it has no pixels ({width}x{height})")
    if width * height > pixel_limit():
        raise too_many_pixels(f"{width}x{height} pixels")
    if max(width, height) > LONGEST_SIDE:
        raise TooLargeError(f"{width}x{height} pixels is over the limit of {LONGEST_SIDE:,} on a side")


def check_page_count(pages: int, file_bytes: int, pixels_each: int = 0) -> None:
    """A few bytes can name one page a million times, or repeat a huge frame."""
    too_large = (pages - 1) * pixels_each > max(pixel_limit(), MOST_PIXELS_PER_BYTE * file_bytes)
    if pages * LEAST_BYTES_PER_PAGE > file_bytes or too_large:
        raise InputError(f"its {pages:,} pages are over the limit for a file of {file_bytes:,} bytes")
