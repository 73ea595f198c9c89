"""A PDF's own lines: their text, their places and their styles."""

import io
import math
import pickle

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from pikepdf import Dictionary, Name, Pdf

import fleetocr
from pdfs import glyphs, one_page, saved, text


def texts(page):
    assert {line.origin for line in page.lines} == {"pdf"}
    return [line.text for line in page.lines]


def test_characters_lie_where_the_font_puts_them(reader):
    page = reader.read(one_page(text("Hi N2O", size=20)), dpi=144)
    [line] = page.lines
    assert (page.width, page.height, page.dpi, line.confidence) == (800, 600, 144, 1)
    # Helvetica's advances, in thousandths of 40 pixels.
    edges = 80 + 0.04 * np.cumsum([0, 722, 222, 278, 722, 556, 778])
    boxes = np.array([char.box for word in line.words for char in word.chars])
    assert boxes[:, 0] == pytest.approx(edges[[0, 1, 3, 4, 5]], abs=0.1)
    assert boxes[:, 2] == pytest.approx(edges[[1, 2, 4, 5, 6]], abs=0.1)
    assert (boxes[:, 1] < 200 - 0.72 * 40).all() and (boxes[:, 3] > 200).all()
    assert pickle.loads(pickle.dumps(page)).lines[0].words == line.words
    assert fleetocr.Page.from_json(page.to_json(words=True)).lines[0].words == line.words


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("turned", [False, True])
def test_lines_and_rotation_are_those_of_the_pixels(reader, rotate, turned):
    def turn(pdf, page):
        page.Rotate, page.CropBox = rotate, [10, 20, 390, 380]

    content = text("The first line of a page", size=14) + text(
        "and then the second, longer one", y=180, size=14
    )
    source = one_page("0 1 -1 0 400 0 cm " * turned + content, change=turn, size=(400, 400))
    own, read = reader.read(source), reader.read(source, text_layer=False)
    assert texts(own) == [line.text for line in read.lines]
    assert {line.origin for line in read.lines} == {"ocr"}
    assert own.rotation == read.rotation == (rotate - 90 * turned) % 360
    assert (own.width, own.height, own.dpi) == (read.width, read.height, read.dpi)
    assert np.abs(np.subtract(*([line.quad for line in page.lines] for page in (own, read)))).max() < 14


def test_a_tilted_line_has_a_tilted_quad(reader):
    page = reader.read(one_page("0.866 0.5 -0.5 0.866 50 50 cm " + text("Hi N2O", 0, 0, 20)), dpi=72)
    assert texts(page) == ["Hi N2O"]
    start, end, *_ = page.lines[0].words[1].quad
    assert math.dist(start, end) == pytest.approx(0.02 * (722 + 556 + 778), abs=0.3)
    assert math.degrees(math.atan2(start[1] - end[1], end[0] - start[0])) == pytest.approx(30, abs=0.2)


def shown(array, state=""):
    return f"BT /F 12 Tf {state} 40 200 Td [{array}] TJ ET"


LINES = {
    "cells": (shown("(Diuron) -3000 (1) -900 (12) -900 (3) -900 (4)"), ["Diuron", "1", "12", "3", "4"]),
    "spaces that are only gaps": (shown("(no) -250 (space) -250 (ke) 30 (rn) -40 (ed)"), ["no space kerned"]),
    "a justified line": (shown("(all of its spaces are wide)", "8 Tw"), ["all of its spaces are wide"]),
    "a justified line with a bracket": (shown("(The red fish \\(Apogon)", "8 Tw"), ["The red fish (Apogon"]),
    "a name before figures as far apart as it is": (
        shown("(Murder) -1100 (0.04) -1100 (0.99) -1100 (0.52)"),
        ["Murder", "0.04", "0.99", "0.52"],
    ),
    "headings of two words": (
        shown("(Estimate) -1100 (Std. Error) -1100 (z value) -1100 (Chance)"),
        ["Estimate", "Std. Error", "z value", "Chance"],
    ),
    "letter spacing": (shown("(WIDE TITLE)", "3 Tc"), ["WIDE TITLE"]),
    "a leader": (text("Index........12, or so... yes"), ["Index........", "12, or so... yes"]),
    "out of order": (text("world", x=69.4) + text("hello"), ["hello world"]),
    "a subscript": (text("N") + text("2", 48.7, 197, 8) + text("O rises", 53.2), ["N2O rises"]),
    "a high footnote mark": (text("data.") + text("2", 66.8, 207.5, 8), ["data.2"]),
    "a note's letter": (text("data") + text("a", 63.4, 205, 8) + text("rise", 71.2), ["dataᵃ rise"]),
    "two notes on a figure": (text("12.5") + text("b,c", 63.4, 205, 8), ["12.5ᵇ,ᶜ"]),
    "a letter that opens a note": (text("a", 40, 205, 8) + text("Estimated", 44.5), ["ᵃEstimated"]),
    "an ordinal": (text("20") + text("th", 53.4, 205, 8), ["20th"]),
    "a lowered letter": (text("x") + text("i", 46, 197, 8) + text("rises", 51.2), ["xi rises"]),
    "a power": (text("10") + text("12", 53.4, 205, 8) + text("5", 62.4), ["10¹²5"]),
    "a negative power": (text("10") + text("-11", 53.4, 205, 8), ["10⁻¹¹"]),
    "a hyphen at the end": (text("it is hyphen-") + text("ated here", y=186), ["it is hyphen-", "ated here"]),
    "an accent drawn apart": (shown(r"(caf\302) 444 (e noir)"), ["café noir"]),
    "a drop capital": (
        text("T", 40, 186, 34) + text("he first line is here", 63) + text("and a second one", 63, 186),
        ["The first line is here", "and a second one"],
    ),
}


@pytest.mark.parametrize("case", LINES)
def test_letters_make_lines(reader, case):
    content, expected = LINES[case]
    assert texts(reader.read(one_page(content))) == expected


def embedded(words, meaning=lambda character: character):
    return one_page(text(words, font="E"), words, meaning)


@pytest.mark.parametrize("meaning", [{}, {"ﬃ": "ffi", "ﬂ": "fl", "ﬀ": "ff"}])
def test_ligatures_are_spelled_out(reader, meaning):
    page = reader.read(embedded("the oﬃce ﬂoor is oﬀ ½ m²", lambda c: meaning.get(c, c)))
    assert texts(page) == ["the office floor is off ½ m²"]
    assert [char.text for char in page.lines[0].words[1].chars] == list("office")


@pytest.mark.parametrize(
    "words",
    ["Съешь же ещё этих мягких булок", "МОСКВА ТЕАТР ОРКЕСТР", "Ξεσκεπάζω την ψυχοφθόρα", "x 𝔸 😀"],
)
def test_other_scripts_are_kept(reader, words):
    assert texts(reader.read(embedded(words))) == [words]


@pytest.mark.parametrize(
    ("visual", "logical"),
    [
        ("םלוע םולש", "שלום עולם"),
        ("םילקש 12.50 אוה ריחמה", "המחיר הוא 12.50 שקלים"),
        (".(השדח) PDF file תינכות וז", "זו תוכנית PDF file (חדשה)."),
        ("He said םלוע םולש to us all", "He said שלום עולם to us all"),
        ("\ufee1\ufefc\ufeb4\ufedf\ufe8d", "السلام"),
    ],
)
def test_right_to_left_text_is_in_logical_order(reader, visual, logical):
    assert texts(reader.read(embedded(visual))) == [logical]


def test_a_right_to_left_ligature_keeps_its_order_and_words_their_places(reader):
    meaning = {"\ufee1": "م", "\ufefc": "لا", "\ufeb3": "س"}
    page = reader.read(embedded("باب \ufee1\ufefc\ufeb3", lambda c: meaning.get(c, c)))
    assert texts(page) == ["سلام باب"]
    first, second = page.lines[0].words
    assert second.box.right < first.box.left
    assert first.box.width == pytest.approx(first.chars[0].box.right - first.chars[-1].box.left)


def test_chinese_written_downwards_is_read_in_columns_from_the_right(reader):
    # The test font lacks Chinese, so other shapes stand in for characters that no model knows.
    meaning = dict(zip("ϢϪϠϘѨѪ", "㐀㐁㐂㐃㐄㐅", strict=True))
    content = "".join(
        f"BT /E 20 Tf {200 - 30 * (at // 3)} {200 - 20 * (at % 3)} Td {glyphs(shape)} Tj ET "
        for at, shape in enumerate(meaning)
    )
    page = reader.read(one_page(content, meaning, meaning.get))
    assert (texts(page), page.rotation) == (["㐀㐁㐂", "㐃㐄㐅"], 0)


@pytest.mark.parametrize("kind", [3, 42])
def test_a_plotting_library_s_fonts(reader, kind):
    figure, file = Figure(figsize=(5, 2)), io.BytesIO()
    figure.text(0.1, 0.5, "Emissions of N2O, 1990 to 2010", size=11)
    with rc_context({"pdf.fonttype": kind}):
        figure.savefig(file, format="pdf")
    page = reader.read(file, dpi=144)
    assert texts(page) == ["Emissions of N2O, 1990 to 2010"]
    assert page.lines[0].style.size == pytest.approx(22, abs=0.5)


def test_styles(reader):
    def fonts(pdf, page):
        for key, name in {"/B": "/Helvetica-Bold", "/I": "/Times-Italic", "/C": "/Courier"}.items():
            page.Resources.Font[key] = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(name))

    content = "".join(text("Some words", y=250 - 30 * at, font=font) for at, font in enumerate("FBIC"))
    content += text("Some words", y=100, size=18, state="2 Tr 0.3 w")
    assert [line.style for line in reader.read(one_page(content, change=fonts), dpi=72).lines] == [
        (12, False, False, False),
        (12, True, False, False),
        (12, False, True, False),
        (12, False, False, True),
        (18, True, False, False),
    ]


@pytest.mark.parametrize(("family", "monospace"), [("DejaVu Sans Mono", True), ("DejaVu Sans", False)])
def test_a_font_with_no_name_is_monospace_by_its_widths(reader, family, monospace):
    figure, file = Figure(figsize=(5, 2)), io.BytesIO()
    figure.text(0.1, 0.5, "filter the list of names", family=family)
    with rc_context({"pdf.fonttype": 3}):
        figure.savefig(file, format="pdf")
    with Pdf.open(file) as pdf:
        for font in pdf.pages[0].Resources.Font.values():
            del font.BaseFont, font.Name, font.FontDescriptor
        [line] = reader.read(saved(pdf)).lines
    assert (line.origin, line.style.monospace) == ("pdf", monospace)


def named(name):
    def change(pdf, page):
        page.Resources.Font.N = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}"))

    return change


def test_the_slack_in_a_listing_s_columns_is_no_space(reader):
    content = "BT /N 12 Tf 1 Tc 40 200 Td [(open) -150 (\\() -150 (loop) -150 (, gain)] TJ ET"
    assert texts(reader.read(one_page(content, change=named("Courier")))) == ["open(loop, gain"]


def test_justified_chinese_has_no_spaces(reader):
    meaning = dict(zip("ϢϪϠϘѨ", "㐀㐁㐂㐃㐄", strict=True))
    spread = " -300 ".join(map(glyphs, meaning))
    content = f"BT /E 20 Tf 40 200 Td [{glyphs('Software')} -700 {spread}] TJ ET"
    page = reader.read(one_page(content, [*meaning, *"Software"], lambda c: meaning.get(c, c)))
    assert page.text == "Software 㐀㐁㐂㐃㐄"


@pytest.mark.parametrize(
    ("font", "code", "sign"),
    [("Webdings", "4", "•"), ("Wingdings-Regular", "\uf0fc", "✓"), ("Wingdings", "þ", "☑")],
)
@pytest.mark.parametrize("gap", [0, 4])
def test_a_dingbat_is_no_letter(reader, font, code, sign, gap):
    def rename(pdf, page):
        inner = page.Resources.Font.E.DescendantFonts[0]
        page.Resources.Font.E.BaseFont = inner.BaseFont = Name(f"/ABCDEF+{font}")

    content = text("▶", font="E") + text("First item", x=49.2 + gap)
    assert texts(reader.read(one_page(content, "▶", lambda _: code, rename))) == [f"{sign} First item"]


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ({"allowlist": "0123456789."}, ["2 12.50"]),
        ({"blocklist": "O^]-"}, ["N2 costs 12.50", "No figure"]),
        ({"blocklist": " "}, ["N2Ocosts12.50", "Nofigure"]),
    ],
)
def test_lists_of_characters_hold(reader, lists, expected):
    page = reader.read(one_page(text("N2O costs 12.50") + text("No figure", y=150)), **lists)
    assert texts(page) == expected
    assert "".join(word.text for word in page.lines[0].words) == expected[0].replace(" ", "")


def test_rules_are_the_strokes_and_edges_that_show(reader):
    strokes = "40 100 m 300 100 l S 40 79.5 260 1 re f 1 G 40 60 m 300 60 l S "
    shades = "0.8 g 40 20 100 20 re f 140 20 100 20 re f 0 g "
    rules = reader.read(one_page(strokes + shades + text("Title")), dpi=72).graphics.rules.round().tolist()
    assert [40, 200, 300, 200] in rules and [40, 220, 300, 220] in rules and [40, 260, 140, 260] in rules
    assert [40, 240, 300, 240] not in rules and [140, 260, 140, 280] not in rules


def test_the_option_must_be_true_or_false(reader):
    with pytest.raises(fleetocr.OptionError, match="text_layer"):
        reader.read(one_page(text("Title")), text_layer="no")
