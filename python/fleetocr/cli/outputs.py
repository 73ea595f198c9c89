"""The tree of results under `-o DIR`."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import click

from fleetocr.cli.inputs import STDIN, absolute
from fleetocr.cli.records import Records, fingerprint, stamp
from fleetocr.core.files import sweep_partials, write_despite_sweeps
from fleetocr.errors import InputError
from fleetocr.formats.writers import Writer
from fleetocr.sources.suffixes import DRAWING_SUFFIX, SUFFIXES

INCOMPLETE, STALE_SUFFIX = ".incomplete", ".stale"
_DRAWING = re.compile(rf"(.+)\.[0-9]+{re.escape(DRAWING_SUFFIX)}", re.DOTALL)


class OutputTree:
    """An input's place depends on no other input, so that separate runs into one folder agree."""

    def __init__(self, folder: Path, writer: Writer, inputs: Sequence[str], recipe: str, words: bool) -> None:
        self._folder, self._suffix, self._inputs = folder, writer.suffix, inputs
        self._recipe, self._words, self._names_input = recipe, words, writer.names_input
        self._binary, self._here = writer.binary, Path.cwd()
        self._records = Records(folder)
        self._stamps: dict[str, list[int] | None] = {}
        self._cleared: set[str] = set()
        self._drawn: dict[str, dict[str, str]] = defaultdict(dict)
        # Listing a folder for each of its files would be quadratic.
        self._drawings_in = cache(_list_drawings)
        owners: dict[Path, str] = {}
        for name in inputs:
            if (owner := owners.setdefault(self._result(name), name)) != name:
                raise click.UsageError(f"{owner} and {name} would share one output; read them to two folders")

    def outdated(self, draw: bool) -> list[str]:
        """The inputs whose outputs are missing, or would now come out differently."""
        names = [name for name in self._inputs if not self._is_current(name, draw)]
        subjects = [self._path(name, ending) for name in names for ending in (self._suffix, DRAWING_SUFFIX)]
        sweep_partials(
            {path.parent for subject in subjects for path in (subject, self._records.path(subject))}
        )
        return names

    def about_to_read(self, name: str) -> None:
        """An input that changes from now on is not vouched for, as its pages may be of either version."""
        if self._is_foreign(name):
            reason = f"{self._result(name)} is no earlier result, so it is kept; choose another folder"
            error = InputError(f"Cannot make {name} searchable: {reason}")
            error.source = name
            raise error
        self._stamps[name] = None if name == STDIN else stamp(name)

    def save_drawing(self, name: str, number: int, png: bytes) -> None:
        self._clear(name)
        path = self._checked(self._path(name, f".{number}{DRAWING_SUFFIX}"))
        write_despite_sweeps(path, lambda file: file.write(png))
        self._drawn[name][path.name] = hashlib.sha256(png).hexdigest()

    def save(self, name: str, pieces: Iterable[bytes], failed: Container[str]) -> None:
        """If the file is in `failed` once its pieces are made, they are saved as incomplete."""
        self._clear(name)
        sha256 = hashlib.sha256()
        with SpooledTemporaryFile(max_size=1 << 23) as spool:

            def copy(file: BinaryIO) -> None:
                spool.seek(0)
                shutil.copyfileobj(spool, file)

            for piece in pieces:
                spool.write(piece)
                sha256.update(piece)
            if name in failed:
                return write_despite_sweeps(self._checked(self._incomplete(name)), copy)
            result = self._checked(self._result(name))
            self._record(name, sha256.hexdigest())
            write_despite_sweeps(result, copy)
        self._remove(self._stale(name))

    def withdraw(self, name: str) -> None:
        """After a failure. The old result is kept under another name, as its input may be gone for good."""
        if self._is_output(result := self._result(name)) and not self._is_foreign(name):
            try:
                result.replace(self._checked(self._stale(name)))
            except OSError:
                # The longer name is too long, or is an input's.
                result.unlink(missing_ok=True)
        self._clear(name)

    def _path(self, name: str, ending: str) -> Path:
        path = Path(absolute("stdin" if name == STDIN else name))
        if path.is_relative_to(self._here):
            return self._folder / f"{path.relative_to(self._here)}{ending}"
        return self._folder / path.drive.strip(":\\") / f"{path.relative_to(path.anchor)}{ending}"

    def _result(self, name: str) -> Path:
        return self._path(name, "" if self._keeps_name(name) else self._suffix)

    def _keeps_name(self, name: str) -> bool:
        """A PDF's result does, unless that is the name of the PDF itself or of another input's result."""
        stem, suffix = os.path.splitext(name.lower())
        if not (self._binary and suffix == self._suffix) or stem.endswith(SUFFIXES):
            return False
        return os.path.realpath(self._path(name, "").parent) != os.path.realpath(os.path.dirname(name))

    def _is_foreign(self, name: str) -> bool:
        """A file of the input's own name may be another original."""
        result = self._result(name)
        return self._keeps_name(name) and os.path.lexists(result) and not self._records.path(result).exists()

    def _incomplete(self, name: str) -> Path:
        return self._path(name, f"{INCOMPLETE}{self._suffix}")

    def _stale(self, name: str) -> Path:
        return self._path(name, f"{self._suffix}{STALE_SUFFIX}")

    def _result_recipe(self, name: str) -> object:
        return [self._recipe, self._words, name if self._names_input else None]

    def _is_current(self, name: str, draw: bool) -> bool:
        result = self._result(name)
        return (
            name != STDIN
            and self._records.vouch_for(result, name, self._result_recipe(name), [result])
            and (not draw or self._drawings_are_current(name))
        )

    def _old_drawings(self, name: str) -> list[Path]:
        subject = self._path(name, DRAWING_SUFFIX)
        return self._drawings_in(subject.parent).get(subject.name.removesuffix(DRAWING_SUFFIX), [])

    def _drawings_are_current(self, name: str) -> bool:
        """They have a record of their own, as the results in every format share them."""
        subject = self._path(name, DRAWING_SUFFIX)
        return name != STDIN and self._records.vouch_for(
            subject, name, self._recipe, self._old_drawings(name)
        )

    def _record(self, name: str, sha256: str) -> None:
        drawn, result = self._drawn.pop(name, None), self._result(name)
        source = fingerprint(name, self._stamps.pop(name))
        self._records.write(result, source, self._result_recipe(name), {result.name: sha256})
        if drawn:
            self._records.write(self._path(name, DRAWING_SUFFIX), source, self._recipe, drawn)

    def _clear(self, name: str) -> None:
        """Remove what earlier runs left that would pass for part of this run's result."""
        if name in self._cleared:
            return
        self._cleared.add(name)
        self._remove(self._incomplete(name))
        if (drawings := self._old_drawings(name)) and not self._drawings_are_current(name):
            for drawing in drawings:
                self._remove(drawing)

    def _remove(self, path: Path) -> None:
        if self._is_output(path):
            path.unlink(missing_ok=True)

    def _is_output(self, path: Path) -> bool:
        return os.path.isfile(path) and not self._is_input(path)

    def _checked(self, path: Path) -> Path:
        if self._is_input(path):
            raise OSError(f"{path} is an input, and is not overwritten")
        return path

    def _is_input(self, path: Path) -> bool:
        return os.path.lexists(path) and os.path.realpath(path) in self._real_inputs

    @cached_property
    def _real_inputs(self) -> set[str]:
        return set(map(os.path.realpath, self._inputs))


def is_result(folder: Path | None, writer: Writer, name: str) -> bool:
    """Whether an earlier run into this folder wrote the file, in a format that could pass for an input."""
    if not (folder and writer.binary):
        return False
    folder, path = folder.resolve(), Path(os.path.realpath(name).removesuffix(STALE_SUFFIX))
    return path.is_relative_to(folder) and (
        path.name.endswith(INCOMPLETE + writer.suffix) or Records(folder).path(path).exists()
    )


def _list_drawings(folder: Path) -> dict[str, list[Path]]:
    """By the name of the file that they show."""
    drawings = defaultdict(list)
    with suppress(OSError):
        for name in os.listdir(folder):
            if match := _DRAWING.fullmatch(name):
                drawings[match[1]].append(folder / name)
    return drawings
