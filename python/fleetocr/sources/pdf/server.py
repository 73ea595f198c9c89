"""A renderer's side of the channel. It keeps one file open, and asks the caller for its bytes."""

import io
import os
from contextlib import suppress
from typing import IO, Any

from fleetocr.errors import CUT_SHORT, InputError
from fleetocr.sources.pdf.channel import Channel
from fleetocr.sources.pdf.limits import Guard
from fleetocr.sources.pdf.listing import Columns
from fleetocr.sources.pdf.profiles import without_srgb_profiles
from fleetocr.sources.pdf.rendering import OpenPdf

# A file of up to this many bytes is fetched at once, as each request waits for the caller's GIL.
SMALL_FILE = 4 << 20


def main() -> None:
    channel = Channel(io.FileIO(0), io.FileIO(os.dup(1), "w"))
    # What a library prints must not pass for an answer.
    os.dup2(2, 1)
    serve(channel, Guard())
    os._exit(0)


def serve(channel: Channel, guard: Guard | None) -> None:
    """Answer until the caller closes the channel."""
    key, pdf = None, None
    with suppress(EOFError, BrokenPipeError):
        channel.send(ready=True)
        while request := channel.receive():
            if guard:
                guard.arm(request["seconds"], request["memory"])
            try:
                if pdf is None or key != request["key"]:
                    if pdf:
                        pdf.close()
                        pdf = None
                    key, pdf = request["key"], _open(channel, request["size"], request["password"])
                _answer(channel, pdf, request)
            except InputError as error:
                channel.send(error=str(error))
            except MemoryError:
                channel.send(error="it needs more memory than a PDF page may take")
            except Exception as error:
                channel.send(error=f"{CUT_SHORT} ({error})")
            if guard:
                guard.disarm()
    if pdf:
        pdf.close()
    channel.close()


def _open(channel: Channel, size: int, password: str | None) -> OpenPdf:
    if size <= SMALL_FILE:
        content = without_srgb_profiles(_CallersFile(channel, size).read(size))
        return OpenPdf(lambda: io.BytesIO(content), password)

    def view() -> IO[bytes]:
        return io.BufferedReader(_CallersFile(channel, size), 1 << 16)

    return OpenPdf(view, password)


def _answer(channel: Channel, pdf: OpenPdf, request: dict[str, Any]) -> None:
    """A request may open a page, list or render the open one, and close it, in that order."""
    answer: dict[str, Any] = {"page_count": pdf.page_count, "damage": pdf.damage}
    if page := pdf.open_page(**request["open"]) if "open" in request else pdf.page:
        answer |= {"dpi": page.dpi, "page_size": page.size}
        if "list" in request and (listing := page.listing(request["list"])):
            fonts, columns = listing
            _send_columns(channel, columns)
            answer |= {"fonts": fonts, "corners": page.corners()}
        for view in request.get("render", ()):
            for header, pixels in page.render(**view):
                channel.send(band=header)
                channel.send_bytes(pixels)
        if "close" in request:
            page.facts.finish_checks()
    if "unpack" in request:
        pdf.unpack()
    if "survey" in request:
        answer["corners"], columns = pdf.survey(request["survey"])
        if columns["codes"]:
            _send_columns(channel, columns)
    channel.send(**answer)
    if "close" in request:
        pdf.close_page()
    elif page and "fonts" in answer and "foresee" in request:
        # No answer is due. If this fails, so will the request for it.
        with suppress(InputError, MemoryError):
            page.foresee(request["foresee"])


def _send_columns(channel: Channel, columns: Columns) -> None:
    channel.send(columns=[(name, values.typecode, len(values)) for name, values in columns.items()])
    channel.send_bytes(b"".join(columns.values()))


class _CallersFile(io.RawIOBase):
    def __init__(self, channel: Channel, size: int) -> None:
        self._channel, self._size, self._position = channel, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(0, min(len(buffer), self._size - self._position))
        self._channel.send(read=(self._position, count))
        self._channel.receive_into(memoryview(buffer)[:count])
        self._position += count
        return count
