"""A finished PDF to where the caller wants it."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from fleetocr.core.files import writing_atomically
from fleetocr.errors import OptionError, OutputError

type Destination = str | os.PathLike[str] | IO[bytes]


def save(data: bytes, destination: Destination, spared: Iterable[str]) -> None:
    """`spared` are the paths of sources that the data does not hold whole."""
    is_path = isinstance(destination, str | os.PathLike)
    try:
        if isinstance(destination, str | os.PathLike):
            _replace(Path(os.fsdecode(destination)), data, spared)
        else:
            destination.write(data)
    except OSError as error:
        message = f"Cannot write {destination if is_path else 'the PDF'}: {error.strerror or error}"
        raise OutputError(error.errno, message) from error


def _replace(path: Path, data: bytes, spared: Iterable[str]) -> None:
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        # A pipe or a device is written to, and a folder refuses.
        path.write_bytes(data)
        return
    if old and any(os.path.exists(source) and path.samefile(source) for source in spared):
        raise OptionError(f"{path} is a source of these pages, and would be lost")
    if old:
        # Renaming would get round a file's being read-only.
        path.open("ab").close()
    # A link stays a link, and a private file private.
    with writing_atomically(path.resolve()) as file:
        if old:
            os.chmod(file.name, stat.S_IMODE(old.st_mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
