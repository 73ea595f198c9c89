"""The public way in: a loaded pair of models, and the calls that use them."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from time import perf_counter
from typing import Any, Literal, Self
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from fleetocr.concurrency import heap
from fleetocr.concurrency.workers import Workers
from fleetocr.core import geometry
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.geometry import Quad
from fleetocr.core.scripts import may_hold_cjk
from fleetocr.errors import Error, InputError, OptionError
from fleetocr.pipeline import Pipeline
from fleetocr.recognition.alphabet import Alphabet, barred_characters
from fleetocr.results import Line, Page
from fleetocr.sources import PendingPage, Source, SourceOptions, each_page, only_page, release

ReadPixels = Callable[[Pixels, Mask | None, float], Page]

CLOSED = "This Reader is closed"


class Reader:
    """Reads the text in images and PDFs.

    Making one loads the models. It can be shared by threads, inherited by a forked child, and pickled.
    """

    def __init__(
        self,
        *,
        model: str = "ppocr-small",
        languages: Sequence[str] | None = None,
        device: str | Sequence[str] = "cpu",
        threads: int | None = None,
        exact: bool = False,
        model_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        from fleetocr.models.registry import MODELS, choose, load
        from fleetocr.sources.images import load_common_decoders

        self._options: dict[str, Any] = {
            "model": model,
            "languages": languages,
            "device": device,
            "threads": threads,
            "exact": exact,
            "model_dir": model_dir and os.path.abspath(os.path.expanduser(model_dir)),
        }
        load_common_decoders()
        self._workers = Workers(threads)
        spec = choose(model, languages)
        with self._workers.working():
            detector, recognizer = load(
                spec, model_dir=model_dir, device=device, exact=exact, workers=self._workers
            )
        self._alphabet = Alphabet(recognizer.alphabet)
        family = MODELS[spec.name]
        self._pipeline: Pipeline | None = Pipeline(
            detector, recognizer, family.padding, family.thresholds, may_hold_cjk(spec.languages)
        )
        _open_readers.add(self)

    def read(
        self,
        image: Source,
        *,
        allowlist: str | None = None,
        blocklist: str | None = None,
        min_confidence: float = 0.5,
        bgr: bool = False,
        dpi: float | None = None,
        password: str | None = None,
        text_layer: bool = True,
    ) -> Page:
        """Read one picture: a path, bytes, a binary file, a PIL image or an RGB array."""
        read_page = self._page_reader(allowlist, blocklist, min_confidence, text_layer)
        with self._workers.working():
            return read_page(only_page(image, SourceOptions(bgr, dpi, password)))

    def read_many(
        self,
        sources: Source | Iterable[Source],
        *,
        allowlist: str | None = None,
        blocklist: str | None = None,
        min_confidence: float = 0.5,
        bgr: bool = False,
        dpi: float | None = None,
        password: str | None = None,
        text_layer: bool = True,
        pages: int | Iterable[int] | None = None,
        on_error: Literal["raise"] | Callable[[InputError], object] = "raise",
    ) -> Generator[Page]:
        """Read each page of each source, several at once, and give them lazily in order.

        If `on_error` is a function, it gets the error of each unreadable file or page, at that page's turn
        and on the calling thread, and the rest go on.
        """
        if on_error != "raise" and not callable(on_error):
            raise OptionError(f"on_error must be 'raise' or a function; got {on_error!r}")
        read_page = self._page_reader(allowlist, blocklist, min_confidence, text_layer)
        pending = each_page(sources, SourceOptions(bgr, dpi, password), _page_numbers(pages))

        def results() -> Generator[Page]:
            with closing(self._workers.stream(read_page, pending)) as futures:
                for future in futures:
                    try:
                        page = future.result()
                    except InputError as error:
                        if not callable(on_error):
                            raise
                        on_error(error)
                        continue
                    except CancelledError:
                        raise Error(CLOSED) from None
                    finally:
                        # An error's traceback holds this frame, and the cycle would keep its file open.
                        del future
                    self._require_open()
                    yield page

        return results()

    def read_frames(
        self,
        frames: Iterable[Source],
        *,
        allowlist: str | None = None,
        blocklist: str | None = None,
        min_confidence: float = 0.5,
        bgr: bool = False,
        dpi: float | None = None,
        password: str | None = None,
        text_layer: bool = True,
    ) -> Generator[Page]:
        """Give a Page for each picture of a screen or a video, reading only what has changed since the last.

        A frame is not asked for until the Page before it has been taken, so one buffer may be refilled.
        """
        from fleetocr.frames.sequence import check_frames, each_frame
        from fleetocr.frames.tracking import Tracker

        check_frames(frames)
        options = SourceOptions(bgr, dpi, password)
        read_page = self._page_reader(
            allowlist, blocklist, min_confidence, text_layer, lambda pipeline: Tracker(pipeline).read
        )

        def read_frame(frame: Source) -> Page:
            with self._workers.working():
                return read_page(only_page(frame, options))

        return each_frame(frames, read_frame, self._require_open)

    def detect(
        self, image: Source, *, bgr: bool = False, dpi: float | None = None, password: str | None = None
    ) -> tuple[Quad, ...]:
        """Find the lines without reading them. Each quad starts at its top left as the picture stands."""
        with self._workers.working():
            return self._require_open().detect(
                only_page(image, SourceOptions(bgr, dpi, password)).decode().pixels
            )

    def recognize(
        self,
        image: Source,
        quads: ArrayLike | None = None,
        *,
        allowlist: str | None = None,
        blocklist: str | None = None,
        bgr: bool = False,
        dpi: float | None = None,
        password: str | None = None,
    ) -> tuple[Line, ...]:
        """Give one line for each quad, in their order, however unsure. No quads: the image is one line."""
        allowed = self._alphabet.mask(allowlist, blocklist)
        with self._workers.working():
            pixels = only_page(image, SourceOptions(bgr, dpi, password)).decode().pixels
            height, width = pixels.shape[:2]
            whole = [[(0, 0), (width, 0), (width, height), (0, height)]]
            return self._require_open().recognize(
                pixels, _as_quads(whole if quads is None else quads), allowed
            )

    def close(self) -> None:
        """Free the threads and the models."""
        self._pipeline = None
        self._workers.close()
        _open_readers.discard(self)
        # The PDF renderers are shared, and take a tenth of a second to start again.
        if not _open_readers:
            release()
        heap.trim()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        return partial(type(self), **self._options), ()

    def __repr__(self) -> str:
        return f"Reader({', '.join(f'{name}={value!r}' for name, value in self._options.items())})"

    def _require_open(self) -> Pipeline:
        if (pipeline := self._pipeline) is None:
            raise Error(CLOSED)
        return pipeline

    def _page_reader(
        self,
        allowlist: str | None,
        blocklist: str | None,
        min_confidence: float,
        text_layer: bool,
        pixel_reader: Callable[[Pipeline], ReadPixels] = lambda pipeline: pipeline.read,
    ) -> Callable[[PendingPage | InputError], Page]:
        if not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise OptionError(f"min_confidence must be a number from 0 to 1; got {min_confidence!r}")
        if not isinstance(text_layer, bool | np.bool_):
            raise OptionError(f"text_layer must be True or False; got {text_layer!r}")
        pipeline, alphabet = self._require_open(), self._alphabet
        allowed, barred = alphabet.mask(allowlist, blocklist), barred_characters(allowlist, blocklist)
        read_pixels = pixel_reader(pipeline)

        def read_page(pending: PendingPage) -> Page:
            if text_layer and pending.is_pdf:
                from fleetocr.text_layer.reading import read_pdf_page

                return read_pdf_page(pending, pipeline, alphabet, allowed, barred, min_confidence)
            return _read_pixels(pending, read_pixels, allowed, min_confidence)

        return partial(_read_page, read_page)


_open_readers: WeakSet[Reader] = WeakSet()
_default_reader: dict[str, Reader] = {}


def read(image: Source, **options: Any) -> Page:
    """Read one picture with a shared default Reader. The options are those of `Reader.read`."""
    # No lock, which a fork could inherit held: threads that race each load one, and all use the first.
    reader = _default_reader.get("reader") or _default_reader.setdefault("reader", Reader())
    return reader.read(image, **options)


def workers_of(reader: Reader) -> Workers:
    """For an integration that runs several calls as one job, which it may give up."""
    return reader._workers


def _read_page(read_page: Callable[[PendingPage], Page], pending: PendingPage | InputError) -> Page:
    if isinstance(pending, InputError):
        # Raising `pending` itself would tie it to this frame in a cycle.
        raise copy(pending) from pending.__cause__
    try:
        page = read_page(pending)
    except MemoryError as error:
        if isinstance(error, InputError):
            raise
        with pending.naming_faults():
            raise
    heap.after_page(page.width * page.height)
    return replace(page, source=pending.path, number=pending.number, digest=pending.digest)


def _read_pixels(pending: PendingPage, read: ReadPixels, allowed: Mask | None, min_confidence: float) -> Page:
    start = perf_counter()
    pixels, dpi = pending.decode()
    decoding = perf_counter() - start
    page = read(pixels, allowed, min_confidence)
    return replace(page, dpi=dpi, timings=page.timings._replace(decode=decoding))


def _page_numbers(pages: int | Iterable[int] | None) -> range | frozenset[int] | None:
    if pages is None or (isinstance(pages, range) and pages and min(pages[0], pages[-1]) >= 1):
        return pages
    numbers = list(pages) if isinstance(pages, Iterable) else [pages]
    if not numbers or not all(isinstance(number, Integral) and number >= 1 for number in numbers):
        raise OptionError(f"pages must be page numbers that count from 1, such as [1, 3]; got {pages!r}")
    return frozenset(map(int, numbers))


def _as_quads(quads: ArrayLike) -> Quads:
    expected = "quads must be a list of quads, each four finite (x, y) points"
    try:
        array = np.array(quads, np.float32)
    except (TypeError, ValueError) as error:
        raise OptionError(expected) from error
    if array.shape != (0,) and (array.shape[1:] != (4, 2) or not np.isfinite(array).all()):
        raise OptionError(f"{expected}; got shape {array.shape}")
    array = array.reshape(-1, 4, 2)
    geometry.check_proportions(array)
    return array
