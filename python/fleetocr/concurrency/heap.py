"""Taking memory from the system ahead of its use, and returning it."""

import ctypes
import itertools
import mmap
import sys
import weakref
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.concurrency.workers import hasten

LARGE_ARRAY = 4_000_000
# It changes no content, and a kernel before 5.14 only refuses it.
MADV_POPULATE_WRITE = 23
HUGE_PAGE = 30_000_000
# Pages of changing sizes leave holes too, a few kilobytes each.
PAGES_BETWEEN_TRIMS = 128
# In bytes: a picture of 20 megapixels.
LARGEST_SPARE = 80_000_000

_pages_read = itertools.count(1)
_spare = deque[NDArray[np.uint8]](maxlen=1)


def after_page(pixels: int) -> None:
    if next(_pages_read) % PAGES_BETWEEN_TRIMS == 0 or pixels > HUGE_PAGE:
        trim()


def zeros(size: int) -> NDArray[np.uint8]:
    block = np.zeros(size, np.uint8)
    prefault(block)
    return block


def recycled(size: int) -> NDArray[np.uint8]:
    """Bytes that may hold an earlier picture, for a caller who writes them all. They cost no page faults."""
    if size <= LARGE_ARRAY:
        return zeros(size)
    try:
        block = _spare.pop()
    except IndexError:
        block = zeros(0)
    if len(block) < size:
        del block
        block = zeros(size)
    # This array is the base of all its views, so it outlives them.
    lent = np.frombuffer(block.data[:size], np.uint8)
    if len(block) <= LARGEST_SPARE:
        weakref.finalize(lent, _spare.append, block).atexit = False
    return lent


def prefault(array: NDArray[Any]) -> None:
    """Have an idle thread map a fresh array's pages. Their faults are a quarter of the time to decode it."""

    def populate() -> None:
        start = ctypes.c_void_p(array.ctypes.data // mmap.PAGESIZE * mmap.PAGESIZE)
        ctypes.CDLL(None).madvise(start, ctypes.c_size_t(array.nbytes), MADV_POPULATE_WRITE)

    if sys.platform == "linux" and array.nbytes > LARGE_ARRAY:
        hasten(populate)


def trim() -> None:
    """glibc keeps the freed blocks that lie under a live one, however large."""
    _spare.clear()
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
