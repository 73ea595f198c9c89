"""Returning freed memory to the system."""

import ctypes
import itertools
import sys
from contextlib import suppress

HUGE_PAGE = 30_000_000
# Pages of changing sizes leave holes too, a few kilobytes each.
PAGES_BETWEEN_TRIMS = 128

_pages_read = itertools.count(1)


def after_page(pixels: int) -> None:
    if next(_pages_read) % PAGES_BETWEEN_TRIMS == 0 or pixels > HUGE_PAGE:
        trim()


def trim() -> None:
    """glibc keeps the freed blocks that lie under a live one, however large."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
