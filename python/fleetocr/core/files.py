"""Where fleetocr keeps its files, and how it writes them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

MOST_TRIES = 10


def cache_dir() -> Path:
    """The folder for downloaded models and fused plans."""
    named = os.environ.get("FLEETOCR_CACHE_DIR")
    return Path(named).expanduser() if named else platformdirs.user_cache_path("fleetocr", appauthor=False)


@contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """Give a file that appears at `path` whole when the block ends well, and otherwise not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name itself might be too long to add to.
    partial = path.with_name(f".fleetocr-{os.urandom(8).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sweep_partials(folders: Iterable[Path]) -> None:
    """Remove what killed processes had begun to write there."""
    for folder in folders:
        # What cannot be removed is another user's or, on Windows, still open.
        with suppress(OSError):
            for partial in folder.glob(".fleetocr-*.partial"):
                partial.unlink(missing_ok=True)


def write_despite_sweeps(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Write atomically where others may call `sweep_partials`, which cannot tell live writers from dead."""
    for tries_left in reversed(range(MOST_TRIES)):
        try:
            with writing_atomically(path) as file:
                write(file)
            return
        except FileNotFoundError:
            if not tries_left:
                raise
