"""One PDFium call for each of many characters or objects, with no Python between the calls."""

import ctypes
from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from fleetocr import _native

_plain_functions: dict[str, Callable[..., Any]] = {}


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def plain(function: Any) -> Callable[..., Any]:
    """The same function, with integers for its pointers. That is several times as fast."""
    if function.__name__ not in _plain_functions:
        result = ctypes.c_size_t if hasattr(function.restype, "contents") else function.restype
        arguments = (ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in function.argtypes)
        # These calls are too short to be worth letting go of the GIL.
        _plain_functions[function.__name__] = ctypes.PYFUNCTYPE(result, *arguments)(address(function))
    return _plain_functions[function.__name__]


def returned(function: Any, *arguments: int | Sequence[int]) -> list[int]:
    """Each argument has a pointer or an int for each call, or one for them all."""
    returns_pointer = hasattr(function.restype, "contents")
    return _native.call_each(address(function), _count(arguments), arguments, returns_pointer)


def written(function: Any, code: str, widths: Sequence[int], *arguments: int | Sequence[int]) -> Any:
    """An array of what the calls write through their last pointers, each `widths` numbers wide."""
    values = array(code, [0]) * (_count(arguments) * sum(widths))
    start, size = values.buffer_info()[0], values.itemsize
    end, step = start + len(values) * size, sum(widths) * size
    places = (range(start + offset * size, end, step) for offset in accumulate([0, *widths[:-1]]))
    returned(function, *arguments, *places)
    return values


def _count(arguments: Sequence[int | Sequence[int]]) -> int:
    return next(len(argument) for argument in arguments if not isinstance(argument, int))
