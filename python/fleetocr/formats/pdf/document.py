"""The pages gathered into one PDF."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, cast

import pikepdf
from pikepdf import Pdf, StreamDecodeLevel

from fleetocr.errors import InputError, OptionError, OutOfMemoryError
from fleetocr.formats.pdf.existing import ExistingText
from fleetocr.formats.pdf.font import Font
from fleetocr.formats.pdf.originals import Originals, check_shape
from fleetocr.formats.pdf.pictures import Album, Picture, picture_of
from fleetocr.formats.pdf.text import Frame, instructions, lay_under
from fleetocr.formats.placing import terms_of
from fleetocr.results import Page
from fleetocr.sources import PendingPage, Source, SourceOptions
from fleetocr.sources.images import ImageFile
from fleetocr.sources.pdf.file import PdfFile
from fleetocr.sources.pdf.structure import ran_out_of_memory

# The first to have JPEG 2000.
LEAST_VERSION = "1.5"

# A page, the source that stands in for its own, and whether that was given for this page alone.
type Sourced = tuple[Page, Source | None, bool]


class Leaf(NamedTuple):
    """One page of the result."""

    order: int
    name: str
    origin: Pdf | Picture
    place: int
    text: str


class Document:
    def __init__(self, options: SourceOptions) -> None:
        self._originals, self._font = Originals(options), Font()
        self._contents = lru_cache(1)(ImageFile.contents)
        self._leaves: list[Leaf] = []

    def __len__(self) -> int:
        return len(self._leaves)

    def check(self, source: Source) -> None:
        """Refuse now a source whose pages would be refused once they were read."""
        if (first := self._originals.first_page(source)).is_pdf:
            self._originals.pdf(first, source)

    def fill(self, pages: Iterable[Sourced]) -> None:
        """Pages that go back to an earlier source wait, or collating two would open one for each page."""
        waiting: dict[object, list[tuple[int, Sourced]]] = {}
        for key, run in groupby(enumerate(pages), lambda numbered: _source_key(numbered[1])):
            if key in waiting:
                waiting[key] += run
            else:
                waiting[key] = []
                self._leaves += (self._leaf(order, *sourced) for order, sourced in run)
        self._leaves += (self._leaf(order, *sourced) for run in waiting.values() for order, sourced in run)
        self._leaves.sort(key=lambda leaf: leaf.order)

    def _leaf(self, order: int, page: Page, source: Source | None, alone: bool) -> Leaf:
        pending = self._originals.page(page, source, alone)
        origin: Pdf | Picture
        if pending.is_pdf:
            origin = self._originals.pdf(pending, source)
            text = self._text_for_pdf(page, pending)
        else:
            origin = picture_of(pending, source, self._contents)
            text = self._text_for_picture(page, pending, origin)
        return Leaf(order, pending.name, origin, page.number - 1, text)

    def _text_for_pdf(self, page: Page, pending: PendingPage) -> str:
        paragraphs = [[terms_of(line) for line in lines if line.origin == "ocr"] for lines in page.paragraphs]
        if not any(paragraphs):
            return ""
        with pending.naming_faults():
            survey = cast(PdfFile, pending.document).survey(page.number - 1)
        origin, right, below = (complex(*corner) for corner in survey["corners"])
        check_shape(page, pending, abs(right - origin), abs(below - origin))
        frame = Frame(origin, (right - origin) / page.width, (below - origin) / page.height)
        if not survey["columns"]:
            return instructions(paragraphs, frame, self._font)
        lacking = ExistingText(survey["columns"], frame).lacking
        return instructions((map(lacking, lines) for lines in paragraphs), frame, self._font)

    def _text_for_picture(self, page: Page, pending: PendingPage, picture: Picture) -> str:
        (columns, rows), (width, height) = picture.upright_size, picture.points
        check_shape(page, pending, columns, rows * picture.traits.aspect)
        frame = Frame(1j * height, width / page.width, -1j * height / page.height)
        return instructions((map(terms_of, lines) for lines in page.paragraphs), frame, self._font)

    @property
    def partly_held(self) -> set[str]:
        """The paths of the sources that the result cannot stand in for."""
        return self._originals.paths if self._one_pdf() is None else set()

    def finished(self) -> bytes:
        """In memory, as qpdf ends the process if a write to a file fails."""
        if not self._leaves:
            raise OptionError("There are no pages to write")
        self._originals.close_files()
        self._contents.cache_clear()
        whole = self._one_pdf()
        try:
            if whole is None:
                pdf = self._joined()
            else:
                pdf, pages = whole, list(whole.pages)
                self._lay_text(pdf, [pages[leaf.place] for leaf in self._leaves])
            pdf.save(
                buffer := io.BytesIO(),
                encryption=pdf.is_encrypted,
                min_version="" if whole is pdf else self._version(),
                fix_metadata_version=False,
                deterministic_id=not pdf.is_encrypted,
                stream_decode_level=None if pdf.is_encrypted else StreamDecodeLevel.none,
            )
        except pikepdf.PdfError as error:
            raise InputError(f"Cannot write the PDF: a source is damaged ({error})") from error
        for leaf in self._leaves:
            if isinstance(leaf.origin, Pdf) and ran_out_of_memory(leaf.origin):
                raise OutOfMemoryError(f"Cannot make {leaf.name} searchable: there is not enough memory")
        return buffer.getvalue()

    def _one_pdf(self) -> Pdf | None:
        """The source, if the pages are some of one PDF's in their order. It is then kept whole."""
        first = self._leaves[0].origin
        in_order = all(b.origin is first and a.place < b.place for a, b in pairwise(self._leaves))
        return first if isinstance(first, Pdf) and in_order else None

    def _joined(self) -> Pdf:
        """All of one source's pages are copied at once, which keeps the links and bookmarks among them."""
        pdf, by_origin = Pdf.new(), defaultdict(list)
        album = Album(pdf)
        for leaf in self._leaves:
            by_origin[id(leaf.origin)].append(leaf)
        for leaves in by_origin.values():
            first = leaves[0]
            if isinstance(first.origin, Picture):
                album.add(first.origin)
            elif first.origin.is_encrypted:
                raise InputError(
                    f"Cannot join or reorder the pages of {first.name}: it would lose its encryption"
                )
            else:
                pdf.add_pages_from(first.origin, [leaf.place for leaf in leaves])
                if "/Info" not in pdf.trailer and "/Info" in first.origin.trailer:
                    pdf.trailer.Info = pdf.copy_foreign(first.origin.make_indirect(first.origin.docinfo))
        # Pages may share a list of resources with those left out, whose pictures must not come along.
        pdf.remove_unreferenced_resources()
        copies = dict(zip((leaf.order for run in by_origin.values() for leaf in run), pdf.pages, strict=True))
        self._lay_text(pdf, pages := [copies[leaf.order] for leaf in self._leaves])
        pdf.Root.Pages.Kids = [page.obj for page in pages]
        return pdf

    def _version(self) -> str:
        sources = (leaf.origin for leaf in self._leaves if isinstance(leaf.origin, Pdf))
        return max([LEAST_VERSION, *(source.pdf_version for source in sources)])

    def _lay_text(self, pdf: Pdf, pages: list[pikepdf.Page]) -> None:
        font = self._font.embedded(pdf)
        for leaf, page in zip(self._leaves, pages, strict=True):
            if leaf.text:
                lay_under(page, pdf, leaf.text, font)


def _source_key(sourced: Sourced) -> object:
    page, source, _ = sourced
    if source is None:
        return page.source
    return source if isinstance(source, str | os.PathLike) else id(source)
