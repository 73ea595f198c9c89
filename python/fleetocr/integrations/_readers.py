"""One Reader for all the threads of a host program's worker."""

import threading
from typing import Any

from fleetocr.reader import Reader

_lock = threading.Lock()
_latest: dict[str, Reader] = {}


def shared_reader(**options: Any) -> Reader:
    """The Reader with these options. Only the latest is kept, so a long-lived worker hoards no models."""
    key = repr(sorted(options.items()))
    with _lock:
        if key not in _latest:
            _latest.clear()
            _latest[key] = Reader(**options)
        return _latest[key]
