"""hOCR 1.2: XHTML with the boxes of blocks, paragraphs, lines and words."""

import html
import math
import os
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from urllib.parse import quote

from fleetocr import __version__
from fleetocr.core.geometry import Box, union
from fleetocr.formats.boxes import BASELINE, direction, enclose, separate
from fleetocr.formats.xml import representable
from fleetocr.results import Line, Page

_HEAD = """\
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<title>{title}</title>
<meta name="ocr-system" content="fleetocr {version}"/>
<meta name="ocr-capabilities" content="ocr_page {classes} ocr_par ocr_line ocrx_word ocrp_poly ocrp_wconf"/>
</head>
<body>
"""
# hOCR's floats. Every other kind of block is a content area.
_FLOATS = {"header": "ocr_header", "footer": "ocr_footer", "table": "ocr_table", "figure": "ocr_image"}
_AREA = "ocr_carea"
_CAPABILITIES = " ".join([_AREA, *_FLOATS.values()])


def document(pages: Iterable[Page]) -> Iterator[str]:
    """The pieces of one document, a page at a time. No pages give no document."""
    ids = count(1)
    for page in (pages := iter(pages)):
        yield _HEAD.format(
            title=_escape(page.source or "fleetocr"), version=__version__, classes=_CAPABILITIES
        )
        yield from ("".join(_page(each, ids)) for each in chain([page], pages))
        yield "</body>\n</html>\n"


def _page(page: Page, ids: Iterator[int]) -> Iterator[str]:
    def tag(name: str, kind: str, box: Box[int], *properties: str) -> str:
        title = "; ".join(["bbox {} {} {} {}".format(*box), *properties])
        return f'<{name} class="{kind}" id="{kind.partition("_")[2]}_{next(ids)}" title="{_escape(title)}">'

    def words(line: Line) -> Iterator[str]:
        end = 0
        for word in line.words:
            start = line.text.find(word.text, end)
            # Chinese and Japanese words have no space between them.
            yield " " * (start != end)
            yield tag("span", "ocrx_word", enclose(word.quad, *size), f"x_wconf {100 * word.confidence:.0f}")
            yield _escape(word.text) + "</span>"
            end = start + len(word.text)
        # A page loaded from JSON without words has only its lines' text.
        yield "" if end else _escape(line.text)

    size = page.width, page.height
    # The lines stay in the page's order, so a block whose lines are not together comes in parts.
    owners = {id(line): block for block in page.blocks for line in block.lines}
    paragraphs = [
        list(lines) for _, lines in groupby(page.lines, lambda line: (id(owners[id(line)]), line.paragraph))
    ]
    line_boxes = iter(separate([enclose(line.quad, *size) for line in page.lines]))
    outlines = [enclose((point for line in lines for point in line.quad), *size) for lines in paragraphs]
    yield tag("div", "ocr_page", Box(0, 0, *size), *_page_properties(page)) + "\n"
    placed = zip(paragraphs, separate(outlines), strict=True)
    areas = [list(area) for _, area in groupby(placed, lambda each: id(owners[id(each[0][0])]))]
    for area, bounds in zip(areas, separate([union(box for _, box in area) for area in areas]), strict=True):
        block = owners[id(area[0][0][0])]
        level = [f"x_level {block.level}"] if block.level else []
        yield tag("div", _FLOATS.get(block.kind, _AREA), bounds, f"x_kind {block.kind}", *level) + "\n"
        for lines, outline in area:
            yield tag("p", "ocr_par", outline) + "\n"
            for line in lines:
                box = next(line_boxes)
                yield tag("span", "ocr_line", box, *_line_properties(line, box, size))
                yield from words(line)
                yield "</span>\n"
            yield "</p>\n"
        yield "</div>\n"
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
    return html.escape(representable(text))
