"""Tesseract's files, by their extensions, and pytesseract's dictionaries of them."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Any

from fleetocr.core.geometry import Box, Quad, union
from fleetocr.formats import alto, hocr
from fleetocr.formats.boxes import enclose, word_boxes
from fleetocr.formats.pdf import write_pdf
from fleetocr.integrations.pytesseract import osd
from fleetocr.integrations.pytesseract.config import Settings
from fleetocr.integrations.pytesseract.reading import Result
from fleetocr.results import Block, Line, Page

type Results = Sequence[Result]

TSV_COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text".split()  # noqa: SIM905
BOX_COLUMNS = ("char", "left", "bottom", "right", "top", "page")
# In characters. A narrower gap between words is one space.
WIDE_GAP = 2


def _txt(results: Results, settings: Settings) -> bytes:
    pages = (_with_gaps(page) if settings.keeps_gaps else page for page, _, _ in results)
    return settings.page_separator.join(page.text + "\n" * bool(page.lines) for page in pages).encode()


def _with_gaps(page: Page) -> Page:
    def spread(line: Line) -> Line:
        step = median(math.dist(*char.quad[:2]) for word in line.words for char in word.chars) or 1
        text, end = line.words[0].text, len(line.words[0].text)
        for left, right in pairwise(line.words):
            start, gap = line.text.index(right.text, end), math.dist(left.quad[1], right.quad[0]) / step
            text += " " * (round(gap) if gap >= WIDE_GAP else start - end) + right.text
            end = start + len(right.text)
        return replace(line, text=text)

    return replace(page, lines=tuple(map(spread, _whole_rows(page))))


def _pages(results: Results) -> Iterator[Page]:
    """As Tesseract has them: in its frame, with a line for each row and a block for each paragraph."""
    for number, (page, frame, source) in enumerate(results, 1):
        page = frame.place(page)
        name = source if isinstance(source, str) else None
        page = Page(_whole_rows(page), page.width, page.height, source=name, number=number, dpi=frame.dpi)
        blocks = tuple(Block("paragraph", "", lines, _around(lines)) for lines in page.paragraphs)
        yield replace(page, known_blocks=(page.lines, blocks))


def _whole_rows(page: Page) -> tuple[Line, ...]:
    rows = (list(row) for _, row in groupby(page.lines, lambda line: line.row))
    return tuple(
        replace(
            row[0],
            text=" ".join(line.text for line in row),
            confidence=fmean(line.confidence for line in row),
            quad=_around(row),
            detail=tuple(word for line in row for word in line.words),
        )
        for row in rows
    )


def _around(lines: Sequence[Line]) -> Quad:
    """The rectangle that holds them, and runs as the longest does."""
    if len(lines) == 1:
        return lines[0].quad
    along = max((complex(*line.quad[1]) - complex(*line.quad[0]) for line in lines), key=abs) or 1
    level = (complex(*corner) / along for line in lines for corner in line.quad)
    corners = (complex(*corner) * along for corner in Box.around((at.real, at.imag) for at in level).corners)
    a, b, c, d = ((corner.real, corner.imag) for corner in corners)
    return a, b, c, d


def _tsv(results: Results, settings: Settings) -> bytes:
    rows = [TSV_COLUMNS, *(row for page in _pages(results) for row in _tsv_rows(page))]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def _tsv_rows(page: Page) -> Iterator[tuple[object, ...]]:
    def row(box: Box[int], *numbers: int, confidence: str = "-1", text: str = "") -> tuple[object, ...]:
        place = (page.number, *numbers, 0, 0, 0, 0)[:5]
        return 1 + len(numbers), *place, box.left, box.top, box.width, box.height, confidence, text

    yield row(Box(0, 0, page.width, page.height))
    for block, lines in enumerate(page.paragraphs, 1):
        boxes = word_boxes(lines, page)
        outline = union(map(union, boxes))
        yield from (row(outline, block), row(outline, block, 1))
        for number, (line, its_boxes) in enumerate(zip(lines, boxes, strict=True), 1):
            yield row(union(its_boxes), block, 1, number)
            for at, (word, box) in enumerate(zip(line.words, its_boxes, strict=True), 1):
                yield row(
                    box, block, 1, number, at, confidence=f"{100 * word.confidence:.6f}", text=word.text
                )


def _box(results: Results, settings: Settings) -> bytes:
    """The origin is at the bottom left."""
    rows = []
    for page in _pages(results):
        for char in (char for line in page.lines for word in line.words for char in word.chars):
            left, top, right, bottom = enclose(char.quad, page.width, page.height)
            rows.append(
                f"{char.text} {left} {page.height - bottom} {right} {page.height - top} {page.number - 1}\n"
            )
    return "".join(rows).encode()


def _osd(results: Results, settings: Settings) -> bytes:
    pages = (frame.place(page) for page, frame, _ in results)
    return "".join(
        osd.report(page, index, settings.characters_to_try) for index, page in enumerate(pages)
    ).encode()


def _hocr(results: Results, settings: Settings) -> bytes:
    return "".join(hocr.document(_pages(results))).encode()


def _alto(results: Results, settings: Settings) -> bytes:
    return alto.document(_pages(results))


def _pdf(results: Results, settings: Settings) -> bytes:
    """Programs that measure a page expect the size that Tesseract gives it."""
    import pikepdf

    written, resized = io.BytesIO(), io.BytesIO()
    write_pdf([result.page for result in results], written, source=[result.source for result in results])
    with pikepdf.open(written) as pdf:
        for page, (_, frame, _) in zip(pdf.pages, results, strict=True):
            paper = pikepdf.Rectangle(page.mediabox)
            scale = 72 * frame.upright_height / frame.dpi / paper.height
            page.contents_add(pdf.make_stream(f"{scale:.8f} 0 0 {scale:.8f} 0 0 cm\n".encode()), prepend=True)
            page.mediabox = pikepdf.Array([0, 0, scale * paper.width, scale * paper.height])
        pdf.save(resized, deterministic_id=True, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    return resized.getvalue()


WRITERS: dict[str, Callable[[Results, Settings], bytes]] = {
    "txt": _txt,
    "tsv": _tsv,
    "box": _box,
    "osd": _osd,
    "hocr": _hocr,
    "xml": _alto,
    "pdf": _pdf,
}


def tsv_columns(text: str) -> dict[str, list[Any]]:
    return _columns(TSV_COLUMNS, [row.split("\t") for row in text.split("\n")[1:-1]])


def box_columns(text: str) -> dict[str, list[Any]]:
    return _columns(BOX_COLUMNS, [row.split(" ") for row in text.split("\n")[:-1]])


def _columns(names: Sequence[str], rows: list[list[str]]) -> dict[str, list[Any]]:
    """pytesseract cuts every number to a whole one, and gives no keys where there are no rows."""
    return {
        name: list(cells) if name in ("text", "char") else [int(float(cell)) for cell in cells]
        for name, cells in zip(names, zip(*rows, strict=True), strict=bool(rows))
    }
