"""The pages of a TIFF, and the damage that Pillow and libtiff pass over.

Each page is opened as an image of its own. Pillow's `seek` carries one page's tags and memory to the next,
takes the end of a cut file for the end of its pages, and grows slower with every page.
"""

import ctypes
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import IO, Any, NamedTuple, cast

from fleetocr.errors import CUT_SHORT, InputError

SUBFILE_TYPE, WIDTH, HEIGHT, FIRST_PRIVATE_TAG = 254, 256, 257, 32768
THUMBNAIL_OR_MASK = 0b101
# The tags of the offsets and the lengths of strips, and of tiles.
PIECES = (273, 279), (324, 325)
# The bytes in a value, by the number of its type.
TYPE_BYTES = dict(enumerate((1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8), start=1))
# A Group 3 fax recovers at the next row. A bad code in Group 4 loses the rest of the strip.
FATAL_MODULE = b"Fax4Decode"


class Directory(NamedTuple):
    # The file's header, as it would be if this were its first directory.
    header: bytes
    pixels: int
    is_page: bool


def page_directories(file: IO[bytes]) -> tuple[list[Directory], bool]:
    """The directories of the pages, and whether their chain reaches its end."""
    directories, whole = list[Directory](), False
    with suppress(EOFError):
        directories.extend(_chain(file))
        whole = True
    pages = [directory for directory in directories if directory.is_page]
    return pages or (directories[:1] if whole else []), whole and bool(directories)


def _chain(file: IO[bytes]) -> Iterator[Directory]:
    """Raises EOFError at the first directory that is not all in the file."""

    def read(offset: int, size: int) -> bytes:
        if offset + size > file_bytes:
            raise EOFError
        file.seek(offset)
        return file.read(size)

    def number(data: bytes) -> int:
        return int.from_bytes(data, "little" if order == "<" else "big")

    room = file_bytes = file.seek(0, os.SEEK_END)
    order = "<" if read(0, 2) == b"II" else ">"
    count_bytes, link_bytes, layout = (8, 8, "HHQ8s") if number(read(2, 2)) == 43 else (2, 4, "HHL4s")
    signature, link, seen = read(0, link_bytes), read(link_bytes, link_bytes), set()
    while offset := number(link):
        size = number(read(offset, count_bytes)) * struct.calcsize(order + layout)
        # Directories that overlap would let a small file take hours.
        if offset in seen or (room := room - size) < 0:
            raise EOFError
        seen.add(offset)
        entries, values = read(offset + count_bytes, size + link_bytes), {}
        for tag, kind, count, value in struct.iter_unpack(order + layout, entries[:size]):
            if (length := count * TYPE_BYTES.get(kind, 0)) <= link_bytes:
                values[tag] = number(value[:length])
            elif number(value) + length > file_bytes and tag < FIRST_PRIVATE_TAG:
                raise EOFError
        pixels = values.get(WIDTH, 0) * values.get(HEIGHT, 0)
        yield Directory(signature + link, pixels, not values.get(SUBFILE_TYPE, 0) & THUMBNAIL_OR_MASK)
        link = entries[size:]


def open_page(file: IO[bytes], directory: Directory) -> Any:
    """The page as a PIL image, if its pixels are all in the file."""
    from PIL.TiffImagePlugin import TiffImageFile

    file_bytes = file.seek(0, os.SEEK_END)
    file.seek(0)
    image = TiffImageFile(cast(IO[bytes], _WithHeader(file, directory.header)))
    # Pillow notices when raw pixels end early, and some writers overstate their length.
    for offsets, lengths in PIECES if image.info.get("compression") != "raw" else ():
        pieces = zip(image.tag_v2.get(offsets, ()), image.tag_v2.get(lengths, ()), strict=False)
        if any(offset + length > file_bytes for offset, length in pieces):
            raise InputError(CUT_SHORT)
    return image


class _WithHeader:
    """A file whose first bytes read as `header`."""

    def __init__(self, file: IO[bytes], header: bytes) -> None:
        self._file, self._header = file, header

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, size: int = -1) -> bytes:
        start, data = self._file.tell(), self._file.read(size)
        header = self._header[start : start + len(data)]
        return header + data[len(header) :]


_Handler = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
_this_thread = threading.local()


@contextmanager
def catching_errors() -> Iterator[None]:
    """libtiff writes its errors to standard error. On this thread, keep them from it and act on them."""
    _error_handler()
    _this_thread.modules = modules = set[bytes]()
    try:
        yield
    finally:
        _this_thread.modules = None
    if FATAL_MODULE in modules:
        raise InputError(CUT_SHORT)


@cache
def _error_handler() -> object:
    """None where Pillow's libtiff exports nothing, as on Windows."""

    def handle(module: bytes, layout: int, arguments: int) -> None:
        if (modules := getattr(_this_thread, "modules", None)) is not None:
            modules.add(module)
        elif previous:
            previous(module, layout, arguments)

    try:
        install = ctypes.CDLL(import_module("PIL._imaging").__file__).TIFFSetErrorHandler
    except AttributeError, OSError:
        return None
    install.argtypes, install.restype = [_Handler], _Handler
    previous, handler = None, _Handler(handle)
    # libtiff holds it for good.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(handler))
    previous = install(handler)
    return handler
