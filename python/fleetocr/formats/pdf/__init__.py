"""Searchable PDFs: each page's source as it is, with the text that was read laid on it unseen."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from fleetocr.errors import Error, OptionError
from fleetocr.formats.pdf.saving import Destination, save
from fleetocr.results import Page
from fleetocr.sources import Source, SourceOptions

if TYPE_CHECKING:
    from fleetocr.formats.pdf.document import Document, Sourced


def write_pdf(
    pages: Page | Iterable[Page],
    destination: Destination,
    *,
    source: Source | Sequence[Source] | None = None,
    password: str | None = None,
    bgr: bool = False,
) -> None:
    """Save the pages as a searchable PDF, to a path or a binary file.

    A `Page` keeps no pixels, so its file is opened again. If it was read from memory, pass that `source`,
    or a list with one for each page. `password` and `bgr` are those of the read.
    """
    if not (isinstance(destination, str | os.PathLike) or hasattr(destination, "write")):
        raise OptionError(f"destination must be a path or a binary file; got {destination!r:.80}")
    if isinstance(destination, io.TextIOBase):
        raise OptionError("destination is open in text mode; open it with 'wb'")
    document = new_document(password, bgr)
    document.fill(_with_sources(pages, source))
    save(document.finished(), destination, document.partly_held)


def new_document(password: str | None = None, bgr: bool = False) -> Document:
    try:
        from fleetocr.formats.pdf.document import Document
    except ModuleNotFoundError as error:
        raise Error(f"Writing PDFs needs an extra: pip install 'fleetocr[pdf]' ({error})") from error
    return Document(SourceOptions(bgr, None, password, square_pixels=False))


def _with_sources(
    pages: Page | Iterable[Page], source: Source | Sequence[Source] | None
) -> Iterator[Sourced]:
    each = _checked(pages if isinstance(pages, Iterable) else [pages])
    if not isinstance(pages, Iterable) and not isinstance(source, list | tuple | None):
        source = [source]  # type: ignore[list-item]
    if isinstance(source, list | tuple):
        if len(listed := list(each)) != len(source):
            raise OptionError(f"source must list one for each page; got {len(source)} for {len(listed)}")
        yield from zip(listed, source, repeat(True))
        return
    seen: dict[int, Page] = {}
    for page in each:
        first = next(iter(seen.values()), page)
        if source is not None and (page.source != first.source or seen.setdefault(page.number, page) != page):
            raise OptionError("These pages come from several sources: pass a list with one for each page")
        yield page, source, False  # type: ignore[misc]


def _checked(pages: Iterable[object]) -> Iterator[Page]:
    for page in pages:
        if not isinstance(page, Page):
            raise OptionError(f"pages must be what a Reader gives; got a {type(page).__name__}")
        yield page
