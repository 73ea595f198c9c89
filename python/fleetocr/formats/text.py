"""Pages as plain text."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from fleetocr.results import Page


def plain_text(pages: Iterable[Page], headers: bool) -> Iterator[str]:
    """A form feed parts the pages of a file, as in pdftotext. Headers name the files, as in head."""
    for order, (source, group) in enumerate(groupby(pages, lambda page: page.source)):
        if headers:
            yield "\n" * (order > 0) + f"==> {printable(source or 'standard input')} <==\n"
        for index, page in enumerate(group):
            yield "\f" * (index > 0) + page.text + "\n" * bool(page.lines)


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name cannot forge lines or drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
