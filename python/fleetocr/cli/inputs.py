"""From the command's arguments to the files that they name."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse

from fleetocr.errors import InputError
from fleetocr.sources import count_pages, has_signature
from fleetocr.sources.suffixes import DRAWING_SUFFIX, SUFFIXES

STDIN = "-"


def find_inputs(
    arguments: Iterable[str],
    report: Callable[[str], None],
    is_result: Callable[[str], bool] = lambda path: False,
) -> list[str]:
    """Each file once, in the order given. A folder stands for its images and PDFs, at any depth, by name."""
    found: dict[str, str] = {}
    for argument in arguments:
        is_folder = argument != STDIN and os.path.isdir(argument)
        paths = list(filterfalse(is_result, _walk(argument, report))) if is_folder else [argument]
        if not paths:
            report(f"{argument} holds no image or PDF")
        for path in paths:
            if path != STDIN and not os.path.exists(path) and os.path.exists(absolute(path)):
                # `nowhere/../a.png` must not take the place of `a.png`.
                report(f"Cannot read {path}: No such file or directory")
            else:
                found.setdefault(path if path == STDIN else absolute(path), path)
    return list(found.values())


def absolute(path: str) -> str:
    """Links keep their names, unless a `..` after one leads elsewhere than it seems to."""
    plain = os.path.abspath(path)
    if os.pardir not in path or os.path.realpath(plain) == os.path.realpath(path):
        return plain
    folder, name = os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def read_stdin() -> bytes:
    if sys.stdin is None:
        raise InputError("Cannot read standard input: it is closed")
    try:
        return sys.stdin.buffer.read()
    except OSError as error:
        raise InputError(f"Cannot read standard input: {error.strerror}") from error
    except MemoryError as error:
        raise InputError("Cannot read standard input: out of memory") from error


def _walk(folder: str, report: Callable[[str], None], ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    # Links are followed, unless they lead back up.
    if (real := os.path.realpath(folder)) in ancestors:
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        return report(f"Cannot list {folder}: {error.strerror}")
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(".") or name.endswith(DRAWING_SUFFIX):
            continue
        if os.path.isdir(path):
            yield from _walk(path, report, (*ancestors, real))
        elif _is_picture(path):
            yield path


def _is_picture(path: str) -> bool:
    """One with a picture's name or signature counts even if it is broken, so that it gets reported."""
    if path.lower().endswith(SUFFIXES):
        # Opening a pipe would wait for a writer.
        return os.path.isfile(path) or not os.path.exists(path)
    try:
        return os.path.isfile(path) and (has_signature(path) or count_pages(path) > 0)
    except MemoryError:
        # It may be one, and reading it will tell.
        return True
    except InputError, OSError:
        return False
