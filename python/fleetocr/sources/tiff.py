"""The pages of a TIFF, and the damage that Pillow and libtiff pass over."""

import ctypes
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import IO, Any

from fleetocr.errors import CUT_SHORT, InputError

SUBFILE_TYPE, RESOLUTIONS, RESOLUTION_UNIT, COLOUR_PROFILE = 254, (282, 283), 296, 34675
INCH, CENTIMETRE = 2, 3
THUMBNAIL_OR_MASK = 0b101
# The tags of the offsets and the lengths of strips, and of tiles.
PIECES = (273, 279), (324, 325)
# A Group 3 fax recovers at the next row. A bad code in Group 4 loses the rest of the strip.
FATAL_MODULE = b"Fax4Decode"


def page_frames(image: Any, file: IO[bytes]) -> tuple[list[int], bool]:
    """The frames that are pages, and whether the chain of directories reaches its end."""
    frames = []
    for frame, following in enumerate(_links(file)):
        try:
            image.seek(frame)
        except EOFError:
            break
        except Exception:
            # Pillow has read the tags. If this is a page, decoding it will say what is wrong.
            pass
        # Pillow stops at a value that lies past the end of the file, and keeps the last directory's link.
        if image.tag_v2.next != following:
            break
        if not image.tag_v2.get(SUBFILE_TYPE, 0) & THUMBNAIL_OR_MASK:
            frames.append(frame)
        if not following:
            return frames or [0], True
    return frames, False


def _links(file: IO[bytes]) -> Iterator[int]:
    """The offset of the next directory, from each one that is whole."""

    def number(kind: str, offset: int) -> int:
        file.seek(offset)
        return int(struct.unpack(order + kind, file.read(struct.calcsize(order + kind)))[0])

    file.seek(0)
    order = "<" if file.read(2) == b"II" else ">"
    is_big = number("H", 2) == 43
    count, entry_bytes, link = ("Q", 20, "Q") if is_big else ("H", 12, "L")
    offset, seen = number(link, 8 if is_big else 4), set()
    with suppress(struct.error, OverflowError, OSError):
        while offset and offset not in seen:
            seen.add(offset)
            offset = number(link, offset + struct.calcsize(count) + entry_bytes * number(count, offset))
            yield offset


def seek(image: Any, frame: int, file_bytes: int) -> None:
    """Go to a page, and check that its pixels are all in the file."""
    if image.tell() == frame > 0:
        # After a failed seek Pillow stands at this frame with another's layout, and would not try again.
        with suppress(Exception):
            image.seek(0)
    image.seek(frame)
    _forget_other_pages(image.info, image.tag_v2)
    # Pillow notices when raw pixels end early, and some writers overstate their length.
    for offsets, lengths in PIECES if image.info.get("compression") != "raw" else ():
        pieces = zip(image.tag_v2.get(offsets, ()), image.tag_v2.get(lengths, ()), strict=False)
        if any(offset + length > file_bytes for offset, length in pieces):
            raise InputError(CUT_SHORT)


def _forget_other_pages(info: dict[str, Any], tags: Any) -> None:
    """Where this page has none, Pillow keeps another's resolution and profile."""
    if tags.get(RESOLUTION_UNIT, INCH) not in (INCH, CENTIMETRE) or 0 in map(tags.get, RESOLUTIONS):
        info.pop("dpi", None)
    if COLOUR_PROFILE not in tags:
        info.pop("icc_profile", None)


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
    except (AttributeError, OSError):
        return None
    install.argtypes, install.restype = [_Handler], _Handler
    previous, handler = None, _Handler(handle)
    # libtiff holds it for good.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(handler))
    previous = install(handler)
    return handler
