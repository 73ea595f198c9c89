"""An OCRmyPDF engine: `ocrmypdf --plugin fleetocr.integrations.ocrmypdf in.pdf out.pdf`."""

import cmath
import math
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from ocrmypdf import BadArgsError, OcrOptions, hookimpl
from ocrmypdf.hocrtransform import Baseline, BoundingBox, OcrClass, OcrElement
from ocrmypdf.pdfinfo import PdfInfo
from ocrmypdf.pluginspec import OcrEngine, OrientationConfidence
from PIL import Image

from fleetocr import Error, Line, Page, Reader, __version__
from fleetocr.concurrency.cores import thread_count
from fleetocr.formats.boxes import direction, enclose
from fleetocr.formats.placing import FONT_SIZE, Run, Term, runs, terms_of
from fleetocr.integrations._readers import shared_reader
from fleetocr.models.languages import TESSERACT_CODES, iso_codes
from fleetocr.models.registry import DEFAULT_MODEL, MODELS, choose
from fleetocr.models.store.fetch import locate_model


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("fleetocr")
    group.add_argument("--fleetocr-model", choices=list(MODELS), help=f"Default: {DEFAULT_MODEL}.")
    group.add_argument("--fleetocr-model-dir", help="A folder of models to use, with no network.")
    group.add_argument(
        "--fleetocr-exact", action="store_true", help="Run the unmodified float32 networks, which is slower."
    )


@hookimpl
def check_options(options: OcrOptions) -> None:
    if get_ocr_engine(options) is None:
        return
    if options.pdf_renderer == "sandwich":
        raise BadArgsError("--pdf-renderer sandwich works only with Tesseract")
    if unknown := set(options.languages) - set(TESSERACT_CODES):
        raise BadArgsError(f"fleetocr has no language {min(unknown)!r}; it knows {' '.join(TESSERACT_CODES)}")
    chosen = _reader_options(options)
    try:
        # Download once, and fail before any page is rendered.
        locate_model(choose(chosen["model"], chosen["languages"]), chosen["model_dir"])
    except Error as error:
        raise BadArgsError(str(error)) from error


@hookimpl
def validate(pdfinfo: PdfInfo, options: OcrOptions) -> None:
    """Leave a core to each of OCRmyPDF's workers, and give the Reader only those that remain."""
    cores = min(options.jobs or math.inf, thread_count(None))
    workers = min(cores, len(pdfinfo))
    options.extra_attrs["fleetocr_threads"] = cores - workers + 1 if options.use_threads else cores // workers


@hookimpl
def get_ocr_engine(options: OcrOptions | None) -> OcrEngine | None:
    return Engine() if options is None or options.ocr_engine == "auto" else None


class Engine(OcrEngine):
    @staticmethod
    def version() -> str:
        return __version__

    @staticmethod
    def creator_tag(options: OcrOptions) -> str:
        return f"fleetocr {__version__}"

    def __str__(self) -> str:
        return f"fleetocr {__version__}"

    @staticmethod
    def languages(options: OcrOptions) -> set[str]:
        return set(TESSERACT_CODES)

    @staticmethod
    def get_orientation(input_file: Path, options: OcrOptions) -> OrientationConfidence:
        page = _reader(options).read(input_file)
        # The unit is ours to choose. This way the default threshold, 14, asks for a few words of evidence.
        return OrientationConfidence(
            page.rotation, sum(len(line.text) * line.confidence for line in page.lines)
        )

    @staticmethod
    def get_deskew(input_file: Path, options: OcrOptions) -> float:
        quads = _reader(options).detect(input_file)
        longest = sorted(quads, key=lambda quad: math.dist(quad[0], quad[2]))[len(quads) // 2 :]
        return median(direction(quad)[1] for quad in longest) if quads else 0.0

    @staticmethod
    def supports_generate_ocr() -> bool:
        return True

    @staticmethod
    def generate_ocr(input_file: Path, options: OcrOptions, page_number: int = 0) -> tuple[OcrElement, str]:
        page = _reader(options).read(input_file)
        with Image.open(input_file) as image:
            dpi = float(image.info.get("dpi", [0])[0]) or None
        paragraphs = [_paragraph(lines, page) for lines in page.paragraphs]
        box = BoundingBox(0, 0, page.width, page.height)
        return OcrElement(
            OcrClass.PAGE, box, children=paragraphs, dpi=dpi, page_number=page_number
        ), page.text + "\n"

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: OcrOptions) -> None:
        page = _reader(options).read(input_file)
        output_hocr.write_text(page.to_hocr(), "utf-8")
        output_text.write_text(page.text + "\n", "utf-8")

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: OcrOptions) -> None:
        raise NotImplementedError("only the sandwich renderer calls this, and check_options refuses it")


def _reader_options(options: OcrOptions) -> dict[str, Any]:
    return {
        "model": options.extra_attrs.get("fleetocr_model") or DEFAULT_MODEL,
        "model_dir": options.extra_attrs.get("fleetocr_model_dir"),
        "exact": bool(options.extra_attrs.get("fleetocr_exact")),
        "languages": list(iso_codes(options.languages)),
        "threads": options.extra_attrs.get("fleetocr_threads", 1),
    }


def _reader(options: OcrOptions) -> Reader:
    return shared_reader(**_reader_options(options))


def _paragraph(lines: Sequence[Line], page: Page) -> OcrElement:
    return OcrElement(OcrClass.PARAGRAPH, children=[_line(run, page) for run in runs(map(terms_of, lines))])


def _line(run: Run, page: Page) -> OcrElement:
    def box(first: Term, last: Term) -> BoundingBox:
        # OCRmyPDF takes the font size from a line's top to its baseline, here its bottom.
        start, end = (first.start / run.heading).real, (last.end / run.heading).real
        corners = complex(start, run.baseline - FONT_SIZE * run.height), complex(end, run.baseline)
        points = (corner * run.heading for corner in corners)
        return BoundingBox(*enclose(((point.real, point.imag) for point in points), page.width, page.height))

    return OcrElement(
        OcrClass.LINE,
        box(run.terms[0], run.terms[-1]),
        baseline=Baseline(0, 0),
        textangle=-round(math.degrees(cmath.phase(run.heading))) % 360,
        children=[OcrElement(OcrClass.WORD, box(term, term), text=term.text) for term in run.terms],
    )
