"""Python threads that run queued calls.

ThreadPoolExecutor will not do: it refuses work once the main thread has returned, though a service's other
threads live on, and at exit it first runs everything that is queued.
"""

import mmap
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

ROOM_FOR_A_THREAD = 32 << 20

# None tells each thread to end.
type Queue = SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._queue: Queue = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    def __del__(self) -> None:
        # Not weakref.finalize: a thread that lets go of the pool at exit would race with its sweep.
        self._queue.put(None)

    def submit[Result](self, call: Callable[[], Result]) -> Future[Result]:
        """Queue a call, or make it here and now if the pool is closed or the system gives no thread."""
        future: Future[Result] = Future()
        with self._lock:
            if len(self._threads) < self._size:
                thread = threading.Thread(target=_serve, args=[self._queue], name="fleetocr", daemon=True)
                with suppress(OSError, RuntimeError):
                    # `start` waits for ever for a thread that runs out of memory as it begins.
                    mmap.mmap(-1, ROOM_FOR_A_THREAD, access=mmap.ACCESS_COPY).close()
                    thread.start()
                    self._threads.append(thread)
            if self._threads:
                self._queue.put((future, call))
                return future
        _run(future, call)
        if isinstance(error := future.exception(), KeyboardInterrupt):
            raise error
        return future

    def close(self) -> None:
        """Wait for the calls that are queued, and end the threads."""
        with self._lock:
            threads, self._threads, self._size = self._threads, [], 0
            self._queue.put(None)
        for thread in threads:
            thread.join()


def _serve(queue: Queue) -> None:
    while task := queue.get():
        _run(*task)
        # A sleeping thread must not keep the last page's pixels alive.
        del task
    queue.put(None)


def _run[Result](future: Future[Result], call: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
            # The traceback holds this frame, and a cycle would keep the failed page until a collection.
            del future
