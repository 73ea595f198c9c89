"""The formats that the command writes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fleetocr.formats import hocr
from fleetocr.formats.text import plain_text
from fleetocr.results import Page


class Style(NamedTuple):
    words: bool = False
    # Whether several files share the output.
    headers: bool = False


class Writer(NamedTuple):
    suffix: str
    # Gives each piece as soon as its page is read.
    write: Callable[[Iterable[Page], Style], Iterator[bytes]]
    # What a saved result depends on besides its pages: the input's name as it was given, and `Style.words`.
    names_input: bool = False
    takes_words: bool = False


def _text(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    return map(str.encode, plain_text(pages, style.headers))


def _json(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    return (f"{page.to_json(words=style.words)}\n".encode() for page in pages)


def _hocr(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    return map(str.encode, hocr.document(pages))


WRITERS = {
    "text": Writer(".txt", _text),
    "json": Writer(".json", _json, names_input=True, takes_words=True),
    "hocr": Writer(".hocr", _hocr, names_input=True),
}
