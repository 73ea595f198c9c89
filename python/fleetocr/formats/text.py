"""Pages as plain text."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from fleetocr.results import Page


def each_file(
    pages: Iterable[Page], headers: bool, write: Callable[[Iterable[Page]], Iterable[str]]
) -> Iterator[str]:
    """Headers name the files, as in head."""
    for order, (source, group) in enumerate(groupby(pages, lambda page: page.source)):
        if headers:
            yield "\n" * (order > 0) + f"==> {printable(source or 'standard input')} <==\n"
        yield from write(group)


def plain_text(pages: Iterable[Page], layout: bool = False) -> Iterator[str]:
    """A form feed parts the pages, as in pdftotext."""
    for index, page in enumerate(pages):
        yield "\f" * (index > 0) + page.to_text(layout=layout) + "\n" * bool(page.lines)


def layout_text(page: Page) -> str:
    from fleetocr.layout.blocks.listings import find_listings
    from fleetocr.layout.grid import set_on_grid
    from fleetocr.layout.sheet import Sheet

    if not page.lines:
        return ""
    sheet = Sheet(page)
    in_code = sum(
        len(line.text)
        for draft in find_listings(sheet, sheet.pieces)
        for line in (p.line for p in draft.pieces)
    )
    return set_on_grid(sheet, sheet.pieces, is_code=2 * in_code > sum(len(line.text) for line in page.lines))


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name cannot forge lines or drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
