"""Taking frames one at a time, and passing over those that repeat the last."""

import io
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace

import numpy as np

from fleetocr.errors import InputError
from fleetocr.frames.snapshot import Snapshot
from fleetocr.results import Page, Timings
from fleetocr.sources import Source


def check_frames(frames: object) -> None:
    """Some single pictures are iterable too, and their rows would pass for frames."""
    if isinstance(frames, np.ndarray) and frames.dtype != object:
        is_one = frames.ndim < 3 or (frames.ndim == 3 and frames.shape[2] in (1, 3, 4))
    else:
        is_one = isinstance(frames, str | bytes | bytearray | memoryview | io.IOBase)
    if is_one or not (isinstance(frames, Iterable) or hasattr(frames, "__getitem__")):
        raise InputError(f"read_frames takes an iterable of pictures; got one {type(frames).__name__}")


def each_frame(
    frames: Iterable[Source], read: Callable[[Source], Page], require_open: Callable[[], object]
) -> Generator[Page]:
    last, repeat = Snapshot(), None
    for frame in frames:
        require_open()
        # To decode an array with transparency or 16 bits costs far more than to compare it.
        if not (isinstance(frame, np.ndarray) and _is_plain(frame)):
            repeat = None
            yield read(frame)
        elif last.take(frame) or repeat is None:
            page = read(last.array)
            repeat = replace(page, timings=Timings())
            yield page
        else:
            yield repeat


def _is_plain(array: np.ndarray) -> bool:
    return array.flags.c_contiguous and array.dtype.kind == "u" and array.ndim in (2, 3) and array.size > 0
