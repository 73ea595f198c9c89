"""One thread budget, shared by pages, lines and native kernels."""

import atexit
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any

from fleetocr import _native
from fleetocr.concurrency.cores import thread_count
from fleetocr.concurrency.pool import Pool

LONGEST_WAIT_AT_EXIT = 10


class Workers:
    """Threads that sleep between calls, and a count of how many of the budget are at work."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)
        self._closed = False
        self._reset()
        _all_workers.add(self)

    def _reset(self) -> None:
        self._pool = Pool(0 if _exiting.is_set() else self.threads)
        self._lock = threading.Lock()
        self._busy = 0
        self._this_thread = threading.local()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Count the calling thread against the budget. It counts once, however deeply this nests."""
        outermost = not getattr(self._this_thread, "counted", False)
        with self._lock:
            self._busy += outermost
        self._this_thread.counted = True
        current = _current.set(self)
        try:
            self._stop_if_unwanted()
            _native.prepare_to_throw()
            yield
        finally:
            _current.reset(current)
            self._this_thread.counted = not outermost
            with self._lock:
                self._busy -= outermost

    @contextmanager
    def borrow(self) -> Iterator[int]:
        """Reserve the idle part of the budget. Gives the thread count to pass to a native kernel."""
        with self.working():
            with self._lock:
                idle = max(0, self.threads - self._busy)
                self._busy += idle
            try:
                yield 1 + idle
            finally:
                with self._lock:
                    self._busy -= idle

    def map[Item, Result](self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Apply `function` to the items, starting them in order, on this thread and any idle ones."""
        waiting = deque(enumerate(items))
        results: dict[int, Result] = {}

        def drain() -> None:
            with self.working():
                while True:
                    self._stop_if_unwanted()
                    try:
                        index, item = waiting.popleft()
                    except IndexError:
                        return
                    results[index] = function(item)

        def help_if_idle() -> None:
            if self._busy < self.threads:
                drain()

        with self.working():
            helpers = [self._pool.submit(help_if_idle) for _ in range(min(self.threads, len(items)) - 1)]
            try:
                drain()
            finally:
                waiting.clear()
                helpers = [helper for helper in helpers if not helper.cancel()]
        while helpers:
            helpers.pop().result()
        return [results[index] for index in range(len(items))]

    def map_largest_first[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], size: Callable[[Item], float]
    ) -> list[Result]:
        """As `map`. Starting with the slowest items lets the threads finish together."""
        order = sorted(range(len(items)), key=lambda index: -size(items[index]))
        results = dict(zip(order, self.map(function, [items[index] for index in order]), strict=True))
        return [results[index] for index in range(len(items))]

    def share[Item, Result](
        self, function: Callable[[Item, int], Result], items: Sequence[Item], size: Callable[[Item], float]
    ) -> list[Result]:
        """Give each item a thread, or a lone one all that are idle. `function` is told how many it has."""
        if len(items) == 1:
            with self.borrow() as threads:
                return [function(items[0], threads)]
        return self.map_largest_first(lambda item: function(item, 1), items, size)

    def stream[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Future[Result]]:
        """Apply `function` to several items at once, a bounded way ahead. Gives their futures in order."""
        abandoned = threading.Event()

        def apply(item: Item) -> Result:
            self._this_thread.abandoned = abandoned
            try:
                with self.working():
                    return function(item)
            finally:
                self._this_thread.abandoned = None

        pending: deque[Future[Result]] = deque()
        try:
            try:
                for item in items:
                    pending.append(self._pool.submit(partial(apply, item)))
                    while pending and (pending[0].done() or len(pending) > 2 * self.threads):
                        yield pending.popleft()
            except Exception:
                # What was taken before the iterable failed is still owed.
                yield from pending
                raise
            while pending:
                yield pending.popleft()
        finally:
            abandoned.set()

    def close(self) -> None:
        """Drop the work of streams, and end the threads. Other calls finish on their own threads."""
        self._closed = True
        self._pool.close()
        _native.stop_workers()

    def _stop_if_unwanted(self) -> None:
        if _exiting.is_set() and threading.current_thread() is not threading.main_thread():
            raise SystemExit
        abandoned = getattr(self._this_thread, "abandoned", None)
        if abandoned and (self._closed or abandoned.is_set()):
            raise CancelledError


def idle_threads() -> AbstractContextManager[int]:
    """`borrow` from the budget that this thread works for, if there is one."""
    return workers.borrow() if (workers := _current.get()) else nullcontext(1)


def together[Item, Result](first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
    """At the same time, if the budget that this thread works for has a thread idle."""
    if not (workers := _current.get()):
        return first(), second()
    calls: list[Callable[[], Any]] = [first, second]
    one, other = workers.map(lambda call: call(), calls)
    return one, other


def stop_if_unwanted() -> None:
    """For long native calls to make now and then. It also lets Python see Ctrl-C."""
    if workers := _current.get():
        workers._stop_if_unwanted()


def hasten(call: Callable[[], object]) -> None:
    """Make a call whose only effect is on speed, if the budget that this thread works for has one idle."""
    if (workers := _current.get()) and workers._busy < workers.threads:
        workers._pool.submit(call)


_current: ContextVar[Workers | None] = ContextVar("workers", default=None)
_all_workers: weakref.WeakSet[Workers] = weakref.WeakSet()
_exiting = threading.Event()


@atexit.register
def _leave_native_code() -> None:
    # Exit destroys the static objects of native libraries, which a daemon thread may still be using.
    _exiting.set()
    deadline = time.monotonic() + LONGEST_WAIT_AT_EXIT
    for workers in list(_all_workers):
        workers._pool.close()
        while workers._busy and time.monotonic() < deadline:
            time.sleep(0.005)


def _reset_in_child() -> None:
    # A forked child has none of its parent's threads, and their locks in any state.
    for workers in _all_workers:
        workers._reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
