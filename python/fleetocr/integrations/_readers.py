"""One Reader for all the threads of a host program's worker."""

import os
import threading
from typing import Any

from fleetocr.reader import Reader

_lock = threading.Lock()
# In the order of their last use.
_latest: dict[str, Reader] = {}


def shared_reader(most: int = 1, /, **options: Any) -> Reader:
    """The Reader with these options. Only the `most` latest are kept, so a worker hoards no models."""
    key = repr(sorted(options.items()))
    with _lock:
        if (reader := _latest.pop(key, None)) is None:
            while len(_latest) >= most:
                del _latest[next(iter(_latest))]
            reader = Reader(**options)
        _latest[key] = reader
        return reader


def _reset_in_child() -> None:
    # Another thread of the parent may have been loading a model.
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
