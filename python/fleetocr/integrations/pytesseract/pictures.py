"""What pytesseract takes for an image, and the frame that Tesseract measures it in."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from fleetocr.core.geometry import Point, Quad
from fleetocr.errors import InputError
from fleetocr.formats.boxes import direction
from fleetocr.results import Line, Page, Word
from fleetocr.sources import PendingPage, Source, SourceOptions, count_pages, first_page
from fleetocr.sources.images import ImageFile
from fleetocr.sources.pillow import TRANSPOSED, muted, orientation_of

# Tesseract believes a file's resolution within these, and takes any other picture to have the least.
LEAST_DPI, MOST_DPI = 70, 2400


class Picture(NamedTuple):
    pending: PendingPage
    source: Source


class Frame(NamedTuple):
    """The pixels as they are stored: Tesseract obeys no EXIF orientation, and does not stretch a fax."""

    width: int
    height: int
    orientation: object = 1
    dpi: int = LEAST_DPI

    @property
    def upright_height(self) -> int:
        return self.width if self.orientation in TRANSPOSED else self.height

    def place(self, page: Page) -> Page:
        """A page that was read as a viewer shows it, in this frame."""
        if self.orientation == 1 and (self.width, self.height) == (page.width, page.height):
            return page

        def point(x: float, y: float) -> Point:
            across, down = x / page.width, y / page.height
            across = 1 - across if self.orientation in (2, 3, 6, 7) else across
            down = 1 - down if self.orientation in (3, 4, 7, 8) else down
            across, down = (down, across) if self.orientation in TRANSPOSED else (across, down)
            return across * self.width, down * self.height

        def moved(quad: Quad) -> Quad:
            a, b, c, d = (point(*corner) for corner in quad)
            return a, b, c, d

        def word(old: Word) -> Word:
            chars = tuple(replace(char, quad=moved(char.quad)) for char in old.chars)
            return replace(old, quad=moved(old.quad), chars=chars)

        def line(old: Line) -> Line:
            return replace(old, quad=moved(old.quad), detail=tuple(map(word, old.words)))

        heading = 1j ** (page.rotation // 90)
        start, end = (0, 0), (heading.real, heading.imag)
        rotation, _ = direction(moved((start, end, end, start)))
        lines, unread = tuple(map(line, page.lines)), tuple(map(moved, page.unread))
        return Page(lines, self.width, self.height, rotation, unread=unread)


def as_source(image: object) -> Source:
    if not isinstance(image, str | Image.Image | np.ndarray):
        raise TypeError("Unsupported image object")
    # An array means what it does to Pillow. The Reader agrees, with no copy, on bytes but grey with alpha.
    if isinstance(image, np.ndarray) and (image.dtype != np.uint8 or image.shape[2:] == (2,)):
        return Image.fromarray(image)
    return image


def open_pictures(image: Source) -> Iterator[Picture]:
    """An image, each page of a TIFF file, or the files that a text file lists."""
    try:
        first = first_page(image, SourceOptions())
    except InputError:
        if not (paths := _listed_paths(image)):
            raise
    else:
        yield from _pages(first, image)
        return
    for path in paths:
        yield from _pages(first_page(path, SourceOptions()), path)


def frame_of(picture: Picture, page: Page) -> Frame:
    """Call it once the picture is decoded. Before that, Pillow would decode a PNG to find its orientation."""
    document, source = picture.pending.document, picture.source
    if isinstance(source, np.ndarray):
        return Frame(page.width, page.height)
    opened: Any = (
        document.frame(picture.pending.number - 1) if isinstance(document, ImageFile) else nullcontext(source)
    )
    with picture.pending.naming_faults(), muted(), opened as image:
        # Pillow turns a TIFF as it loads it, and so does Tesseract.
        orientation = 1 if image.format == "TIFF" else orientation_of(image)
        # pytesseract saves an image from memory without its resolution.
        dpi = float(image.info.get("dpi", (0, 0))[1]) if image is not source else 0
        return Frame(
            image.width, image.height, orientation, round(dpi) if LEAST_DPI <= dpi <= MOST_DPI else LEAST_DPI
        )


def _pages(first: PendingPage, source: Source) -> Iterator[Picture]:
    document, count = first.document, 1
    if first.is_pdf:
        raise InputError(f"Tesseract reads no PDFs; fleetocr.Reader reads {first.name}")
    if isinstance(document, ImageFile):
        with first.naming_faults(), document.frame(0) as image:
            is_tiff = image.format == "TIFF"
        count = count_pages(source) if is_tiff else 1
    return (Picture(replace(first, number=number), source) for number in range(1, count + 1))


def _listed_paths(image: object) -> list[str]:
    """Empty unless it is a text file whose first line names a file."""
    if not (isinstance(image, str) and os.path.isfile(image) and os.access(image, os.R_OK)):
        return []
    paths = [os.fsdecode(line) for line in Path(image).read_bytes().splitlines() if line]
    return paths if paths and os.path.isfile(paths[0]) else []
