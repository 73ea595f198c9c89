"""What each output was made from, so that `--resume` can tell whether it would come out the same.

A record holds the digests of the very bytes that it vouches for. So there is no lock and no order of writes:
whatever a kill, a second run or an editor leaves behind either matches its record or is made again.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from fleetocr.core.files import write_despite_sweeps

FOLDER = ".fleetocr"


class Fingerprint(NamedTuple):
    """Of an input. While its stamp is unchanged, it need not be read for its digest."""

    stamp: list[int]
    sha256: str


_UNKNOWN = Fingerprint([], "")


class Records:
    """One small file for each `subject`, which is a path in the output folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, subject: Path) -> Path:
        key = digest(subject.relative_to(self._folder).as_posix())
        return self._folder / FOLDER / key[:2] / key[2:32]

    def write(self, subject: Path, source: Fingerprint, recipe: object, outputs: Mapping[str, str]) -> None:
        """`outputs` gives the SHA-256 of each file that was made, by its name."""
        record = json.dumps(source._asdict() | {"made": digest([recipe, outputs])}).encode()
        write_despite_sweeps(self.path(subject), lambda file: file.write(record))

    def vouch_for(self, subject: Path, source: str, recipe: object, outputs: Iterable[Path]) -> bool:
        """Whether just these files, as they are now, were made by this recipe from `source` as it is now."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(self.path(subject).read_bytes())
            if record["made"] == digest([recipe, {path.name: file_digest(path) for path in outputs}]):
                now = stamp(source)
                return now is not None and (now == record["stamp"] or file_digest(source) == record["sha256"])
        return False


def stamp(path: str) -> list[int] | None:
    """What any write changes. None for what cannot be read twice, such as a pipe."""
    with suppress(OSError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return None


def fingerprint(path: str, before: list[int] | None) -> Fingerprint:
    """One that fits no file, if this one has changed since it had the stamp `before`."""
    if before is None:
        return _UNKNOWN
    with suppress(OSError):
        sha256 = file_digest(path)
        if stamp(path) == before:
            return Fingerprint(before, sha256)
    return _UNKNOWN


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
