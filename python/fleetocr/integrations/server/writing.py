"""PDFs are written in worker processes, under the renderers' limits.

A small upload may swell as qpdf unpacks it or its pixels are encoded again, and qpdf holds the GIL meanwhile.
"""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import anyio
from anyio import from_thread, to_process
from PIL import Image

from fleetocr.errors import InputError, OptionError
from fleetocr.formats.writers import WRITERS, Style, Writer
from fleetocr.integrations.server.limits import Refusal
from fleetocr.results import Page
from fleetocr.sources import Source
from fleetocr.sources.pdf import limits

# Added to the file's own allowance, for laying a page's text and for encoding its pixels.
SECONDS_A_PAGE, SECONDS_A_PIXEL = 1, 0.5e-6
TOO_COSTLY = 413, "this file takes too much time or memory to be written as a PDF"


def prepare_workers() -> None:
    """They inherit this. Each of OpenBLAS's threads would map memory, which counts against their limit."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", PYTHONSAFEPATH="1")


def pdf_writer(file_bytes: int) -> Writer:
    """For a request's own thread."""

    def apart(work: Callable[[], bytes | None], seconds: float = 0) -> bytes:
        seconds += limits.seconds_for(file_bytes)
        status, outcome = from_thread.run(_await_worker, work, seconds, limits.memory_for(file_bytes))
        if isinstance(outcome, str):
            raise Refusal(status, outcome)
        return outcome or b""

    def write(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
        listed = list(pages)
        seconds = sum(SECONDS_A_PAGE + SECONDS_A_PIXEL * page.width * page.height for page in listed)
        yield apart(partial(_written, listed, style), seconds)

    def check(source: Source, password: str | None) -> None:
        apart(partial(WRITERS["pdf"].check, source, password))

    return WRITERS["pdf"]._replace(write=write, check=check)


async def _await_worker(
    work: Callable[[], bytes | None], seconds: float, memory: int
) -> tuple[int, bytes | str | None]:
    """An error is given as its status and text: one that crossed threads would hold its upload in a cycle."""
    with anyio.CancelScope(shield=True):
        try:
            outcome = await to_process.run_sync(_guarded, work, seconds, memory)
        except anyio.BrokenWorkerProcess, MemoryError:
            return TOO_COSTLY
        except (InputError, OptionError) as error:
            return 400, str(error)
    return 200, outcome


def _guarded(work: Callable[[], bytes | None], seconds: float, memory: int) -> bytes | None:
    _guard().arm(seconds, memory)
    try:
        return work()
    finally:
        _guard().disarm()


@cache
def _guard() -> limits.Guard:
    # Ctrl-C is for the server to act on, and the server has judged each page's size already.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Image.MAX_IMAGE_PIXELS = None
    return limits.Guard()


def _written(pages: list[Page], style: Style) -> bytes:
    return b"".join(WRITERS["pdf"].write(pages, style))
