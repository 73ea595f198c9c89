"""Anything a user passes, to pages of pixels.

Opening a source reads only its header. Decoding is left to `PendingPage.decode`, which any thread may call.
"""

import io
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Set
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import IO, TYPE_CHECKING, Any, cast

import numpy as np

from fleetocr.errors import CUT_SHORT, Error, InputError, OutOfMemoryError
from fleetocr.sources.digest import digest
from fleetocr.sources.document import Document, OnePicture, Picture
from fleetocr.sources.document import SourceOptions as SourceOptions
from fleetocr.sources.ndarrays import array_pixels

if TYPE_CHECKING:
    from PIL import Image

    from fleetocr.sources.pdf.file import PdfFile
    from fleetocr.sources.pdf.page import PdfPage

type Source = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | np.ndarray[Any, Any]
)

# The PDF standard's readers accept this much before the signature.
HEADER_BYTES = 1024


@dataclass(frozen=True, slots=True)
class PendingPage:
    document: Document
    number: int
    path: str | None
    name: str
    # Of the file at `path`.
    digest: str | None

    def decode(self) -> Picture:
        with self.naming_faults():
            if self.number > self.document.page_count:
                raise InputError(self.document.damage or "it has no such page")
            return self.document.decode(self.number - 1)

    @property
    def is_pdf(self) -> bool:
        return hasattr(self.document, "opened") and self.number <= self.document.page_count

    @contextmanager
    def opened(self) -> Iterator[PdfPage]:
        """For a page of a PDF, which has more to give than pixels."""
        with self.naming_faults(), cast("PdfFile", self.document).opened(self.number - 1) as page:
            yield page

    def naming_faults(self) -> AbstractContextManager[None]:
        return _naming(self.name, self.path, self.number if _count(self.document) > 1 else None)


def only_page(source: Source, options: SourceOptions) -> PendingPage:
    page = first_page(source, options)
    with _naming(page.name, page.path):
        if page.document.damage:
            raise InputError(page.document.damage)
        if (count := page.document.page_count) > 1:
            raise InputError(f"it has {count} pages; use read_many, which gives each of them")
    return page


def count_pages(source: Source, *, password: str | None = None) -> int:
    return _count(first_page(source, SourceOptions(password=password)).document)


def each_page(
    sources: Source | Iterable[Source], options: SourceOptions, numbers: range | Set[int] | None
) -> Iterator[PendingPage | InputError]:
    """The chosen pages of each source, or in their place the reason why it cannot be opened."""
    single = _is_source(sources) or not isinstance(sources, Iterable)
    each: Iterable[Any] = [sources] if single else sources  # type: ignore[assignment]
    ends = (numbers[0], numbers[-1]) if isinstance(numbers, range) else numbers
    highest = math.inf if ends is None else max(ends)
    for source in each:
        try:
            # The caller may refill a frame buffer, or seek in an image, while its page still waits.
            first = first_page(source, options, copy=not single)
            count = first.document.page_count
            chosen = [number for number in range(1, count + 1) if numbers is None or number in numbers]
            if first.document.damage and highest > count:
                chosen.append(count + 1)
            if not chosen:
                with _naming(first.name, first.path):
                    raise InputError(f"it has none of the pages asked for; its last is page {count}")
        except InputError as error:
            yield error
        else:
            yield from (replace(first, number=number) for number in chosen)


def has_signature(path: str) -> bool:
    """Whether the file plainly starts as a PDF or a picture does, even if it cannot be opened."""
    from fleetocr.sources.images import find_opener

    with open(path, "rb") as file:
        header = file.read(HEADER_BYTES)
    try:
        # The signatures of BMP and PNM are two letters, with which any text may start.
        is_picture = not header.startswith((b"BM", b"P")) and find_opener(header)
    except InputError:
        # Its format is known, but the decoder is not installed.
        return True
    return bool(is_picture or re.search(rb"(?m)^%PDF-\d", header))


def refuse_url(path: str, then: str) -> None:
    if re.match(r"[A-Za-z][\w+.-]+://|data:\w+/", path):
        raise InputError(f"URLs are not fetched; download the file and {then}")


def release() -> None:
    """End the PDF renderers that are not at work. They start again when they are needed."""
    if renderers := sys.modules.get("fleetocr.sources.pdf.renderers"):
        renderers.stop_idle()


def _count(document: Document) -> int:
    """All that a damaged file has lost counts as one page, which fails in its turn."""
    return document.page_count + bool(document.damage)


def _is_source(value: object) -> bool:
    kinds = (str, os.PathLike, bytes, bytearray, memoryview, np.ndarray)
    return isinstance(value, kinds) or hasattr(value, "read") or _is_pil_image(value)


def _is_pil_image(value: object) -> bool:
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def first_page(source: Any, options: SourceOptions, *, copy: bool = False) -> PendingPage:
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
    name = path or getattr(source, "filename", None) or getattr(source, "name", None)
    name = name if isinstance(name, str) else f"the given {type(source).__name__}"
    with _naming(name, path):
        document, known_as = _open(source, path, options, copy)
        return PendingPage(document, 1, path, name, known_as)


def _open(source: Any, path: str | None, options: SourceOptions, copy: bool) -> tuple[Document, str | None]:
    if isinstance(source, np.ndarray):
        array = source.copy() if copy else source
        return OnePicture(lambda: array_pixels(array, bgr=options.bgr)), None
    if _is_pil_image(source):
        from fleetocr.sources.images import open_pil_image

        return open_pil_image(source, options), None
    if path is not None:
        refuse_url(path, "pass its bytes")
    with ExitStack() as on_failure:
        file = on_failure.enter_context(_in_memory(source) if path is None else _from_disk(path))
        opened = _open_file(file, options), path and digest(file)
        on_failure.pop_all()
        return opened


def _from_disk(path: str) -> IO[bytes]:
    file = open(path, "rb")  # noqa: SIM115
    if file.seekable():
        return file
    with file:
        return io.BytesIO(file.read())


def _in_memory(source: Any) -> IO[bytes]:
    if isinstance(source, io.TextIOBase):
        raise InputError("it is open in text mode; open it with 'rb'")
    if hasattr(source, "read"):
        # As in Pillow, a file is read from its start: one that was just written stands at its end.
        if getattr(source, "seekable", bool)():
            source.seek(0)
        source = source.read()
    if not isinstance(source, bytes | bytearray | memoryview):
        hint = "; read_many takes several" if isinstance(source, list | tuple) else ""
        raise InputError(f"pass a path, bytes, a binary file, a PIL image or a NumPy array{hint}")
    return io.BytesIO(source if isinstance(source, bytes) else bytes(source))


def _open_file(file: IO[bytes], options: SourceOptions) -> Document:
    from fleetocr.sources.images import FORMAT_NAMES, find_opener, open_image_file

    header = file.read(HEADER_BYTES)
    file.seek(0)
    if not header:
        raise InputError("it is empty")
    if not header.startswith(b"%PDF-") and (opener := find_opener(header)):
        return open_image_file(file, opener, options)
    if b"%PDF-" in header:
        from fleetocr.sources.pdf.file import PdfFile

        return PdfFile(file, options)
    raise InputError(f"it is not a PDF or an image in a known format ({FORMAT_NAMES})")


@contextmanager
def _naming(name: str, path: str | None, number: int | None = None) -> Iterator[None]:
    """Raise whatever goes wrong as an InputError that names the file. Decoders raise many kinds."""
    try:
        yield
    except MemoryError as cause:
        raise _named(OutOfMemoryError, "there is not enough memory", name, path, number) from cause
    except InputError as error:
        raise _named(type(error), str(error), name, path, number) from error.__cause__
    except Error, CancelledError:
        # A model, or a Reader that is closing, has failed while a PDF page was open.
        raise
    except Exception as cause:
        reason = getattr(cause, "strerror", None) or f"{CUT_SHORT} ({cause})"
        raise _named(InputError, reason, name, path, number) from cause


def _named(
    kind: type[InputError], reason: str, name: str, path: str | None, number: int | None
) -> InputError:
    place = name if len(name) < 500 else f"{name[:60]}..."
    error = kind(f"Cannot read {f'page {number} of ' if number else ''}{place}: {reason}")
    error.source, error.number = path, number
    return error
