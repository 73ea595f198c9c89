"""Tables with dashed walls."""

import numpy as np
import pytest
from PIL import ImageOps

from drawing import Sheet, corners, tilt
from fleetocr.detection.dashes import is_wall, without_dashed_rules

SIZE, ROW = 24, 48
ROWS = [
    ["Item", "Count", "Price", "Region"],
    ["Bridge", "12", "4.50", "North"],
    ["Garden", "21", "17.25", "South"],
    ["Market", "340", "0.99", "East"],
    ["Window", "71", "88.00", "West"],
]
XS, YS = range(40, 841, 200), range(ROW, 6 * ROW + 1, ROW)


def table(dash=9, gap=5, *, walls=True, floors=True):
    """Its picture, and a quad on each word."""
    sheet, quads = Sheet(880, 7 * ROW, SIZE, mode="L"), []
    for y, row in zip(YS, ROWS, strict=False):
        for x, text in zip(XS, row, strict=False):
            sheet.write(x + SIZE, y + 34, text, anchor="ls")
            quads.append(corners((x + 20, y + 11, x + 120, y + 39)))
    for y in YS if floors else ():
        for x in range(XS[0], XS[-1], dash + gap):
            sheet.pen.rectangle((x, y, x + dash - 1, y + 1), "black")
    for x in XS if walls else ():
        for y in range(YS[0], YS[-1], dash + gap):
            sheet.pen.rectangle((x, y, x + 1, y + dash - 1), "black")
    return sheet.image, np.float32(quads)


def pixels_of(image):
    return np.asarray(image)[..., None]


ON_A_WALL = np.float32([corners((XS[1] - 4, 110, XS[1] + 6, 124))])
IN_A_CELL = ON_A_WALL + np.float32([150, 0])


def test_dashed_rules_are_painted_out_and_the_text_stays():
    image, quads = table()
    clean = without_dashed_rules(pixels_of(image), np.concatenate([quads, ON_A_WALL]))
    assert np.array_equal(clean, pixels_of(table(walls=False, floors=False)[0]))


def test_walls_that_no_box_lies_on_cost_no_second_search():
    image, quads = table()
    assert without_dashed_rules(pixels_of(image), np.concatenate([quads, IN_A_CELL])) is None


def test_level_dashes_alone_stay():
    image, quads = table(walls=False)
    on_a_floor = np.float32([corners((100, YS[1] - 5, 300, YS[1] + 6))])
    assert without_dashed_rules(pixels_of(image), np.concatenate([quads, on_a_floor, IN_A_CELL])) is None


@pytest.mark.parametrize(
    ("in_each_row", "wanted"),
    [
        pytest.param([(0, 5), (8, 13)], True, id="dashes"),
        pytest.param([(0, 11)], False, id="ones"),
        pytest.param([(0, 2), (5, 13)], False, id="the letter i"),
        pytest.param([(0, 2), (8, 10)], False, id="colons"),
    ],
)
def test_a_column_of_characters_is_no_wall(in_each_row, wanted):
    pixels, tops = np.full((200, 200, 1), 255, np.uint8), range(20, 180, 16)
    for top in tops:
        for start, end in in_each_row:
            pixels[top + start : top + end, 150:152] = 0
    # Tight rows have boxes that overlap.
    words = np.float32([corners((20, top - 5, 130, top + 15)) for top in tops])
    assert is_wall(pixels, np.float32([151, 20, 151, 177]), 3, words) == wanted


@pytest.mark.parametrize(
    ("dash", "gap", "change"),
    [(9, 5, lambda image: image), (7, 7, ImageOps.invert), (9, 4, lambda image: tilt(image, 2))],
    ids=["plain", "dark", "tilted"],
)
def test_a_table_with_dashed_rules_gives_only_its_cells(reader, dash, gap, change):
    page = reader.read(change(table(dash, gap)[0]))
    assert page.text.split() == [cell for row in ROWS for cell in row]
    assert [list(row) for row in page.tables[0].rows] == ROWS


def test_so_does_one_that_scrolls_into_view(reader):
    tall = np.pad(np.asarray(table()[0]), ((300, 100), (0, 0)), constant_values=255)
    *_, last = reader.read_frames([tall[top : top + 420] for top in (0, 60, 120, 180, 240)])
    assert last.text.split() == [cell for row in ROWS for cell in row]
