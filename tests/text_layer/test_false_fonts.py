"""Fonts that map their glyphs to other characters than they show."""

import codecs
import re

import pytest

from fleetocr.text_layer import glyphs
from pdfs import embedded_font, one_page, text
from readings import found

TITLE = text("Levels of N2O", y=260)
OWN = ("Levels of N2O", "pdf")
WORDS = "The quick brown fox paid 1234 dollars"
NONSENSE = {
    "other letters": lambda c: codecs.encode(c, "rot13"),
    "shifted": lambda c: chr(ord(c) - 29) if c > "@" else c,
    "private": lambda c: chr(0xE000 + ord(c)),
    "Cyrillic": lambda c: chr(0x410 + ord(c) % 64) if c != " " else c,
    "Chinese": lambda c: chr(0x4E00 + 7 * ord(c)),
    "only figures": lambda c: str(9 - int(c)) if c.isdigit() else c,
}


@pytest.mark.parametrize("way", NONSENSE)
def test_a_font_that_maps_to_nonsense_is_read_by_ocr(reader, way):
    page = reader.read(one_page(TITLE + text(WORDS, font="E"), WORDS, NONSENSE[way]))
    assert found(page)[0] == OWN
    assert " ".join(line.text for line in page.lines[1:]) == WORDS


def test_nonsense_for_a_script_that_the_model_lacks_is_not_passed_on(reader):
    words = "Съешь же ещё этих мягких булок"
    source = one_page(TITLE + text(words, font="E"), words, lambda c: c.encode("cp1251").decode("latin-1"))
    assert [line.text for line in reader.read(source).lines if line.origin == "pdf"] == [OWN[0]]


def test_false_fonts_far_apart_are_each_caught(reader):
    def change(pdf, page):
        page.Resources.Font.G = embedded_font(pdf, WORDS, NONSENSE["shifted"])

    content = TITLE + text(WORDS, y=230, font="E") + text(WORDS, 120, 20, font="E").replace("/E ", "/G ")
    page = reader.read(one_page(content, WORDS, NONSENSE["other letters"], change))
    assert " ".join(line.text for line in page.lines[1:]) == f"{WORDS} {WORDS}"


def test_only_the_word_with_an_unmapped_glyph_is_read_by_ocr(reader):
    words = "N2O in the oﬃce is low"
    page = reader.read(one_page(text(words, font="E"), words, lambda c: c.replace("ﬃ", "\ue001")))
    assert found(page) == [("N2O in the", "pdf"), ("office", "ocr"), ("is low", "pdf")]
    assert page.text == "N2O in the office is low"


LINES = (
    "The quick brown fox jumps over the lazy dog",
    "Invoice 4826 totals 3,509.17 + tax",
    "Take 25 µg at the oﬃce",
)
FEW_FALSE = {
    "none": ({}, []),
    "one figure, as another that is there": ({"8": "3"}, ["4826"]),
    "two figures that stand together, swapped": ({"4": "8", "8": "4"}, ["4826"]),
    "a point and a comma, swapped": ({".": ",", ",": "."}, ["3,509.17"]),
    "a sign as a figure": ({"+": "1"}, ["+"]),
    "two letters, swapped": ({"q": "z", "z": "q"}, ["quick", "lazy"]),
    "a ligature as a figure": ({"ﬃ": "3"}, ["office"]),
    "a ligature as one of its letters": ({"ﬃ": "f"}, ["office"]),
    "a ligature that is spelled out": ({"ﬃ": "ffi"}, []),
    "a ligature as a rare letter": ({"ﬃ": "Ɵ"}, ["office"]),
}


def with_meanings(meanings):
    content = "".join(text(line, y=200 - 20 * row, font="E") for row, line in enumerate(LINES))
    return one_page(content, "".join(LINES), lambda c: meanings.get(c, c))


@pytest.mark.parametrize("way", FEW_FALSE)
def test_only_the_words_with_a_false_glyph_are_read_by_ocr(reader, way):
    meanings, words = FEW_FALSE[way]
    page = reader.read(with_meanings(meanings))
    assert [line.text for line in page.lines if line.origin == "ocr"] == words
    assert page.text.split() == " ".join(LINES).replace("ﬃ", "ffi").split()


def test_micrograms_do_not_become_milligrams(reader):
    assert re.search("25 [µμ]g", reader.read(with_meanings({"µ": "m"})).text)


@pytest.mark.parametrize("words", ["Il 10 O0 |l (a) [b] 'c' \"d\" 3° 2×4", "Ɓaƙo ɗaya ŋa þø ß æ œ ı đ ł ¼"])
def test_true_glyphs_that_ocr_may_read_otherwise_stand(reader, words):
    assert found(reader.read(one_page(text(words, font="E"), words))) == [(words, "pdf")]


def test_a_font_is_sampled_where_the_page_has_too_many_glyphs(reader, monkeypatch):
    monkeypatch.setattr(glyphs, "MOST_GLYPHS", 3)
    page = reader.read(one_page(TITLE + text(WORDS, font="E"), WORDS, NONSENSE["other letters"]))
    assert " ".join(line.text for line in page.lines[1:]) == WORDS
