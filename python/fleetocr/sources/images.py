"""Image files and PIL images."""

import importlib
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeAlias

from PIL import Image

from fleetocr.errors import InputError
from fleetocr.sources.document import OnePicture, Picture, check_size
from fleetocr.sources.pillow import muted, orientation_of, pixels_of

Opener: TypeAlias = Callable[[IO[bytes], str], Any]

# Each plug-in is imported only when those before it decline. Pillow's others stay out: one runs Ghostscript.
PLUGINS = {
    "PNG": "Png",
    "JPEG": "Jpeg",
    "TIFF": "Tiff",
    "WEBP": "WebP",
    "BMP": "Bmp",
    "GIF": "Gif",
    "PPM": "Ppm",
    "JPEG2000": "Jpeg2K",
    "AVIF": "Avif",
}
FORMAT_NAMES = "PNG, JPEG, TIFF, WebP, BMP, GIF, PNM, JPEG 2000, AVIF, HEIC"
HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx"}

SUBFILE_TYPE_TAG = 254
THUMBNAIL_OR_MASK = 0b101


def load_common_decoders() -> None:
    """Importing them takes longer than reading a small picture."""
    for format_name in ("PNG", "JPEG"):
        importlib.import_module(f"PIL.{PLUGINS[format_name]}ImagePlugin")


def find_opener(header: bytes) -> Opener | None:
    """Choose a decoder by the file's first bytes, whatever its name."""
    if header[4:8] == b"ftyp" and HEIC_BRANDS & {header[at : at + 4] for at in range(8, 40, 4)}:
        return _heic_opener()
    for format_name, plugin in PLUGINS.items():
        importlib.import_module(f"PIL.{plugin}ImagePlugin")
        opener, accepts = Image.OPEN[format_name]
        verdict = accepts and accepts(header[:16])
        if isinstance(verdict, str):
            raise InputError(f"this build of Pillow has no {format_name} decoder")
        if verdict:
            return opener
    return None


def _heic_opener() -> Opener:
    try:
        opener: Opener = importlib.import_module("pillow_heif").HeifImageFile
    except ImportError:
        raise InputError(
            "HEIC needs an extra: pip install 'fleetocr[heic]' (it adds pillow-heif, whose wheels are GPL)"
        ) from None
    return opener


def open_pil_image(image: Image.Image) -> OnePicture:
    """Its current frame, copied at once: the image stays the caller's to change."""
    check_size(*image.size)
    with muted():
        pixels = pixels_of(image)
    return OnePicture(lambda: pixels)


class ImageFile:
    def __init__(self, file: IO[bytes], opener: Opener) -> None:
        weakref.finalize(self, file.close)
        self._lock = threading.Lock()
        with muted():
            self._image = opener(file, "")
            self._frames = self._page_frames()
        self.page_count = len(self._frames)

    def _page_frames(self) -> list[int]:
        image = self._image
        # A phone's JPEG holds previews and depth maps after the picture.
        if image.format == "MPO" or not getattr(image, "is_animated", False):
            return [image.tell()]
        if image.format != "TIFF":
            return list(range(image.n_frames))
        frames = []
        with suppress(EOFError):
            while True:
                if not image.tag_v2.get(SUBFILE_TYPE_TAG, 0) & THUMBNAIL_OR_MASK:
                    frames.append(image.tell())
                image.seek(image.tell() + 1)
        return frames or [0]

    def decode(self, index: int) -> Picture:
        with self._lock, muted():
            image = self._image
            image.seek(self._frames[index])
            check_size(*image.size)
            if image.format == "TIFF":
                # Pillow turns a TIFF while it loads it, so the size that it decodes is another.
                in_place = orientation_of(image) == 1
            else:
                # The frames of an animation are drawn over each other.
                in_place = image.format in ("JPEG", "MPO", "PNG", "BMP", "PPM") and self.page_count == 1
            return Picture(pixels_of(image, decode_in_place=in_place))
