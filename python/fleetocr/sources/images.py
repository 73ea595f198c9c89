"""Image files and PIL images."""

import importlib
import math
import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import IO, Any

import numpy as np
from PIL import Image

from fleetocr.core.arrays import Pixels
from fleetocr.errors import CUT_SHORT, InputError
from fleetocr.sources import gif, jpeg, tiff
from fleetocr.sources.document import (
    OnePicture,
    Picture,
    SourceOptions,
    check_page_count,
    check_size,
    pixel_limit,
    too_many_pixels,
)
from fleetocr.sources.pillow import muted, orientation_of, pixels_of

type Opener = Callable[[IO[bytes], str], Any]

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


def open_pil_image(image: Image.Image, options: SourceOptions) -> OnePicture:
    """Its current frame, copied at once: the image stays the caller's to change."""
    check_size(*image.size)
    with _decoding(image.format):
        pixels = pixels_of(image, square=options.square_pixels)
    return OnePicture(lambda: pixels)


def open_image_file(file: IO[bytes], opener: Opener, options: SourceOptions) -> ImageFile:
    is_tiff = getattr(opener, "format", None) == "TIFF"
    return _Tiff(file, options) if is_tiff else _Frames(file, opener, options)


class ImageFile(ABC):
    page_count: int
    damage: str | None

    def __init__(self, file: IO[bytes], options: SourceOptions) -> None:
        weakref.finalize(self, file.close).atexit = False
        self._file, self._square = file, options.square_pixels
        self._lock = threading.Condition()

    def _set_pages(self, count: int, whole: bool, pixels_each: int) -> None:
        check_page_count(count, self._file.seek(0, os.SEEK_END), pixels_each)
        self.page_count, self.damage = count, None if whole else CUT_SHORT

    def contents(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    @abstractmethod
    def frame(self, index: int) -> AbstractContextManager[Image.Image]:
        """A page as a PIL image, which has the file to itself within the block."""

    @abstractmethod
    def decode(self, index: int) -> Picture: ...


class _Tiff(ImageFile):
    def __init__(self, file: IO[bytes], options: SourceOptions) -> None:
        super().__init__(file, options)
        self._pages, whole = tiff.page_directories(file)
        pixels = sum(page.pixels for page in self._pages if page.pixels <= pixel_limit())
        self._set_pages(len(self._pages), whole, pixels // max(1, len(self._pages)))

    @contextmanager
    def frame(self, index: int) -> Iterator[Image.Image]:
        with self._lock, _decoding("TIFF"):
            image = tiff.open_page(self._file, self._pages[index])
            check_size(*image.size)
            yield image

    def decode(self, index: int) -> Picture:
        with self.frame(index) as image:
            # Pillow turns a TIFF while it loads it.
            return Picture(pixels_of(image, decode_in_place=orientation_of(image) == 1, square=self._square))


class _Frames(ImageFile):
    """One picture, or an animation."""

    def __init__(self, file: IO[bytes], opener: Opener, options: SourceOptions) -> None:
        super().__init__(file, options)
        self._opener = opener
        self._wanted: list[int] = []
        with _decoding(None):
            self._image = self._open()
            self._frames, whole = self._page_frames()
        self._set_pages(len(self._frames), whole, math.prod(self._image.size))

    def _open(self) -> Any:
        self._file.seek(0)
        return self._opener(self._file, "")

    def _page_frames(self) -> tuple[Sequence[int], bool]:
        image = self._image
        if image.format == "GIF":
            count, whole = gif.count_frames(self._file)
            return range(count), whole
        # A phone's JPEG holds previews and depth maps after the picture.
        if image.format == "MPO" or not getattr(image, "is_animated", False):
            return [image.tell()], True
        return range(image.n_frames), True

    @contextmanager
    def frame(self, index: int) -> Iterator[Image.Image]:
        frame = self._frames[index]
        with self._turn(frame), _decoding(self._image.format):
            if frame < self._image.tell():
                # Pillow fails to rewind an animated PNG from a frame before its last.
                self._image = self._open()
            self._image.seek(frame)
            check_size(*self._image.size)
            yield self._image

    @contextmanager
    def _turn(self, frame: int) -> Iterator[None]:
        """Earlier frames go first, as to go back in an animation is to decode it again from its start."""
        self._wanted.append(frame)
        with self._lock:
            try:
                self._lock.wait_for(lambda: frame == min(self._wanted))
                yield
            finally:
                self._wanted.remove(frame)
                self._lock.notify_all()

    def decode(self, index: int) -> Picture:
        with self.frame(index) as image:
            if image.format in ("JPEG", "MPO"):
                return Picture(self._whole_jpeg())
            # Pillow decodes the next frame into the memory of the last.
            in_place = self.page_count == 1 and image.format in ("PNG", "BMP", "PPM")
            return Picture(pixels_of(image, decode_in_place=in_place, square=self._square))

    def _whole_jpeg(self) -> Pixels:
        image = self._image
        jpeg.check_scans(data := self.contents())
        if not jpeg.is_whole(data):
            raise InputError(CUT_SHORT)
        pixels = pixels_of(image, decode_in_place=True, square=self._square)
        # After an early end marker the rest is mid-grey.
        ends_in_grey = np.all(np.equal(image.getpixel((-1, -1)), 128)) and "progressive" not in image.info
        if ends_in_grey and not jpeg.fills_its_rows(data.removesuffix(jpeg.END)):
            raise InputError(CUT_SHORT)
        return pixels


@contextmanager
def _decoding(format_name: str | None) -> Iterator[None]:
    try:
        with muted(), tiff.catching_errors() if format_name == "TIFF" else nullcontext():
            yield
    except Image.DecompressionBombError:
        raise too_many_pixels("it") from None
