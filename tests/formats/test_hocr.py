"""hOCR, and the boxes that it needs."""

import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from hocr import find, properties
from hypothesis import given
from hypothesis import strategies as st

from drawing import tilt
from fleetocr import Line, Page, Word
from fleetocr.formats.boxes import separate
from oracles import SEEDED

QUAD = ((10.0, 20.0), (90.5, 20.0), (90.5, 40.0), (10.0, 40.0))
MARKUP = "<b>&\"'; ]]>"


def test_hocr_holds_paragraphs_lines_and_words(page, sheet):
    document = page.to_hocr()
    assert [len(paragraph) for paragraph in find(document, "ocr_par")] == [4, 3]
    lines = find(document, "ocr_line")
    assert ["".join(line.itertext()) for line in lines] == sheet.texts
    for line, ink in zip(lines, sheet.boxes, strict=True):
        assert [*map(int, properties(line)["bbox"].split())] == pytest.approx(ink, abs=9)
    words = find(document, "ocrx_word")
    assert [word.text for word in words] == sheet.text.split()
    assert all(50 < int(properties(word)["x_wconf"]) <= 100 for word in words)


def test_markup_in_text_and_names_stays_text():
    line = Line(
        f"{MARKUP} 中文\x01", 0.9, QUAD, detail=tuple(Word(text, 0.9, QUAD) for text in (MARKUP, *"中文\x01"))
    )
    document = Page((line,), 100, 50, source=MARKUP).to_hocr()
    assert "".join(find(document, "ocr_line")[0].itertext()) == f"{MARKUP} 中文\ufffd"
    assert ElementTree.fromstring(document).findtext(".//{*}title") == MARKUP
    assert unquote(properties(find(document, "ocr_page")[0])["image"][1:-1]) == MARKUP


@pytest.mark.parametrize(
    ("source", "image"),
    [("a b/c.png", "a b/c.png"), ("é/中 1%.png", "%C3%A9/%E4%B8%AD%201%25.png"), ("caf\udce9", "caf%E9")],
)
def test_the_image_of_hocr_is_ascii(source, image):
    [page] = find(Page((), 100, 50, source=source).to_hocr(), "ocr_page")
    assert properties(page)["image"] == f'"{image}"'


@pytest.mark.parametrize(
    ("drop", "pitch", "outlined"), [(0, 30, False), (0, 8, False), (60, 100, False), (60, 30, True)]
)
def test_hocr_has_a_polygon_only_where_a_box_cannot_serve(drop, pitch, outlined):
    lean, tops = 2 * bool(drop), (10, 10 + pitch)
    quads = [((10, y), (410, y + drop), (410 - lean, y + drop + 20), (10 - lean, y + 20)) for y in tops]
    page = Page(tuple(Line("Hi", 1.0, quad) for quad in quads), 500, 300)
    for line, quad in zip(find(page.to_hocr(), "ocr_line"), quads, strict=True):
        assert properties(line).get("poly") == (" ".join(map(str, np.ravel(quad))) if outlined else None)


@pytest.mark.parametrize("degrees", [0, 7, -9, 90])
def test_hocr_check_passes(tiny_reader, sheet, degrees):
    checker = shutil.which("hocr-check", path=Path(sys.executable).parent) or pytest.skip("needs hocr-tools")
    document = replace(tiny_reader.read(tilt(sheet.image, degrees)), source=MARKUP).to_hocr()
    verdicts = subprocess.run(
        [checker], input=document.encode(), capture_output=True, check=True
    ).stderr.decode()
    assert "not ok" not in verdicts
    assert verdicts.count("ocr_line") >= 7


@SEEDED
@given(st.lists(st.tuples(*[st.integers(0, 60)] * 2, *[st.integers(30, 90)] * 2), max_size=6))
def test_separated_boxes_only_shrink_and_hardly_overlap(shapes):
    def area(left, top, right, bottom):
        return max(0, right - left) * max(0, bottom - top)

    def shared(a, b):
        return area(*map(max, a[:2], b[:2], strict=True), *map(min, a[2:], b[2:], strict=True))

    boxes = [(x, y, x + width, y + height) for x, y, width, height in shapes]
    trimmed = separate(boxes)
    assert all(0 < area(*new) == shared(new, old) for new, old in zip(trimmed, boxes, strict=True))
    assert all(shared(a, b) <= 0.2 * max(area(*a), area(*b)) for a, b in combinations(trimmed, 2))
