"""What people really bring, read with the real models and default settings."""

import numpy as np
import pytest
from PIL import Image

import layouts
from drawing import Sheet, corners, draw, encode, font, oriented, overlap, tilt, word_error_rate

TEXT = "The harbour opened in 1999\nand closed before winter"


def vertical(columns, face="cjk"):
    sheet = Sheet(60 * len(columns) + 60, 34 * max(map(len, columns)) + 60, 32, face)
    for at, column in enumerate(columns):
        for down, character in enumerate(column):
            sheet.write(60 * (len(columns) - at), 30 + 34 * down, character, anchor="ma")
    return sheet.image


def test_every_route_gives_the_same_page(reader, tmp_path):
    image = draw(TEXT, ink="darkred", paper="lightcyan")
    path = tmp_path / "счёт.png"
    image.save(path)
    page = reader.read(path)
    assert (page.text, page.source, page.number, page.dpi) == (TEXT, str(path), 1, None)
    assert (page.width, page.height, page.rotation) == (*image.size, 0)
    for source in (path.read_bytes(), image, np.asarray(image), np.asarray(image.convert("RGBA"))):
        assert reader.read(source).lines == page.lines
    assert reader.read(np.asarray(image)[:, :, ::-1].copy(), bgr=True).lines == page.lines
    grey = image.convert("L")
    assert reader.read(grey).lines == reader.read(grey.convert("RGB")).lines


@pytest.mark.parametrize("ink", ["black", "white"])
def test_text_on_transparency(reader, ink):
    assert reader.read(encode(draw(TEXT, ink=ink, paper=(0, 0, 0, 0), mode="RGBA"))).text == TEXT


def test_quads_are_in_the_frame_that_exif_gives(reader):
    image = draw(TEXT)
    assert reader.read(encode(image.rotate(90, expand=True), exif=oriented(6))) == reader.read(image)


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (3000, 2), (2, 3000)])
def test_a_blank_page_is_empty_and_silent(reader, capfd, size):
    assert reader.read(Image.new("L", size, "white")).lines == ()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize(
    ("text", "face"),
    [(TEXT, "DejaVuSerif"), ("PLEASE KEEP DRY", "DejaVuSans"), ("春眠不觉晓处处闻啼鸟", "cjk")],
)
def test_turned_pages(reader, text, face, degrees):
    page = reader.read(draw(text, 32, face).rotate(-degrees, expand=True))
    assert (page.text, page.rotation) == (text, degrees)


def test_a_label_whose_words_read_upside_down_keeps_their_order(reader):
    page = reader.read(draw("NO PARKING", 40, "DejaVuSansMono").rotate(180))
    assert (page.text, page.rotation) == ("NO PARKING", 180)


def test_a_turned_page_is_found_under_an_allowlist(reader):
    page = reader.read(draw("Invoice number\n1689 0916").rotate(180), allowlist="0123456789")
    assert (page.lines[-1].text, page.rotation) == ("1689 0916", 180)


@pytest.mark.parametrize("text", ["1999", "6089", "NO", "1", "7", "9.06"])
def test_upright_text_that_could_be_turned_is_not(reader, text):
    page = reader.read(draw(text, margin=40))
    assert (page.text, page.rotation) == (text, 0)


@pytest.mark.parametrize(("face", "readings"), [("DejaVuSerif", {"I"}), ("DejaVuSans", {"I", "l", "1"})])
def test_a_lone_capital_i_is_not_turned_into_a_dash(reader, face, readings):
    """Without serifs it is a bare stroke, which nothing on the page tells from an l or a 1."""
    page = reader.read(draw("I", face=face, margin=40), min_confidence=0)
    assert page.text in readings and page.rotation == 0


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_sideways_label_on_an_upright_page(reader, degrees):
    image = Image.new("RGB", (640, 300), "white")
    image.paste(draw(TEXT), (100, 60))
    image.paste(draw("Rainfall 2024", 26).rotate(-degrees, expand=True), (10, 20))
    page = reader.read(image)
    assert (page.text, page.rotation) == (f"{TEXT}\n\nRainfall 2024", 0)
    (_, start), (_, end), *_ = page.lines[-1].quad
    assert (end > start) == (degrees == 90)


@pytest.mark.parametrize("degrees", [0, 4, -4])
@pytest.mark.parametrize(
    "columns",
    [["春眠不觉晓处处闻啼鸟", "夜来风雨声花落知多少", "白日依山尽"], ["名前はまだ無い", "どこで生れたか"]],
)
def test_vertical_chinese_and_japanese_go_from_right_to_left(reader, columns, degrees):
    page = reader.read(tilt(vertical(columns), degrees))
    assert (page.text.split(), page.rotation) == (columns, 0)


@pytest.mark.parametrize(
    ("layout", "degrees"),
    [
        *[(layout, degrees) for layout in layouts.COLUMNS for degrees in (0, -10, 5)],
        *[(layout, 0) for layout in (layouts.article, layouts.invoice, layouts.form, layouts.typescript)],
        (layouts.receipt, 6),
    ],
)
def test_reading_order(reader, layout, degrees):
    sheet = layout()
    assert word_error_rate(reader.read(tilt(sheet.image, degrees)).text, sheet.text) <= 0.02


@pytest.mark.parametrize("text", ["a new sequence was measured", "une île où même été déjà"])
def test_tight_lines_neither_gain_nor_lose_accents(reader, text):
    sheet = Sheet(760, 160, 44, "DejaVuSerif-Bold")
    sheet.write(20, 20, "jumpy gypsy piggy quip jig")
    sheet.write(20, 66, text)
    assert reader.read(sheet.image).text == sheet.text


def test_lone_digits_stay_in_their_rows(reader):
    sheet = Sheet(520, 280, 20)
    rows = [
        ("Paper", "1", "4.50"),
        ("Water", "7", "0.90"),
        ("Window", "1", "31.00"),
        ("Engine", "4", "82.10"),
    ]
    for at, row in enumerate([("Item", "Qty", "Price"), *rows]):
        for x, cell in zip((30, 260, 400), row, strict=True):
            sheet.write(x, 30 + 40 * at, cell)
    assert reader.read(sheet.image).text.splitlines()[1:] == [" ".join(row) for row in rows]


@pytest.mark.parametrize(
    ("face", "words"),
    [("DejaVuSans", ["Heavy ", "bridge ", "1987 ", "quickly"]), ("cjk", [*"使用", "Python", *"读取"])],
)
def test_words_and_characters_lie_on_their_ink(reader, face, words):
    sheet, x = Sheet(3000, 400, 90, face), 300
    for word in words:
        sheet.write(x, 100, word.strip())
        x += font(90, face).getlength(word)
    found = [word for line in reader.read(sheet.image).lines for word in line.words]
    assert [word.text for word in found] == sheet.texts
    for word, box in zip(found, sheet.boxes, strict=True):
        assert overlap(word.quad, corners(box)) > 0.55
        assert "".join(char.text for char in word.chars) == word.text
        assert all(box[0] < np.mean(char.quad, axis=0)[0] < box[2] for char in word.chars)
        assert word.confidence > 0.9
