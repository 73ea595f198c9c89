"""Where fleetocr keeps its files, and how it writes them."""

import os
import zlib
from collections.abc import Iterable, Iterator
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
    partial = path.with_name(f"{_partial_prefix(path)}-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(paths: Iterable[Path]) -> None:
    """Remove what a killed process had begun to write to these paths, and leave other writers' work."""
    begun = {path.with_name(_partial_prefix(path)) for path in paths}
    for folder in {path.parent for path in begun}:
        for partial in folder.glob(".fleetocr-*.partial"):
            if partial.with_name(partial.name.rpartition("-")[0]) in begun:
                partial.unlink(missing_ok=True)


def _partial_prefix(path: Path) -> str:
    # The name itself might be too long to add to.
    return f".fleetocr-{zlib.crc32(os.fsencode(path.name)):08x}"
