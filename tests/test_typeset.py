"""Lone marks, row numbers, drop capitals, watermarks, charts and codes, read with the real models."""

import re

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import screens
import typeset
from drawing import font, tilt, word_error_rate

STYLES = [(16, "DejaVuSans"), (20, "DejaVuSerif"), (32, "DejaVuSansMono")]


def rows_of(page):
    return [row for row in page.text.splitlines() if row]


@pytest.mark.parametrize("style", [(14, "DejaVuSans"), (20, "DejaVuSerif"), (32, "DejaVuSans-Bold")])
def test_dashes_and_bullets_are_read(reader, style):
    for sheet in (
        typeset.table("-", *style),
        typeset.table("—", *style, ruled=True),
        typeset.bullets("•", *style),
    ):
        assert reader.read(sheet.image).text.split() == sheet.text.split()


@pytest.mark.parametrize("style", STYLES)
def test_lone_brackets(reader, style):
    assert [row.replace(" ", "") for row in rows_of(reader.read(typeset.code(*style).image))[5:]] == [
        *")}}",
        "returnsum;",
        "}",
    ]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("pitch", [1, 1.15])
def test_each_row_keeps_its_number(reader, style, pitch):
    rows = rows_of(reader.read(typeset.numbered(*style, pitch).image))
    assert [row.split()[0] for row in rows] == list("123456789")


@pytest.mark.parametrize("style", [(18, "DejaVuSerif"), (24, "DejaVuSans")])
@pytest.mark.parametrize(
    ("opening", "depth"),
    [
        ("The ferry", 3),
        ("A long day", 4),
        ("I was there", 2),
        ("It was", 3),
        ("After the", 2),
        ("Once more", 4),
    ],
)
def test_a_drop_capital_joins_its_word(reader, opening, depth, style):
    sheet = typeset.drop_capital(opening, depth, *style)
    page = reader.read(sheet.image)
    assert rows_of(page) == sheet.texts
    assert [word.text for word in page.lines[0].words] == sheet.texts[0].split()


@pytest.mark.parametrize(("style", "degrees"), list(zip(STYLES, (25, 45, -30), strict=True)))
def test_a_watermark_stays_out_of_the_body(reader, style, degrees):
    sheet = typeset.watermarked(*style, degrees)
    rows = rows_of(reader.read(sheet.image))
    # By characters, as the recogniser still sees the watermark in a space.
    got, wanted = (" ".join("|".join(each).replace(" ", "")) for each in (rows[:8], sheet.texts))
    assert word_error_rate(got, wanted) < 0.015


@pytest.mark.parametrize(
    ("style", "slant", "degrees"), list(zip(STYLES, (45, 30, 60), (0, 8, 0), strict=True))
)
def test_a_chart_starts_with_its_title(reader, style, slant, degrees):
    sheet = typeset.chart(*style, slant)
    assert rows_of(reader.read(tilt(sheet.image, degrees))) == [*sheet.texts[:4], " ".join(sheet.texts[4:])]


@pytest.mark.parametrize(
    "code",
    [
        typeset.qr_code(21, 8, 18),
        typeset.qr_code(45, 6, 1),
        typeset.barcode(25, 2, 0),
        typeset.barcode(90, 3, 1),
    ],
)
def test_a_code_gives_no_text(reader, code):
    sheet = typeset.label(code, 20, "DejaVuSans")
    assert sorted(line.text for line in reader.read(sheet.image).lines) == sorted(sheet.texts)
    sheet.pen.rectangle((0, 0, 390, sheet.image.height), "white")
    sheet.pen.rectangle((0, 21 + code.height, *sheet.image.size), "white")
    assert reader.read(sheet.image).text == ""


def test_hinting_splits_no_word_of_thin_screen_type(reader):
    rows = [screens.sentence(1350, screens.NIGHT, seed) for seed in range(500, 506)]
    pixels = np.full((175, 1400, 3), screens.NIGHT.paper, np.uint8)
    for at, text in enumerate(rows):
        pixels = screens.written(pixels, 20, 10 + 25 * at, text, screens.NIGHT)
    assert word_error_rate(reader.read(pixels).text, "\n".join(rows)) < 0.02


def test_a_row_of_tight_code_takes_no_word_from_the_next(reader):
    """A row's signs and first letter vary with the CPU. A word more or less is two characters or more."""

    def words(text):
        return " ".join(re.findall(r"[^\W_]+", text))

    page = reader.read(screens.Desktop(screens.SLATE, 12, code=True).showing())
    lines = [line for line in page.lines if 280 < line.box.left < 1400 and line.box.top > 40]
    cell = font(screens.SLATE.size, screens.SLATE.face).getlength(" ")
    for line, row in zip(lines, screens.listing(28, 12), strict=True):
        assert Levenshtein.distance(words(line.text), words(row)) < 2
        ends = 300 + cell * np.array([len(row) - len(row.lstrip()), len(row)])
        # The shortest word and its space take two cells.
        assert (line.box.left, line.box.right) == pytest.approx(ends, abs=2 * cell)
