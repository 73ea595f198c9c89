"""Returning freed memory to the system."""

import ctypes
import sys
from contextlib import suppress


def trim() -> None:
    """glibc keeps the freed blocks that lie under a live one, however large."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
