"""Dotted and dashed rules in pictures, and what looks like them."""

import io
from itertools import cycle

import numpy as np
import pytest
from PIL import Image
from test_tracing import HEIGHT, SIDE, turned

from drawing import Sheet, corners, prose
from fleetocr.layout.tracing import find_rules
from tables import rows_in

SIZE = 22
ACROSS = [(150, y, 750, y) for y in (300, 345, 390, 435, 480)]
DOWN = [(x, 300, x, 480) for x in (150, 450, 750)]
# The lengths of marks and gaps in turn, and the thickness.
STYLES = {
    "fine": ((2, 2), 1),
    "dotted": ((2, 4), 2),
    "heavy": ((3, 6), 3),
    "dashed": ((9, 5), 2),
    "long": ((14, 4), 1),
    "dash-dot": ((10, 4, 2, 4), 2),
}


def dots(sheet, rule, style="dotted", ink="black"):
    (lengths, thickness), (left, top, right, bottom) = STYLES[style], rule
    at, lengths = 0, cycle(lengths)
    while at < right - left + bottom - top:
        end = at + next(lengths) - 1
        if top == bottom:
            sheet.pen.rectangle((left + at, top, left + end, top + thickness - 1), ink)
        else:
            sheet.pen.rectangle((left, top + at, left + thickness - 1, top + end), ink)
        at = end + 1 + next(lengths)


def table(style="dotted", ink="black"):
    sheet = Sheet(SIDE, SIDE, SIZE, mode="RGB")
    for rule in ACROSS + DOWN:
        dots(sheet, rule, style, ink)
    for _, y, _, _ in ACROSS[:-1]:
        sheet.write(160, y + 10, "Heavy shipping, by quay")
        sheet.write(460, y + 10, "1,204.75")
    return sheet.image


def rules_in(image, degrees=0, told=None):
    """On a scan of it. The lines of text are `told` to have this tilt."""
    if degrees:
        scan = image.rotate(-degrees, Image.Resampling.BICUBIC, fillcolor="white")
        scan.save(file := io.BytesIO(), "JPEG", quality=80)
        image = Image.open(file)
    quads = np.float32(
        [turned(corners((200, 200, 600, 200 + HEIGHT)), degrees if told is None else told)] * 2
    )
    return turned(find_rules(np.atleast_3d(np.asarray(image)), quads), -degrees).reshape(-1, 4)


def long_rules_in(image, degrees=0, told=None):
    """Stems or dots that happen to run together make short, solid ones."""
    found = rules_in(image, degrees, told)
    return found[np.abs(found[:, 2:] - found[:, :2]).max(axis=1) > 4 * HEIGHT]


def are_the_tables(found):
    """Each of its rules is found whole, and nothing is found off them."""
    wanted, slack = np.array(ACROSS + DOWN), HEIGHT / 2
    is_whole = (np.abs(found[:, None] - wanted) < slack).all(axis=2).any(axis=0)
    ends = found.reshape(-1, 1, 2, 2)
    on_one = ((ends > wanted[:, None, :2] - slack) & (ends < wanted[:, None, 2:] + slack)).all(axis=(2, 3))
    return is_whole.all() and on_one.any(axis=1).all()


@pytest.mark.parametrize("degrees", [0, 0.7, -4, 12])
@pytest.mark.parametrize("style", STYLES)
def test_they_are_found_from_end_to_end(style, degrees):
    assert are_the_tables(rules_in(table(style), degrees))


def test_they_are_followed_where_the_text_misstates_the_tilt():
    assert are_the_tables(rules_in(table(), 1.5, told=0))


def test_they_may_be_pale_or_light_on_dark():
    assert are_the_tables(rules_in(table(ink=(190, 190, 190))))
    assert are_the_tables(rules_in(Image.eval(table(), lambda level: 255 - level)))


def test_strides_do_not_matter():
    pixels, quads = np.asarray(table()), np.float32([corners((0, 0, 400, HEIGHT))] * 2)
    expected = find_rules(pixels, quads)
    assert are_the_tables(expected)
    for view in (np.asfortranarray(pixels), np.dstack([pixels, pixels])[..., :3], pixels[..., :1].copy()):
        assert np.array_equal(find_rules(view, quads), expected)


@pytest.mark.parametrize("degrees", [0, -2])
@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono"])
@pytest.mark.parametrize("dot", [".", ". ", "·", "- "])
def test_leaders_are_none(dot, face, degrees):
    sheet = Sheet(SIDE, SIDE, SIZE, face)
    for at, title in enumerate(["Preface", "The winter market ", "Index", "1. Ships", "Notes on sources "]):
        sheet.write(100, 200 + 40 * at, f"{title}{dot * (40 // len(dot))} {7 * at + 1}")
    assert len(rules_in(sheet.image, degrees)) == 0


def test_the_same_dots_on_a_line_of_their_own_are_one():
    sheet = Sheet(SIDE, SIDE, SIZE)
    sheet.write(100, 200, "." * 40)
    assert len(rules_in(sheet.image)) == 1


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono"])
def test_rows_and_columns_of_characters_are_none(face):
    sheet = Sheet(SIDE, SIDE, SIZE, face)
    for at in range(24):
        sheet.write(20, 20 + 25 * at, ":   1   .   l   i   !   " + prose(6, at))
    for at, text in enumerate(["1" * 50, "i" * 70, "T " * 30, "o" * 50, "m" * 30]):
        sheet.write(20, 640 + 40 * at, text)
    assert len(long_rules_in(sheet.image)) == 0


@pytest.mark.parametrize("degrees", [0, 3])
@pytest.mark.parametrize("pitch", [4, 6, 9, 14, 20])
def test_halftone_is_none(pitch, degrees):
    sheet = Sheet(SIDE, SIDE)
    for x in range(200, 700, pitch):
        for y in range(200, 700, pitch):
            sheet.pen.rectangle((x, y, x + 1, y + 1), "black")
    assert len(long_rules_in(sheet.image, degrees)) == 0


def test_a_column_of_stems_between_solid_rules_is_none():
    sheet = Sheet(SIDE, SIDE, SIZE)
    for y in range(200, 600, 30):
        sheet.pen.line((100, y, 500, y), "black", 1)
        sheet.write(300, y + 23, "I", anchor="ls")
    found = long_rules_in(sheet.image)
    assert len(found) and (found[:, 1] == found[:, 3]).all()


def test_a_dotted_line_that_runs_aslant_is_none():
    assert len(long_rules_in(table(), 8, told=0)) == 0


def test_specks_in_a_row_at_uneven_steps_are_none():
    sheet = Sheet(SIDE, SIDE)
    for x in 50 + np.random.default_rng(0).integers(4, 24, 55).cumsum():
        sheet.pen.rectangle((x, 300, x + 1, 301), "black")
    assert len(rules_in(sheet.image)) == 0


@pytest.mark.parametrize("degrees", [0, -1.5])
@pytest.mark.parametrize(("style", "rules"), [("dotted", ACROSS + DOWN), ("dashed", ACROSS)])
def test_a_scanned_table_of_text_is_found_by_them(reader, style, rules, degrees):
    rows = [["Harbour", "Cargo"], ["Leith", "Timber"], ["Poole", "Clay"], ["Dover", "Mail"]]
    sheet = Sheet(SIDE, SIDE, SIZE, mode="RGB")
    for (_, y, _, _), row in zip(ACROSS, rows, strict=False):
        for x, text in zip((170, 470), row, strict=True):
            sheet.write(x, y + 10, text)
    assert not reader.read(sheet.image).tables
    for rule in rules:
        dots(sheet, rule, style)
    [found] = reader.read(sheet.image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")).tables
    assert list(map(list, found.rows)) == rows


def test_the_fields_that_a_receipt_rules_off_stay_out_of_its_table():
    text = """
------------------------------
Number:    T04
Date:      6 May
------------------------------
Item       Count     Price
------------------------------
Rope       3         12.50
Nails      8         3.25
------------------------------
"""
    assert rows_in(text) == [["Item|Count|Price", "Rope|3|12.50", "Nails|8|3.25"]]
