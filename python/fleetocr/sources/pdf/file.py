"""A PDF as the caller's process sees it."""

import itertools
import os
import threading
import weakref
from typing import IO, Any

import numpy as np

from fleetocr.errors import InputError
from fleetocr.sources.document import Picture, SourceOptions, check_page_count, pixel_limit
from fleetocr.sources.pdf import limits, renderers
from fleetocr.sources.pdf.channel import Channel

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
        answer = self._ask()
        self.page_count: int = answer["page_count"]
        self.damage: str | None = answer["damage"]
        check_page_count(self.page_count, self._size)

    def decode(self, index: int) -> Picture:
        dpi = self._options.dpi
        answer = self._ask(index=index, dpi=dpi and float(dpi), pixel_limit=float(pixel_limit()))
        return Picture(answer["pixels"][:, :, :3], answer["dpi"])

    def _ask(self, **request: Any) -> dict[str, Any]:
        seconds, memory = limits.seconds_for(self._size), limits.memory_for(self._size)
        request |= {"key": self._key, "size": self._size, "password": self._options.password}
        with renderers.borrowed(self._key) as renderer:
            if self._lost_renderers >= MOST_LOST_RENDERERS:
                answer = {"error": "it was not tried, as other pages of this file have passed the limits"}
            else:
                try:
                    renderer.channel.send(seconds=seconds, memory=memory, **request)
                    answer = self._answer(renderer.channel)
                except (EOFError, BrokenPipeError):
                    self._lost_renderers += 1
                    if renderer.stop() == limits.OUT_OF_TIME:
                        raise InputError(f"it takes over the limit of {seconds:.0f} s to render") from None
                    raise InputError(
                        f"it crashed the PDF renderer, or needs over the limit of {memory / 1e9:.1f} GB"
                    ) from None
        if "error" in answer:
            raise InputError(answer["error"])
        return answer

    def _answer(self, channel: Channel) -> dict[str, Any]:
        picture: dict[str, Any] = {}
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
                    picture = picture or {"pixels": np.empty(band["shape"], np.uint8), "dpi": band["dpi"]}
                    channel.receive_into(picture["pixels"][band["top"] : band["bottom"]])
                case answer:
                    return answer | picture
