"""Gathering the work of many threads into batches, for a device that runs one batch at a time."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future


class Batcher[Kind: Hashable, Item, Result]:
    """Has no thread of its own: a caller that finds the device free runs a batch, for whoever is waiting.

    Nobody waits for a batch to fill. Items pile up while the device is busy, which is when fullness matters.
    """

    def __init__(
        self, run_batch: Callable[[Kind, list[Item]], Sequence[Result]], capacity: Callable[[Kind], int]
    ) -> None:
        self._run_batch, self._capacity = run_batch, capacity
        self._waiting: dict[Kind, deque[tuple[Item, Future[Result]]]] = {}
        self._changed = threading.Condition()
        self._busy = False

    def run(self, items: Iterable[tuple[Kind, Item]]) -> list[Result]:
        """The result of each item, in order. Only items of one kind share a batch."""
        jobs = [(kind, item, Future[Result]()) for kind, item in items]
        try:
            with self._changed:
                for kind, item, future in jobs:
                    self._waiting.setdefault(kind, deque()).append((item, future))
            return [self._work_until_done(future) for _, _, future in jobs]
        finally:
            for _, _, future in jobs:
                future.cancel()

    def _work_until_done(self, wanted: Future[Result]) -> Result:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: wanted.done() or not self._busy)
                if wanted.done():
                    return wanted.result()
                kind, batch = self._take()
                self._busy = True
            try:
                self._finish(kind, batch)
            finally:
                with self._changed:
                    # After Ctrl-C in this thread, the others still want their results.
                    if unfinished := [job for job in batch if not job[1].done()]:
                        self._waiting.setdefault(kind, deque()).extend(unfinished)
                    self._busy = False
                    self._changed.notify_all()

    def _take(self) -> tuple[Kind, list[tuple[Item, Future[Result]]]]:
        """A full batch if there is one, else the kind that has waited longest."""
        full = (kind for kind, queue in self._waiting.items() if len(queue) >= self._capacity(kind))
        kind = next(full, next(iter(self._waiting)))
        queue = self._waiting.pop(kind)
        batch = [queue.popleft() for _ in range(min(len(queue), self._capacity(kind)))]
        if queue:
            self._waiting[kind] = queue
        return kind, [job for job in batch if not job[1].cancelled()]

    def _finish(self, kind: Kind, batch: list[tuple[Item, Future[Result]]]) -> None:
        try:
            results = self._run_batch(kind, [item for item, _ in batch]) if batch else []
        except Exception as error:
            for _, future in batch:
                if future.set_running_or_notify_cancel():
                    future.set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                if future.set_running_or_notify_cancel():
                    future.set_result(result)
