"""An open PDF, inside a renderer."""

import ctypes
import io
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import IO, Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fleetocr.errors import CUT_SHORT, InputError
from fleetocr.sources.pdf import resolution, salvage
from fleetocr.sources.pdf.listing import Columns, listing
from fleetocr.sources.pdf.objects import Objects
from fleetocr.sources.pdf.searchable import searchable_text
from fleetocr.sources.pdf.structure import PageFacts, open_structure

type Band = tuple[dict[str, Any], bytearray]

# A larger page is rendered in bands, so that only the caller holds all of it.
BAND_PIXELS = 40_000_000
# A larger view is too dear to render on a guess.
MOST_FORESEEN_PIXELS = 2_000_000
WHITE = b"\xff"


class OpenPdf:
    def __init__(self, view: Callable[[], IO[bytes]], password: str | None) -> None:
        """`view` opens the file anew, since each library keeps its own position in it."""
        self.damage: str | None = None
        self.page: OpenPage | None = None
        self._whole_pages = None
        if salvage.is_cut_short(view()):
            mended, self._whole_pages = salvage.whole_pages(view().read())
            if not self._whole_pages:
                raise InputError(CUT_SHORT)
            view, self.damage = lambda: io.BytesIO(mended), CUT_SHORT
        self._pdf = _open(view(), password)
        self.page_count = self._whole_pages or _pages_present(self._pdf)
        if self.page_count < len(self._pdf):
            self.damage = self.damage or f"{CUT_SHORT}: it should have {len(self._pdf):,} pages"
        self._structure = open_structure(view(), password, self.page_count)
        if self._structure and self._structure.page_count > self.page_count:
            self.damage = self.damage or f"it is damaged: it counts {self.page_count} pages but holds more"

    def close(self) -> None:
        self.close_page()
        self._pdf.close()
        if self._structure:
            self._structure.close()

    def open_page(self, index: int, dpi: float | None, pixel_limit: float) -> OpenPage:
        self.close_page()
        facts = self._structure.check_page(index, pixel_limit) if self._structure else PageFacts()
        with ExitStack() as on_failure:
            page = on_failure.enter_context(closing(self._pdf[index]))
            # What was lost may be the key to its encryption.
            if (self._whole_pages or facts.suspect) and not raw.FPDFPage_CountObjects(page):
                raise InputError(CUT_SHORT)
            self.page = OpenPage(page, self._pdf.formenv, facts, dpi, pixel_limit)
            on_failure.pop_all()
        return self.page

    def unpack(self) -> None:
        if self._structure:
            self._structure.unpack()

    def survey(self, index: int) -> tuple[list[tuple[float, float]], Columns]:
        with closing(self._pdf[index]) as page:
            corners = _corners(page)
        return corners, searchable_text(self._pdf, index)

    def close_page(self) -> None:
        if self.page:
            self.page.close()
            self.page = None


class OpenPage:
    def __init__(self, page: Any, form: Any, facts: PageFacts, dpi: float | None, pixel_limit: float) -> None:
        self._page, self._form, self.facts, self._objects = page, form, facts, Objects(page)
        dpi, self._grey = resolution.choose(page, self._objects, facts, dpi, pixel_limit)
        self.dpi, self.size = round(dpi, 4), resolution.size_at(page, facts, dpi)
        self._foreseen: tuple[dict[str, Any], list[Band]] | None = None

    def close(self) -> None:
        self._page.close()

    def listing(self, without: Sequence[int]) -> tuple[list[dict[str, Any]], Columns] | None:
        with self._objects.leaving_out(without):
            return listing(self._page, self._objects, self.facts.tiled)

    def corners(self) -> list[tuple[float, float]]:
        return _corners(self._page)

    def foresee(self, dpi: float) -> None:
        """Render a coarse view ahead of its request. That leaves out the pictures, unless they touch text."""
        size = [max(1, round(side * (dpi / self.dpi))) for side in self.size]
        if math.prod(size) <= MOST_FORESEEN_PIXELS:
            pictures = [at for at, kind in enumerate(self._objects.kinds) if kind == raw.FPDF_PAGEOBJ_IMAGE]
            view: dict[str, Any] = {
                "size": size,
                "area": None,
                "without": pictures,
                "grey": True,
                "rough": True,
            }
            self._foreseen = view, list(self._render(**view))

    def render(self, **view: Any) -> Iterable[Band]:
        foreseen, self._foreseen = self._foreseen, None
        return foreseen[1] if foreseen and foreseen[0] == view else self._render(**view)

    def _render(
        self,
        size: Sequence[int] = (),
        area: Sequence[int] = (),
        without: Sequence[int] = (),
        grey: bool = False,
        rough: bool = False,
    ) -> Iterator[Band]:
        """Bands of rows, each with its place in an area of the picture. Some objects may be left out."""
        size = size or self.size
        left, top, right, bottom = area or (0, 0, *size)
        width, height = right - left, bottom - top
        grey = grey or self._grey or (width * height > BAND_PIXELS and self._looks_grey())
        channels, step = 1 if grey else 4, math.ceil(BAND_PIXELS / width)
        with self._objects.leaving_out(without or ()):
            for start in range(0, height, step):
                end = min(start + step, height)
                pixels = self._band(size, range(left, right), range(top + start, top + end), channels, rough)
                yield {"shape": (height, width, channels), "top": start, "bottom": end}, pixels

    def _looks_grey(self) -> bool:
        """A smaller rendering shows any colour. Without any, a huge page takes a quarter of the memory."""
        width, height = (math.ceil(side / 8) for side in self.size)
        pixels = self._band((width, height), range(width), range(height), 4)
        return pixels[0::4] == pixels[1::4] == pixels[2::4]

    def _band(
        self, size: Sequence[int], columns: range, rows: range, channels: int, rough: bool = False
    ) -> bytearray:
        width = len(columns)
        pixels = bytearray(WHITE) * (width * len(rows) * channels)
        memory = (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
        # A grey bitmap is enough. FPDF_GRAYSCALE would first convert each picture at its full size.
        kind, flags = (
            (raw.FPDFBitmap_Gray, 0) if channels == 1 else (raw.FPDFBitmap_BGRx, raw.FPDF_REVERSE_BYTE_ORDER)
        )
        if not (bitmap := raw.FPDFBitmap_CreateEx(width, len(rows), kind, memory, width * channels)):
            raise InputError(f"PDFium cannot render it at {size[0]}x{size[1]} pixels")
        flags |= raw.FPDF_RENDER_NO_SMOOTHIMAGE * rough
        placed = bitmap, self._page, -columns.start, -rows.start, *size, 0, flags | raw.FPDF_ANNOT
        raw.FPDF_RenderPageBitmap(*placed)
        if self._form:
            raw.FPDF_FFLDraw(self._form, *placed)
        raw.FPDFBitmap_Destroy(bitmap)
        return pixels


def _corners(page: Any) -> list[tuple[float, float]]:
    """The picture's top left, top right and bottom left, in the page's own units."""
    found, x, y = [], ctypes.c_double(), ctypes.c_double()
    for corner in (0, 0), (1, 0), (0, 1):
        raw.FPDF_DeviceToPage(page, 0, 0, 1, 1, 0, *corner, x, y)
        found.append((x.value, y.value))
    return found


def _open(file: IO[bytes], password: str | None) -> Any:
    try:
        # From a file, PDFium calls Python for every few hundred bytes.
        source = file.getvalue() if isinstance(file, io.BytesIO) else file
        pdf = pdfium.PdfDocument(source, password=password, autoclose=True)
    except pdfium.PdfiumError as error:
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise
        raise InputError(
            "the password is wrong" if password else "it is encrypted; give its password"
        ) from None
    # Without this, what was typed into a form's fields is not drawn.
    pdf.init_forms()
    return pdf


def _pages_present(pdf: Any) -> int:
    """PDFium believes the count that a file states."""

    def is_missing(index: int) -> bool:
        return not raw.FPDF_GetPageSizeByIndexF(pdf, index, raw.FS_SIZEF())

    stated = len(pdf)
    return bisect_left(range(stated), True, key=is_missing) if is_missing(stated - 1) else stated
