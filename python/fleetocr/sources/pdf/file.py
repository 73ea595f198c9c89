"""A PDF as the caller's process sees it."""

import itertools
import math
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

import numpy as np

from fleetocr.concurrency import heap
from fleetocr.core.arrays import Pixels
from fleetocr.errors import InputError
from fleetocr.sources.document import Picture, SourceOptions, check_page_count, pixel_limit
from fleetocr.sources.pdf import limits, renderers
from fleetocr.sources.pdf.channel import Channel
from fleetocr.sources.pdf.page import Answer, PdfPage

# Or a file of many such pages would cost the limit for each.
MOST_LOST_RENDERERS = 2

_keys = itertools.count()


class PdfFile:
    def __init__(self, file: IO[bytes], options: SourceOptions) -> None:
        weakref.finalize(self, file.close).atexit = False
        self._file, self._options = file, options
        self._size = file.seek(0, os.SEEK_END)
        self._key = next(_keys)
        self._lock = threading.Lock()
        self._lost_renderers = 0
        with self._borrowed() as ask:
            answer = ask()()
        self.page_count: int = answer["page_count"]
        self.damage: str | None = answer["damage"]
        check_page_count(self.page_count, self._size)

    def decode(self, index: int) -> Picture:
        with self._borrowed() as ask:
            answer = ask(open=self._opening(index), render=[{}], close=True)()
        return Picture(answer["pictures"][0], answer["dpi"])

    def contents(self) -> bytes:
        with self._lock:
            self._file.seek(0)
            return self._file.read()

    def try_unpacking(self) -> None:
        """Refuse a file that passes the limits when all its objects are unpacked, as saving it would."""
        with self._borrowed() as ask:
            ask(unpack=True)()

    def survey(self, index: int) -> dict[str, Any]:
        """A page's `corners`, and the `columns` of its searchable text. Do not render it afterwards."""
        with self._borrowed() as ask:
            return ask(survey=index)()

    @contextmanager
    def opened(self, index: int) -> Iterator[PdfPage]:
        """The page stays loaded in one renderer, which serves nobody else meanwhile."""
        with self._borrowed() as ask:
            yield (page := PdfPage(ask, self._opening(index)))
            page.close()

    def _opening(self, index: int) -> dict[str, Any]:
        dpi = self._options.dpi
        return {"index": index, "dpi": dpi and float(dpi), "pixel_limit": float(pixel_limit())}

    @contextmanager
    def _borrowed(self) -> Iterator[Callable[..., Answer]]:
        with renderers.borrowed(self._key) as renderer:
            try:
                yield partial(self._ask, renderer)
                return
            except _Refused as refused:
                # It has answered in full, so it can serve again.
                reason = str(refused)
        raise InputError(reason)

    def _ask(self, renderer: renderers.Renderer, **request: Any) -> Answer:
        if self._lost_renderers >= MOST_LOST_RENDERERS:
            raise _Refused("it was not tried, as other pages of this file have passed the limits")
        seconds, memory = limits.seconds_for(self._size), limits.memory_for(self._size)
        request |= {"key": self._key, "size": self._size, "password": self._options.password}
        # If the renderer is lost, its answer will tell.
        with suppress(BrokenPipeError):
            renderer.channel.send(seconds=seconds, memory=memory, **request)
        return partial(self._await, renderer, seconds, memory)

    def _await(self, renderer: renderers.Renderer, seconds: float, memory: int) -> dict[str, Any]:
        try:
            answer = self._answer(renderer.channel)
        except EOFError, BrokenPipeError:
            self._lost_renderers += 1
            if renderer.stop() == limits.OUT_OF_TIME:
                raise InputError(f"it takes over the limit of {seconds:.0f} s to render") from None
            raise InputError(
                f"it crashed the PDF renderer, or needs over the limit of {memory / 1e9:.1f} GB"
            ) from None
        if "error" in answer:
            raise _Refused(answer["error"])
        return answer

    def _answer(self, channel: Channel) -> dict[str, Any]:
        pictures: list[Pixels] = []
        columns = {}
        while True:
            match channel.receive():
                case {"read": [offset, count]}:
                    with self._lock:
                        self._file.seek(offset)
                        data = self._file.read(count)
                    if len(data) < count:
                        raise InputError("it was cut short while it was being read")
                    channel.send_bytes(data)
                case {"band": band}:
                    if not band["top"]:
                        pictures.append(heap.recycled(math.prod(band["shape"])).reshape(band["shape"]))
                    channel.receive_into(pictures[-1][band["top"] : band["bottom"]])
                case {"columns": kinds}:
                    record = np.dtype([(name, code, (count,)) for name, code, count in kinds])
                    [values] = np.frombuffer(channel.receive_bytes(record.itemsize), record)
                    columns = {name: values[name].copy() for name, _, _ in kinds}
                case answer:
                    return answer | {
                        "pictures": [pixels[:, :, :3] for pixels in pictures],
                        "columns": columns,
                    }


class _Refused(InputError):
    pass
