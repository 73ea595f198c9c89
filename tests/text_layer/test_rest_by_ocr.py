"""What a PDF's own text leaves to OCR, and what it does not."""

import zlib

import numpy as np
import pytest
from matplotlib.textpath import TextPath
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageDraw, ImageFont

from drawing import corners
from fleetocr import InputError, Line
from fleetocr.text_layer.rest import with_lone_squares_unread
from pdfs import DEJAVU, form, one_page, picture, text
from readings import found

TITLE = text("Levels of N2O", y=260)
OWN = ("Levels of N2O", "pdf")


def with_scan(pdf, page):
    image = Image.new("L", (900, 150), 255)
    ImageDraw.Draw(image).text((30, 90), "Printed in a picture", 0, ImageFont.truetype(DEJAVU, 48), "ls")
    page.Resources.XObject.Scan = picture(pdf, image)


# Its words are 16 points high, and start at 40, 120.
SCAN = "q 300 0 0 50 30 100 cm /Scan Do Q "


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_picture_is_read_in_its_place(reader, rotate):
    def change(pdf, page):
        with_scan(pdf, page)
        page.Rotate = rotate

    source = one_page(TITLE + SCAN, change=change)
    page = reader.read(source)
    assert (found(page), page.rotation) == ([OWN, ("Printed in a picture", "ocr")], rotate)
    assert np.allclose(page.lines[1].quad, reader.read(source, text_layer=False).lines[1].quad, atol=12)
    assert len(page.graphics.pictures) == 1


@pytest.mark.parametrize(
    "old", [text("Pr1nted ln a", 40, 120, 16, state="3 Tr") + SCAN, text("Pr1nted ln a", 40, 120, 16) + SCAN]
)
def test_a_scan_s_old_text_is_read_afresh(reader, old):
    assert found(reader.read(one_page(old, change=with_scan))) == [("Printed in a picture", "ocr")]


def test_words_in_a_picture_and_also_over_it_come_once(reader):
    words = "Printed in a picture"
    content = SCAN + "1 0 0 rg " + text(words, 40, 120, 16, "E")
    assert found(reader.read(one_page(content, words, change=with_scan))) == [(words, "pdf")]


def outline(words, size=18):
    shapes = TextPath((40, 120), words, size).to_polygons()
    return " ".join(
        f"{x:.2f} {y:.2f} {'l' if at else 'm'}" for shape in shapes for at, (x, y) in enumerate(shape)
    )


@pytest.mark.parametrize("paint", ["f", "W n 0 0 400 200 re f"])
def test_outlined_text_is_read(reader, paint):
    page = reader.read(one_page(f"{TITLE} {outline('Drawn as shapes')} {paint}"))
    assert found(page) == [OWN, ("Drawn as shapes", "ocr")]


def test_letters_built_of_dots_are_read(reader):
    image = Image.new("1", (130, 24))
    ImageDraw.Draw(image).text((2, 2), "TOTAL 42", 1, ImageFont.truetype(DEJAVU, 18))
    dots = " ".join(f"{40 + x} {140 - y} 1 1 re f" for y, x in np.argwhere(image))
    assert found(reader.read(one_page(TITLE + dots))) == [OWN, ("TOTAL 42", "ocr")]


def test_a_picture_in_a_pattern_is_read(reader):
    def change(pdf, page):
        with_scan(pdf, page)
        tile = form(pdf, SCAN, Scan=page.Resources.XObject.Scan)
        tile.PatternType, tile.PaintType, tile.TilingType, tile.XStep, tile.YStep = 1, 1, 1, 999, 999
        page.Resources.Pattern = Dictionary(P=tile)

    page = reader.read(one_page(TITLE + "/Pattern cs /P scn 0 0 400 200 re f", change=change))
    assert found(page) == [OWN, ("Printed in a picture", "ocr")]


def test_annotations_and_form_fields_are_read(reader):
    def change(pdf, page):
        look = form(pdf, text("A note in the margin", 5, 10, 14))
        look.BBox, look.Resources.Font = [0, 0, 200, 30], page.Resources.Font
        note = Dictionary(Subtype=Name.FreeText, Rect=[40, 180, 240, 210], AP=Dictionary(N=look))
        field = Dictionary(
            Subtype=Name.Widget, FT=Name.Tx, T="name", V="Maria Jones", Rect=[40, 80, 240, 110]
        )
        field.DA = "/F 14 Tf 0 g"
        page.Annots = Array(map(pdf.make_indirect, (note, field)))
        pdf.Root.AcroForm = Dictionary(Fields=[page.Annots[1]], DR=Dictionary(Font=page.Resources.Font))

    page = reader.read(one_page(TITLE, change=change))
    assert found(page) == [OWN, ("A note in the margin", "ocr"), ("Maria Jones", "ocr")]


def test_rules_bars_and_hidden_text_cost_no_ocr(reader):
    bars = "".join(f"{50 + 14 * at} 50 10 {10 + 3 * at} re f " for at in range(9))
    page = reader.read(one_page(f"{TITLE} {bars} 40 40 300 150 re S 1 g {text('White', y=220)}"))
    assert (found(page), page.timings.detect, page.timings.recognize) == ([OWN], 0, 0)


def test_block_characters_still_cover_a_picture(reader):
    source = one_page(TITLE + SCAN + text("█" * 12, 36, 118, 20, "E"), "█", change=with_scan)
    assert found(reader.read(source)) == [OWN, ("█" * 12, "pdf")]


def test_a_symbol_font_s_bullet_is_named(reader):
    page = reader.read(
        one_page(text("• First item", font="E"), "• Firstem", lambda c: c.replace("•", "\uf0b7"))
    )
    assert found(page) == [("• First item", "pdf")]


def test_letters_on_a_curve_are_left_to_ocr(reader):
    content, angle = TITLE, 0.25
    for letter in "HARBOUR":
        cos, sin = np.cos(angle), np.sin(angle)
        content += (
            f"q {cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {200 - 200 * sin:.2f} {200 * cos - 80:.2f} cm "
        )
        content += text(letter, 0, 0, 20) + "Q "
        angle -= 0.075
    assert found(reader.read(one_page(content))) == [OWN, ("HARBOUR", "ocr")]


def test_detect_and_recognize_still_see_pixels(reader):
    source = one_page(TITLE)
    [line] = reader.recognize(source, reader.detect(source))
    assert line.origin == "ocr" and line.text.startswith("Levels")


def test_a_picture_full_of_print_gives_its_rules_and_is_no_figure(reader):
    def change(pdf, page):
        image = Image.new("L", (900, 240), 255)
        draw = ImageDraw.Draw(image)
        for row, words in enumerate(["The first row of a pasted table", "and the second row of the same"]):
            draw.text((30, 80 + 120 * row), words, 0, ImageFont.truetype(DEJAVU, 48), "ls")
        draw.line([(10, 120), (890, 120)], 0, 3)
        page.Resources.XObject.Scan = picture(pdf, image)

    page = reader.read(one_page(TITLE + "q 300 0 0 80 30 100 cm /Scan Do Q", change=change), dpi=216)
    assert np.allclose(page.graphics.rules, [[100, 480, 980, 480]], atol=12)
    assert not len(page.graphics.pictures)


def test_a_large_picture_that_is_cut_short_fails_its_page(reader):
    def change(pdf, page):
        noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (400, 400), np.uint8))
        page.Resources.XObject.Scan = picture(pdf, noise, zlib.compress(noise.tobytes())[:-900])

    for text_layer in True, False:
        with pytest.raises(InputError, match="a picture on it is damaged"):
            reader.read(one_page(TITLE + SCAN, change=change), text_layer=text_layer)


def test_a_table_s_rules_may_be_in_a_picture_under_its_text(reader):
    def change(pdf, page):
        image = Image.new("L", (900, 240), 255)
        ImageDraw.Draw(image).line([(10, 120), (890, 120)], 0, 3)
        page.Resources.XObject.Scan = picture(pdf, image)

    rows = text("The first row of a table on a slide", y=155, size=18) + text(
        "and its second", y=115, size=18
    )
    page = reader.read(one_page("q 300 0 0 80 30 100 cm /Scan Do Q " + rows, change=change), dpi=216)
    assert np.allclose(page.graphics.rules, [[100, 480, 980, 480]], atol=12)


@pytest.mark.parametrize(("own", "wanted"), [("Levels", ["", "North"]), ("稻米 levels", ["米", "North"])])
def test_a_lone_chinese_character_in_a_picture_needs_others_on_its_page(own, wanted):
    own, *read = (Line(words, 0.99, corners((0, 0, 20, 20))) for words in (own, "米", "North"))
    assert [line.text for line in with_lone_squares_unread(read, [own])] == wanted
