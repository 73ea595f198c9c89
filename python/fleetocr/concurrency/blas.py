"""NumPy's matrix products on one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's. A second thread would take the first one's for the setting to restore.
_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """OpenBLAS's threads spin while they wait for each other, so on busy cores one is much faster."""
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _limiting.release()
