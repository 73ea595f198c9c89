"""The formats that the command writes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from fleetocr.formats import hocr
from fleetocr.formats.markdown import to_markdown
from fleetocr.formats.pdf import new_document
from fleetocr.formats.text import each_file, plain_text
from fleetocr.results import Page
from fleetocr.sources import Source


class Style(NamedTuple):
    words: bool = False
    # Whether several files share the output.
    headers: bool = False
    # What the pages that have no path were read from, and with which password.
    source: Source | None = None
    password: str | None = None


class Writer(NamedTuple):
    suffix: str
    # Gives each piece as soon as the pages that it depends on are read.
    write: Callable[[Iterable[Page], Style], Iterator[bytes]]
    # What a saved result depends on besides its pages: the input's name as it was given, and `Style.words`.
    names_input: bool = False
    takes_words: bool = False
    # Whether it is itself a kind of file that can be read.
    binary: bool = False
    # Refuses a source, with its password, before any time is spent on reading it.
    check: Callable[[Source, str | None], None] = lambda source, password: None


def _by_file(
    write: Callable[[Iterable[Page]], Iterable[str]],
) -> Callable[[Iterable[Page], Style], Iterator[bytes]]:
    return lambda pages, style: map(str.encode, each_file(pages, style.headers, write))


def _csv(pages: Iterable[Page]) -> Iterator[str]:
    """A blank line parts the tables."""
    tables = (table for page in pages for table in page.tables)
    return ("\n" * (order > 0) + table.to_csv() for order, table in enumerate(tables))


def _json(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    return (f"{page.to_json(words=style.words)}\n".encode() for page in pages)


def _hocr(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    return map(str.encode, hocr.document(pages))


def _pdf(pages: Iterable[Page], style: Style) -> Iterator[bytes]:
    """One document, or nothing if there is no page."""
    document = new_document(style.password)
    document.fill((page, None if page.source else style.source, False) for page in pages)
    if document:
        yield document.finished()


def _check_for_pdf(source: Source, password: str | None) -> None:
    new_document(password).check(source)


WRITERS = {
    "text": Writer(".txt", _by_file(plain_text)),
    "layout": Writer(".layout.txt", _by_file(partial(plain_text, layout=True))),
    "markdown": Writer(".md", _by_file(lambda pages: [to_markdown(pages)])),
    "csv": Writer(".csv", _by_file(_csv)),
    "json": Writer(".json", _json, names_input=True, takes_words=True),
    "hocr": Writer(".hocr", _hocr, names_input=True),
    "pdf": Writer(".pdf", _pdf, binary=True, check=_check_for_pdf),
}
