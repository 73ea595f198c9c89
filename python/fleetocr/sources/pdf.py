"""PDF pages, rendered by PDFium."""

import atexit
import math
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fleetocr.errors import InputError
from fleetocr.sources.document import Picture, SourceOptions, pixel_limit

POINTS_PER_INCH = 72
DEFAULT_DPI = 200.0
HIGHEST_SCAN_DPI = 300.0

# No two threads may be in PDFium at once, even for different documents. The lock is re-entrant because
# the garbage collector may close one document while this thread renders another.
_pdfium_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pdfium_lock.acquire, after_in_parent=_pdfium_lock.release, after_in_child=_pdfium_lock.release
    )
_open_documents: set[Any] = set()
_shut_down = threading.Event()


@atexit.register
def _leave_pdfium() -> None:
    # pypdfium2's handler runs next. It destroys the library, and complains of each document still open.
    with _pdfium_lock:
        _shut_down.set()
        for pdf in list(_open_documents):
            _close(pdf)


@contextmanager
def _inside_pdfium() -> Iterator[None]:
    with _pdfium_lock:
        if _shut_down.is_set():
            on_main_thread = threading.current_thread() is threading.main_thread()
            raise InputError("PDFium has shut down, as Python is exiting") if on_main_thread else SystemExit
        yield


class PdfFile:
    def __init__(self, file: IO[bytes], options: SourceOptions) -> None:
        self._dpi = options.dpi
        with _inside_pdfium():
            try:
                self._pdf = pdfium.PdfDocument(file, password=options.password, autoclose=True)
            except pdfium.PdfiumError as error:
                if error.err_code != raw.FPDF_ERR_PASSWORD:
                    raise
                problem = (
                    "the password is wrong" if options.password else "it is encrypted; give its password"
                )
                raise InputError(problem) from None
            _open_documents.add(self._pdf)
            weakref.finalize(self, _close, self._pdf)
            # Without this, what was typed into a form's fields is not drawn.
            if self._pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                self._pdf.init_forms()
            self.page_count = len(self._pdf)

    def decode(self, index: int) -> Picture:
        with _inside_pdfium(), closing(self._pdf[index]) as page:
            scan_dpi, grey = _scan_properties(page)
            width, height = page.get_size()
            scale = _scale_within_limit(width, height, (self._dpi or scan_dpi) / POINTS_PER_INCH)
            # The bitmap's memory is Python's, so it outlives the bitmap.
            with closing(page.render(scale, grayscale=grey, rev_byteorder=True, prefer_bgrx=True)) as bitmap:
                pixels = np.atleast_3d(bitmap.to_numpy())[:, :, :3]
        return Picture(pixels, round(scale * POINTS_PER_INCH, 4))


def _close(pdf: Any) -> None:
    with _pdfium_lock:
        _open_documents.discard(pdf)
        pdf.close()


def _scan_properties(page: Any) -> tuple[float, bool]:
    """The resolution to render at, which for a plain scan is its own, and whether the page is all grey."""
    scan = None
    for index in range(raw.FPDFPage_CountObjects(page)):
        item = raw.FPDFPage_GetObject(page, index)
        if scan is None and raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_IMAGE:
            scan = item
        elif raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return DEFAULT_DPI, False
    metadata, matrix = raw.FPDF_IMAGEOBJ_METADATA(), raw.FS_MATRIX()
    if (
        scan is None
        or raw.FPDFPage_GetAnnotCount(page)
        or not (
            raw.FPDFImageObj_GetImageMetadata(scan, page, metadata)
            and raw.FPDFPageObj_GetMatrix(scan, matrix)
        )
    ):
        return DEFAULT_DPI, False
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if min(across, down, metadata.width, metadata.height) <= 0:
        return DEFAULT_DPI, False
    dpi = round(POINTS_PER_INCH * max(metadata.width / across, metadata.height / down), 2)
    return min(dpi, HIGHEST_SCAN_DPI), metadata.colorspace == raw.FPDF_COLORSPACE_DEVICEGRAY


def _scale_within_limit(width: float, height: float, scale: float) -> float:
    limit = pixel_limit()
    scale = min(scale, math.sqrt(limit / (width * height)))
    while math.ceil(width * scale) * math.ceil(height * scale) > limit:
        scale *= 0.999
    # Sides are rounded up, and 792 points at 150 dpi must not come to a hair over 1650 pixels.
    return scale * (1 - 1e-7)
