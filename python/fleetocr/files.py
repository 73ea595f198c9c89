"""Where fleetocr keeps its files, and how it writes them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs


def cache_dir() -> Path:
    """The folder for downloaded models and fused plans."""
    named = os.environ.get("FLEETOCR_CACHE_DIR")
    return Path(named).expanduser() if named else platformdirs.user_cache_path("fleetocr", appauthor=False)


@contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """Give a file that appears at `path` whole when the block ends well, and otherwise not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".fleetocr-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
