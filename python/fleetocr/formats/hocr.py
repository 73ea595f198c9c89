"""hOCR 1.2: XHTML with the boxes of paragraphs, lines and words."""

import html
import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from urllib.parse import quote

from fleetocr import __version__
from fleetocr.core.geometry import Box
from fleetocr.formats.boxes import BASELINE, direction, enclose, separate
from fleetocr.results import Line, Page

_HEAD = """\
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<title>{title}</title>
<meta name="ocr-system" content="fleetocr {version}"/>
<meta name="ocr-capabilities" content="ocr_page ocr_par ocr_line ocrx_word ocrp_poly ocrp_wconf"/>
</head>
<body>
"""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document(pages: Iterable[Page]) -> Iterator[str]:
    """The pieces of one document, a page at a time. No pages give no document."""
    ids = count(1)
    for page in (pages := iter(pages)):
        yield _HEAD.format(title=_escape(page.source or "fleetocr"), version=__version__)
        yield from ("".join(_page(each, ids)) for each in chain([page], pages))
        yield "</body>\n</html>\n"


def _page(page: Page, ids: Iterator[int]) -> Iterator[str]:
    def tag(name: str, kind: str, box: Box[int], *properties: str) -> str:
        title = "; ".join(["bbox {} {} {} {}".format(*box), *properties])
        return f'<{name} class="{kind}" id="{kind.partition("_")[2]}_{next(ids)}" title="{_escape(title)}">'

    size, paragraphs = (page.width, page.height), page.paragraphs
    line_boxes = iter(separate([enclose(line.quad, *size) for line in page.lines]))
    outlines = [enclose((point for line in lines for point in line.quad), *size) for lines in paragraphs]
    yield tag("div", "ocr_page", Box(0, 0, *size), *_page_properties(page)) + "\n"
    for lines, outline in zip(paragraphs, separate(outlines), strict=True):
        yield tag("p", "ocr_par", outline) + "\n"
        for line in lines:
            box = next(line_boxes)
            yield tag("span", "ocr_line", box, *_line_properties(line, box, size))
            end = 0
            for word in line.words:
                start = line.text.find(word.text, end)
                # Chinese and Japanese words have no space between them.
                yield " " * (start != end)
                yield tag(
                    "span", "ocrx_word", enclose(word.quad, *size), f"x_wconf {100 * word.confidence:.0f}"
                )
                yield _escape(word.text) + "</span>"
                end = start + len(word.text)
            # A page loaded from JSON without words has only its lines' text.
            yield ("" if end else _escape(line.text)) + "</span>\n"
        yield "</p>\n"
    yield "</div>\n"


def _page_properties(page: Page) -> Iterator[str]:
    if name := page.source:
        # hOCR wants a Unix path in ASCII and cannot escape its own delimiters, but it takes a URL instead.
        name = name.replace(os.sep, "/")
        plain = name.isascii() and name.isprintable() and not {'"', ";"} & set(name)
        yield f'image "{name if plain else quote(name, errors="surrogateescape")}"'
    yield f"ppageno {page.number - 1}"
    if page.dpi:
        yield f"scan_res {page.dpi:.0f} {page.dpi:.0f}"


def _line_properties(line: Line, box: Box[int], size: tuple[int, int]) -> Iterator[str]:
    turn, tilt = direction(line.quad)
    if turn:
        yield f"textangle {360 - turn}"
    else:
        (x, top), _, _, (_, bottom) = line.quad
        slope = math.tan(math.radians(tilt))
        yield f"baseline {slope:.4f} {round(top + BASELINE * (bottom - top) + slope * (box[0] - x) - box[3])}"
    # hOCR forbids a polygon unless no box can serve: the line is tilted, and its box had to lose part of it.
    corners = [(max(0, round(x)), max(0, round(y))) for x, y in line.quad]
    upright = all(len(set(values)) <= 2 for values in zip(*corners, strict=True))
    if not upright and box != enclose(line.quad, *size):
        yield "poly " + " ".join(f"{x} {y}" for x, y in corners)


def _escape(text: str) -> str:
    return html.escape(_NOT_XML.sub("\ufffd", text))
