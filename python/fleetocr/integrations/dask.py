"""OCR on a Dask cluster, to a DataFrame with a row for each page."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from glob import has_magic
from inspect import signature
from itertools import chain
from typing import Any

import dask.dataframe as dd
import fsspec
import pandas as pd
from dask.base import compute
from dask.delayed import delayed
from distributed import get_worker
from fsspec.implementations.local import LocalFileSystem

from fleetocr import InputError, OptionError, Page, Reader
from fleetocr.integrations._readers import shared_reader
from fleetocr.sources import count_pages
from fleetocr.sources.suffixes import DRAWING_SUFFIX, PAGED_SUFFIXES, SUFFIXES

COLUMNS = {
    "source": "string",
    "number": "Int64",
    "text": "string",
    "json": "string",
    "error": "string",
    "markdown": "string",
}
READER_OPTIONS = set(signature(Reader).parameters) - {"threads"}
READ_OPTIONS = set(signature(Reader.read_many).parameters) - {"self", "sources", "pages", "on_error", "bgr"}

# Each part of a remote file downloads all of it, so their number must not grow with its size.
MOST_PARTS = 64
FILES_PER_COUNT = 64


@dataclass(frozen=True, slots=True)
class _Part:
    """A file, or a range of its pages."""

    filesystem: Any
    path: str
    pages: range | None = None

    @property
    def local(self) -> bool:
        return isinstance(self.filesystem, LocalFileSystem)

    @property
    def name(self) -> str:
        name: str = self.path if self.local else self.filesystem.unstrip_protocol(self.path)
        return _as_utf8(name)

    def fetch(self) -> str | bytes:
        try:
            source: str | bytes = self.path if self.local else self.filesystem.cat_file(self.path)
        # Each store raises errors of its own.
        except Exception as error:
            raise InputError(f"Cannot read {self.name}: {error!r}") from error
        return source


def read_pages(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    storage_options: dict[str, Any] | None = None,
    pages_per_task: int = 16,
    words: bool = False,
    **options: Any,
) -> dd.DataFrame:
    """Read files, folders or globs, local or at any fsspec URL. `options` go to `Reader` and `read_many`.

    The pages of PDFs and TIFFs are counted now, on the cluster; the reading is lazy. An unreadable file or
    page gives a row with `error` set.
    """
    if unknown := set(options) - READER_OPTIONS - READ_OPTIONS:
        raise OptionError(
            f"there is no option {min(unknown)!r}; choose from {sorted(READER_OPTIONS | READ_OPTIONS)}"
        )
    if not isinstance(pages_per_task, int) or pages_per_task < 1:
        raise OptionError(f"pages_per_task must be a whole number of 1 or more; got {pages_per_task!r}")
    patterns = [paths] if isinstance(paths, str | os.PathLike) else paths
    found = (file for pattern in patterns for file in _expand(os.fspath(pattern), storage_options or {}))
    files = list({(id(file.filesystem), file.path): file for file in found}.values())
    paged = [file for file in files if file.path.lower().endswith(PAGED_SUFFIXES)]
    counting = [
        delayed(_count)(delayed(paged[at : at + FILES_PER_COUNT], traverse=False), options.get("password"))
        for at in range(0, len(paged), FILES_PER_COUNT)
    ]
    counts = dict(zip(paged, chain(*compute(*counting)), strict=True))
    parts = (part for file in files for part in _split(file, counts.get(file, 1), pages_per_task))
    tasks = list(_gather(parts, pages_per_task))
    frame: dd.DataFrame = dd.from_map(
        _read, tasks, words=words, options=options, meta=_frame([]), label="fleetocr"
    )
    return frame


def _expand(pattern: str, storage_options: dict[str, Any]) -> list[_Part]:
    filesystem, path = fsspec.url_to_fs(pattern, **storage_options)
    if has_magic(path) and not filesystem.exists(path):
        matches = filesystem.glob(path, detail=True)
        found = [name for name, details in matches.items() if details["type"] != "directory"]
    elif not path.lower().endswith(SUFFIXES) and filesystem.isdir(path):
        names = (name for name in filesystem.find(path) if not name.endswith(DRAWING_SUFFIX))
        found = [name for name in names if name.lower().endswith(SUFFIXES) and "/." not in name[len(path) :]]
    else:
        found = [path]
    if not found:
        raise InputError(f"No image or PDF matches {pattern}")
    return [_Part(filesystem, name) for name in sorted(found)]


def _count(files: Sequence[_Part], password: str | None) -> list[int]:
    counts = [1] * len(files)
    for index, file in enumerate(files):
        # The task that reads the file reports the error.
        with suppress(InputError):
            counts[index] = count_pages(file.fetch(), password=password)
    return counts


def _split(file: _Part, count: int, pages_per_task: int) -> list[_Part]:
    if count <= 1:
        return [file]
    numbers, size = range(1, count + 1), max(pages_per_task, math.ceil(count / MOST_PARTS))
    return [replace(file, pages=numbers[at : at + size]) for at in range(0, count, size)]


def _gather(parts: Iterable[_Part], pages_per_task: int) -> Iterator[list[_Part]]:
    task: list[_Part] = []
    pages = 0
    for part in parts:
        size = len(part.pages or [1])
        if task and pages + size > pages_per_task:
            yield task
            task, pages = [], 0
        task.append(part)
        pages += size
    yield task


def _read(parts: Sequence[_Part], words: bool, options: dict[str, Any]) -> pd.DataFrame:
    try:
        threads = get_worker().state.nthreads
    except ValueError:
        # Dask's local scheduler has no workers, and its threads share this process's Reader.
        threads = None
    reader = shared_reader(threads=threads, **{name: options[name] for name in READER_OPTIONS & set(options)})
    reading = {name: options[name] for name in READ_OPTIONS & set(options)}
    rows = []
    for part in parts:
        outcomes: list[Page | InputError] = []
        try:
            for page in reader.read_many(part.fetch(), pages=part.pages, on_error=outcomes.append, **reading):
                outcomes.append(page)
        except InputError as error:
            outcomes.append(error)
        rows += [_row(part.name, outcome, words) for outcome in outcomes]
    return _frame(rows)


def _row(name: str, outcome: Page | InputError, words: bool) -> tuple[object, ...]:
    if isinstance(outcome, InputError):
        return name, outcome.number, None, None, _as_utf8(str(outcome)), None
    page = replace(outcome, source=name)
    return name, page.number, page.text, page.to_json(words=words), None, page.to_markdown()


def _frame(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _as_utf8(text: str) -> str:
    """A file's name may be in any encoding, and Arrow takes only one."""
    return text.encode(errors="backslashreplace").decode()
