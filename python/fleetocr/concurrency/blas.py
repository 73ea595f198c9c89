"""NumPy's matrix products on one thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import OpenBLASController, threadpool_limits

# The limit is the whole process's, so the first thread to need it sets it, and the last lifts it.
_lock, _limit, _holders = threading.Lock(), ExitStack(), set[object]()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """OpenBLAS's threads spin while they wait for each other, so on busy cores one is much faster."""
    with _lock:
        if not _holders:
            # threadpoolctl obeys only the thread that last set a limit, until that thread gives up control.
            _limit.callback(OpenBLASController.clear_controlling_thread)
            _limit.callback(threadpool_limits(1, "blas").restore_original_limits)
            OpenBLASController.clear_controlling_thread()
        _holders.add(holder := object())
    try:
        yield
    finally:
        with _lock:
            _holders.remove(holder)
            if not _holders:
                _limit.close()
