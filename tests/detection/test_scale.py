"""The shortcuts cost no text: what is drawn is read, at any size, with default settings."""

import random
from collections import Counter

import numpy as np
import pytest

from drawing import Sheet, draw, prose, word_error_rate


def assert_all_read(reader, sheet):
    assert Counter(line.text for line in reader.read(sheet.image).lines) == Counter(sheet.texts)


@pytest.mark.parametrize("lines", [1, 6])
def test_small_print_on_a_page_of_large_headings(reader, lines):
    sheet = Sheet(3000, 2200)
    for row, heading in enumerate(["Winter garden", "Opening soon", "Harbour street"]):
        sheet.write(200, 150 + 500 * row, heading, 260)
    for row in range(lines):
        sheet.write(1800, 1900 + 17 * row, prose(9, row), 13)
    assert_all_read(reader, sheet)


def test_a_footnote_on_a_600_dpi_scan(reader):
    sheet = Sheet(4960, 7016, size=110, face="DejaVuSerif")
    sheet.paragraph(500, 600, 3900, 8)
    sheet.write(500, 6500, "See the harbour report of 1923, page 47.", 34)
    grain = np.random.default_rng(0).integers(0, 14, (7016, 4960), np.uint8)
    page = reader.read(np.asarray(sheet.image).clip(40, 235) + grain)
    assert [line.text for line in page.lines] == sheet.texts


def test_the_dots_of_dot_matrix_print_are_not_taken_for_small_print(reader):
    sheet = Sheet(4000, 5000, size=90, face="DejaVuSansMono")
    for row, text in enumerate(["HARBOUR STREET MARKET", "TOTAL 270.00", "CHANGE 30.00", "THANK YOU"]):
        sheet.write(1200, 1500 + 130 * row, text)
    pixels = np.array(sheet.image)
    pixels[np.arange(5000) % 10 >= 7] = 255
    assert [line.text for line in reader.read(pixels).lines] == sheet.texts


@pytest.mark.parametrize("size", [14, 40])
def test_faint_text_beside_black(reader, size):
    sheet = Sheet(40 * size, 30 * size, size)
    sheet.paragraph(size, size, 36 * size, 5)
    sheet.write(size, 20 * size, "This line has almost faded away", ink=222)
    assert_all_read(reader, sheet)


@pytest.mark.parametrize(
    "text",
    [
        "Où êtes-vous, Noël? Émile a reçu ce qui a été réglé à côté de l'île, près du château où il rêvait",
        "Über größere Häuser führt die Straße, während fünf Vögel über den Dächern flögen",
        "Invoice 1100011 lists 77,000.00 for 111 still filled barrels, account 4400 0011 2233 1111",
    ],
)
@pytest.mark.parametrize("size", [16, 36])
def test_accents_and_doubled_characters(reader, text, size):
    assert reader.read(draw(text, size)).text == text


def test_dense_chinese(reader):
    sheet = Sheet(760, 180, size=22, face="cjk")
    lines = [
        "随着城市规模不断扩大交通拥堵已经成为影响居民生活质量的重要问题",
        "警察提醒驾驶员遵守规则谨慎驾驶避免疲劳确保道路畅通和乘客安全",
        "博物馆收藏的青铜器瓷器和书画展现了古代劳动人民的智慧与创造力",
    ]
    for row, line in enumerate(lines):
        sheet.write(20, 30 + 27 * row, line)
    assert_all_read(reader, sheet)


@pytest.mark.parametrize(
    ("size", "rows", "indents", "first", "text"),
    [
        (14, range(10, 14970, 97), (0, 90, 180), 100, "Message {} was sent"),
        (16, range(21, 14820, 151), (200, 0), 1, "message {}"),
    ],
)
def test_a_long_screenshot_loses_no_line_and_repeats_none(reader, size, rows, indents, first, text):
    sheet = Sheet(600, 15000, size)
    for row, y in enumerate(rows):
        sheet.write(20 + indents[row % len(indents)], y, text.format(row + first))
    assert [line.text for line in reader.read(sheet.image).lines] == sheet.texts


def test_a_few_small_labels_within_a_huge_frame(reader):
    sheet = Sheet(10000, 7000, 12)
    sheet.pen.rectangle((40, 40, 9960, 6960), outline="black", width=4)
    for number in range(14):
        sheet.write(150 + 2213 * number % 9600, 120 + 500 * number, f"valve {number + 10}")
    assert [line.text for line in reader.read(sheet.image).lines] == sheet.texts


def test_a_huge_drawing_loses_no_label_and_repeats_none(reader):
    sheet, choose = Sheet(10000, 7000, size=12), random.Random(1)
    for number in range(60):
        x, y = (
            300 + number % 10 * 950 + choose.randrange(300),
            300 + number // 10 * 1100 + choose.randrange(500),
        )
        sheet.pen.rectangle((x - 40, y - 60, x + 380, y + 90), outline="black", width=2)
        sheet.pen.line((x + 380, y, x + 700, y + choose.randrange(-300, 300)), "black", 2)
        sheet.write(x, y, f"{prose(2, number)} {number + 200}" if number % 4 else str(number * 7))
    assert_all_read(reader, sheet)


@pytest.mark.parametrize("lines", [1, 2, 3])
def test_scattered_notes_are_not_taken_for_large_lines(reader, lines):
    sheet = Sheet(10000, 7000, size=12)
    for number in range(12):
        sheet.paragraph(
            300 + number % 4 * 2900, 300 + number // 4 * 3000, 200 + 30 * number, lines, seed=number
        )
    page = reader.read(sheet.image)
    assert len(page.lines) == len(sheet.texts)
    assert (Counter(sheet.text.split()) - Counter(page.text.split())).total() <= 1


def test_the_stop_that_ends_a_line_is_kept(reader):
    sheet = Sheet(2000, 900, size=40, face="DejaVuSerif")
    for row in range(12):
        sheet.write(60, 40 + 68 * row, prose(4 + row % 5, row) + ".,"[row % 2])
    assert_all_read(reader, sheet)


def test_a_line_across_tiles_is_found_once(reader):
    sheet = Sheet(2600, 900, size=13)
    sheet.paragraph(20, 20, 2560, 24, leading=2.8)
    lines = [line.text for line in reader.read(sheet.image).lines]
    assert len(lines) == 24
    assert word_error_rate(" ".join(lines), sheet.text) < 0.005


@pytest.mark.parametrize(
    ("text", "size", "margin"),
    [("Total 42.50", 11, 0), ("Save as", 11, 1), ("Exit", 900, 30), ("OPEN", 700, 60), ("Open", 300, 0)],
)
def test_tight_crops_and_huge_words(reader, text, size, margin):
    assert reader.read(draw(text, size, margin=margin)).text == text


@pytest.mark.parametrize(("text", "size"), [("7", 150), ("R", 300), ("A", 700)])
def test_a_lone_huge_character_above_a_paragraph(reader, text, size):
    sheet = Sheet(1200, 1200)
    sheet.write(300, 60, text, size)
    sheet.paragraph(100, 950, 1000, 4)
    assert_all_read(reader, sheet)


def test_a_line_of_5000_characters(reader):
    text = prose(1000)[:5000].rsplit(" ", 1)[0]
    (line,) = reader.read(draw(text, 16)).lines
    assert line.text == text
    starts = [word.quad[0][0] for word in line.words]
    assert starts == sorted(starts)


@pytest.mark.parametrize("size", [14, 30])
def test_lone_digits_in_a_table_column(reader, size):
    sheet = Sheet(30 * size, 24 * size, size)
    for row, digit in enumerate("1712893451"):
        for column, text in ((1, prose(2, row)), (17, digit), (23, f"{row + 3}.50")):
            sheet.write(column * size, (1 + 2.2 * row) * size, text)
    assert_all_read(reader, sheet)
