"""The tree of results under `-o DIR`."""

import os
import shutil
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile

import click

from fleetocr.cli.inputs import DRAWING_SUFFIX, STDIN
from fleetocr.files import remove_partials, writing_atomically


class OutputTree:
    """An input's place depends on no other input, so that separate runs into one folder agree."""

    def __init__(self, folder: Path, suffix: str, inputs: Sequence[str]) -> None:
        self._folder, self._suffix, self._inputs = folder, suffix, inputs
        self._here = Path.cwd()
        owners: dict[Path, str] = {}
        for name in inputs:
            if (owner := owners.setdefault(self.result(name), name)) != name:
                raise click.UsageError(f"{owner} and {name} would share one output; read them to two folders")

    def _path(self, name: str, ending: str) -> Path:
        path = Path(os.path.abspath("stdin" if name == STDIN else name))
        if path.is_relative_to(self._here):
            return self._folder / f"{path.relative_to(self._here)}{ending}"
        return self._folder / path.drive.strip(":\\") / f"{path.relative_to(path.anchor)}{ending}"

    def result(self, name: str) -> Path:
        return self._path(name, self._suffix)

    def drawing(self, name: str, number: int) -> Path:
        return self._path(name, f".{number}{DRAWING_SUFFIX}")

    def missing(self, first_drawing: int | None) -> list[str]:
        """The inputs still to do. A result is written after its drawings, so the first tells of them all."""
        names = [
            name
            for name in self._inputs
            if name == STDIN
            or not os.path.isfile(self.result(name))
            or (first_drawing and not os.path.isfile(self.drawing(name, first_drawing)))
        ]
        remove_partials(map(self.result, names))
        return names

    def save(self, name: str, pieces: Iterable[bytes], failed: Container[str]) -> None:
        """If the file is in `failed` once its pieces are made, they get a name that `missing` ignores."""
        incomplete = self._path(name, f".incomplete{self._suffix}")
        with SpooledTemporaryFile(max_size=1 << 23) as spool:
            for piece in pieces:
                spool.write(piece)
            spool.seek(0)
            path = incomplete if name in failed else self.result(name)
            with writing_atomically(self.checked(path)) as file:
                shutil.copyfileobj(spool, file)
        if path != incomplete and os.path.isfile(incomplete):
            self.checked(incomplete).unlink()

    def checked(self, path: Path) -> Path:
        if os.path.lexists(path) and os.path.realpath(path) in self._real_inputs:
            raise OSError(f"{path} is an input, and is not overwritten")
        return path

    @cached_property
    def _real_inputs(self) -> set[str]:
        return set(map(os.path.realpath, self._inputs))
