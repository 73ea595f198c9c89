"""Taking memory from the system ahead of its use, and returning it."""

import ctypes
import itertools
import mmap
import sys
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray

from fleetocr.concurrency.workers import hasten

LARGE_ARRAY = 4_000_000
# It changes no content, and a kernel before 5.14 only refuses it.
MADV_POPULATE_WRITE = 23
HUGE_PAGE = 30_000_000
# Pages of changing sizes leave holes too, a few kilobytes each.
PAGES_BETWEEN_TRIMS = 128

_pages_read = itertools.count(1)


def after_page(pixels: int) -> None:
    if next(_pages_read) % PAGES_BETWEEN_TRIMS == 0 or pixels > HUGE_PAGE:
        trim()


def prefault(array: NDArray[Any]) -> None:
    """Have an idle thread map a fresh array's pages. Their faults are a quarter of the time to decode it."""

    def populate() -> None:
        start = ctypes.c_void_p(array.ctypes.data // mmap.PAGESIZE * mmap.PAGESIZE)
        ctypes.CDLL(None).madvise(start, ctypes.c_size_t(array.nbytes), MADV_POPULATE_WRITE)

    if sys.platform == "linux" and array.nbytes > LARGE_ARRAY:
        hasten(populate)


def trim() -> None:
    """glibc keeps the freed blocks that lie under a live one, however large."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
