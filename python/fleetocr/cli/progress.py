"""What a command says: its results, and on standard error failures, warnings, a progress bar and timings."""

import errno
import os
import sys
import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from time import perf_counter
from typing import Any

import click

from fleetocr.cli.inputs import STDIN
from fleetocr.errors import Error, InputError
from fleetocr.formats.text import printable
from fleetocr.recognition.unread import is_largely_unread
from fleetocr.results import Page, Timings
from fleetocr.sources import count_pages
from fleetocr.sources.suffixes import PAGED_SUFFIXES

INTERRUPTED = 130


def require_stdout() -> None:
    if sys.stdout is None:
        raise Error("Cannot write to standard output: it is closed")


def _new_bar(total: float | None, unit: str, layout: str) -> Any:
    """None unless standard error is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        return None
    from tqdm import tqdm

    return tqdm(total=total, unit=unit, bar_format=layout, smoothing=0.05, leave=False)


class Progress:
    def __init__(self) -> None:
        self.failures = 0
        self.failed: set[str] = set()
        self._pages = 0
        self._stages = [0.0] * len(Timings._fields)
        self._created = self._started = perf_counter()
        self._bar: Any = None
        self._last_warned: str | None = None

    def start(self, names: Sequence[str], numbers: Container[int] | None, password: str | None) -> None:
        self._started = perf_counter()
        layout = "{l_bar}{bar}| {n_fmt}/{total_fmt}, {rate_noinv_fmt}, {remaining} left"
        self._bar = _new_bar(len(names), " pages", layout)
        if self._bar is not None:
            # Opening every PDF first would hold up a large job, so the total grows while it runs.
            threading.Thread(
                target=self._count, args=(self._bar, names, numbers, password), daemon=True
            ).start()

    def start_video(self, seconds: float) -> None:
        """0 if its length is not known."""
        done = "{l_bar}{bar}| {n:.0f}/{total:.0f} s, {remaining} left" if seconds else "{n:.0f} s"
        self._bar = _new_bar(seconds or None, "x", f"{done}, {{rate_noinv_fmt}}")

    def reach(self, seconds: float) -> None:
        if (bar := self._bar) is not None:
            bar.total = bar.total and max(bar.total, seconds + 1e-6)
            bar.update(seconds - bar.n)

    def _count(
        self, bar: Any, names: Sequence[str], numbers: Container[int] | None, password: str | None
    ) -> None:
        for name in names:
            if self._bar is not None and name.lower().endswith(PAGED_SUFFIXES):
                with suppress(InputError, MemoryError):
                    every = range(1, count_pages(name, password=password) + 1)
                    bar.total += max(0, sum(numbers is None or number in numbers for number in every) - 1)

    def stop(self) -> None:
        bar, self._bar = self._bar, None
        if bar is not None:
            bar.close()

    def counting(self, pages: Iterable[Page]) -> Iterator[Page]:
        for page in pages:
            self._pages += 1
            self._stages = [total + more for total, more in zip(self._stages, page.timings, strict=True)]
            self._advance()
            self._warn_of_unread(page)
            yield page

    def _warn_of_unread(self, page: Page) -> None:
        name = page.source or STDIN
        if name != self._last_warned and is_largely_unread(page):
            self._last_warned = name
            hint = "If it is in another script, name its language with --languages"
            message = f"{name}: much of page {page.number} could not be read. {hint}"
            with self.bar_hidden():
                click.echo(f"Warning: {printable(message)}", err=True)

    def _advance(self) -> None:
        if self._bar is not None:
            self._bar.total = max(self._bar.total, self._bar.n + 1)
            self._bar.update()

    def bar_hidden(self) -> AbstractContextManager[object]:
        return nullcontext() if self._bar is None else self._bar.external_write_mode()

    def print(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            try:
                with self.bar_hidden():
                    click.echo(piece, nl=False)
            except OSError as error:
                # Otherwise the interpreter would try the write again as it exits, and complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                if error.errno == errno.EPIPE:
                    sys.exit(1)
                raise Error(f"Cannot write to standard output: {error.strerror}") from error

    def report(self, message: str) -> None:
        self.failures += 1
        with self.bar_hidden():
            click.echo(f"Error: {printable(message)}", err=True)

    def unreadable(self, error: InputError) -> None:
        self.failed.add(error.source or STDIN)
        self.report(str(error))
        self._advance()

    def print_timings(self) -> None:
        seconds = perf_counter() - self._started
        click.echo(f"{'load':10}{self._started - self._created:9.3f} s", err=True)
        for stage, total in zip(Timings._fields, self._stages, strict=True):
            click.echo(
                f"{stage:10}{total:9.3f} s{1000 * total / max(self._pages, 1):9.1f} ms a page", err=True
            )
        click.echo(f"{self._pages} pages in {seconds:.3f} s: {self._pages / seconds:.2f} pages/s", err=True)
