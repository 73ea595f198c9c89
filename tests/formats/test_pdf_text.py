"""The invisible text, as Poppler and PDFium find it."""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from command import run
from drawing import Sheet, draw, prose, tilt, word_error_rate
from extraction import check, inked_shares, needs_programs, pdfium_texts, poppler_texts, selected_shares
from fleetocr import Page, write_pdf
from pages import Setter

pytestmark = needs_programs
TURNS = 0, 0.7, -0.7, 2, -3, 12, 90, 180, 183, 270


@pytest.fixture(scope="module")
def sheet():
    sheet = Sheet(1300, 260, size=26)
    sheet.paragraph(40, 40, 1200, 5, leading=1.25)
    return sheet


@pytest.fixture(scope="module")
def turned(reader, sheet, tmp_path_factory):
    images, pdf = [tilt(sheet.image, turn) for turn in TURNS], tmp_path_factory.mktemp("turned") / "out.pdf"
    write_pdf(pages := list(reader.read_many(images)), pdf, source=images)
    return pages, pdf


def test_the_words_come_back_in_order(turned, sheet):
    pages, pdf = turned
    check(pdf)
    texts = pdfium_texts(pdf), poppler_texts(pdf, "-raw"), poppler_texts(pdf)
    for turn, page, pdfium, raw, laid_out in zip(TURNS, pages, *texts, strict=True):
        assert word_error_rate(page.text, sheet.text) <= 0.05
        assert pdfium.split() == raw.split() == page.text.split(), turn
        # pdftotext's own layout analysis cannot follow a line that climbs past the next.
        arrange = list if abs(turn) % 90 < 1 else Counter
        assert arrange(laid_out.split()) == arrange(page.text.split()), turn


def test_a_selection_sits_on_the_words(turned):
    _, pdf = turned
    for turn, poppler, pdfium in zip(TURNS, inked_shares(pdf), selected_shares(pdf), strict=True):
        assert poppler[0] == pdfium[0] == 1
        assert pdfium[1] > 0.85, turn
        # Poppler has only level boxes.
        assert poppler[1] > (0.6 if turn == 12 else 0.85), turn


SCRIPTS = [
    "Zażółć gęślą jaźń, œuvre straße",
    "Съешь ещё этих Ξεσκεπάζω",
    "今天天气很好，我们去公园。",
    "ひらがなとカタカナの PDF です",
    "第3章Linux系统",
    "다람쥐 헌 쳇바퀴",
    "เป็นมนุษย์สุดประเสริฐ",
    "ऋषियों को सताने வணக்கம் నమస్కారం",
    "𠮷野家𠀋 𝒜😀",
    "(a\\b) <c> 100%",
    "1 2 3 4",
]


@pytest.mark.parametrize("upside_down", [False, True])
def test_every_script_can_be_searched(tmp_path, upside_down):
    setter = Setter()
    for text in SCRIPTS:
        setter.line(text).skip()
    page = setter.page(2 * upside_down)
    write_pdf(page, pdf := tmp_path / "out.pdf", source=Image.new("1", setter.size, 1))
    check(pdf)
    for [text] in pdfium_texts(pdf), poppler_texts(pdf, "-raw"), poppler_texts(pdf):
        assert text.split() == " ".join(SCRIPTS).split()


def test_chinese_is_found_across_and_down(reader, tmp_path):
    text = "今天天气很好我们去公园"
    images = [draw(text, 40, "cjk"), Image.new("RGB", (120, 560), "white")]
    for at, character in enumerate(text):
        images[1].paste(draw(character, 40, "cjk", margin=0), (40, 40 + 42 * at))
    write_pdf(reader.read_many(images), pdf := tmp_path / "out.pdf", source=images)
    for texts in pdfium_texts(pdf), poppler_texts(pdf):
        assert [found.strip() for found in texts] == [text, text]
    assert all(on_ink == 1 and covered > 0.8 for on_ink, covered in selected_shares(pdf))


@pytest.mark.parametrize("words", [True, False])
def test_pages_loaded_from_json(reader, sheet, tmp_path, words):
    sheet.image.save(tmp_path / "scan.png")
    page = Page.from_json(reader.read(tmp_path / "scan.png").to_json(words=words))
    write_pdf(page, pdf := tmp_path / "out.pdf")
    assert poppler_texts(pdf)[0].split() == page.text.split()
    [(on_ink, covered)] = inked_shares(pdf)
    assert on_ink == 1
    assert covered > (0.9 if words else 0.75)


@pytest.mark.parametrize("text", ["winter gardem", "winter", "the winter garden", ""])
def test_a_corrected_line_is_written_as_it_now_stands(reader, tmp_path, text):
    page = reader.read(image := draw("winter garden"))
    for one in page, Page.from_json(page.to_json(words=True)):
        corrected = replace(one, lines=(replace(one.lines[0], text=text),))
        write_pdf(corrected, pdf := tmp_path / "out.pdf", source=image)
        assert poppler_texts(pdf)[0].split() == text.split()


def test_the_font_needs_none_of_fonttools_slow_tables():
    script = "import sys; from fleetocr.formats.pdf import font; font._program(); print(*sys.modules)"
    modules = run(sys.executable, "-c", script).split()
    assert "fontTools.ttLib.tables._g_l_y_f" in modules
    assert "fontTools.ttLib.tables.otTables" not in modules


def test_the_file_grows_by_little_more_than_its_text(tmp_path):
    setter = Setter()
    while setter.y < 1600:
        setter.prose(prose(60, seed=int(setter.y)))
    page, blank = setter.page(), np.full((1700, 1200), 255, np.uint8)
    write_pdf(replace(page, lines=()), without := tmp_path / "without.pdf", source=blank)
    write_pdf(page, pdf := tmp_path / "out.pdf", source=blank)
    assert pdf.stat().st_size - without.stat().st_size < 2500 + 1.5 * len(page.text)
