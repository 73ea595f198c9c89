"""Dot leaders, as in a table of contents."""

import numpy as np
import pytest

from drawing import Sheet, corners, draw, font, tilt
from fleetocr import _native
from fleetocr.detection.leaders import without_leaders

ENTRIES = {
    "Foreword": "1",
    "Rivers and their courses": "7",
    "Maps": "23",
    "Market towns": "58",
    "Notes": "140",
}


def contents(size=24, face="DejaVuSerif", dot=".", ink="black", width=30):
    sheet, measure = Sheet(size * (width + 2), 10 * size, size, face), font(size, face).getlength
    for row, (title, number) in enumerate(ENTRIES.items()):
        y, right = round(size * (1 + 1.6 * row)), size * (width + 1)
        dots = dot * int((size * width - measure(f"{title}  {number}")) / measure(dot))
        sheet.write(size, y, title)
        sheet.write(right - measure(f" {number}"), y, dots, ink=ink, anchor="ra")
        sheet.write(right, y, number, anchor="ra")
    return sheet


@pytest.mark.parametrize(
    ("options", "degrees"),
    [
        ({}, 0),
        ({}, 3),
        ({"ink": "#999"}, 0),
        ({"dot": " ."}, 0),
        ({"size": 15, "face": "DejaVuSans"}, 0),
        ({"width": 17}, 0),
    ],
)
def test_titles_and_page_numbers_are_whole(reader, options, degrees):
    page = reader.read(tilt(contents(**options).image, degrees))
    assert page.text.splitlines() == [f"{title} {number}" for title, number in ENTRIES.items()]


def test_a_row_in_one_box_is_cut_to_its_text():
    sheet = contents()
    title, dots, number = sheet.boxes[:3]
    row = corners((title[0] - 5, title[1] - 6, number[2] + 5, title[3] + 6))
    left, right = without_leaders(np.asarray(sheet.image)[..., None], np.float32([row]))
    assert title[2] <= left[1, 0] < dots[0] + 3
    assert dots[2] - 3 < right[0, 0] <= number[0] + 2


def test_a_box_that_ends_just_under_its_dots_is_cut_too():
    sheet = contents(dot=" .")
    title, dots, _ = sheet.boxes[6:9]
    row = corners((title[0], title[1] + 2, dots[0] + 80, dots[3] + 1))
    cut = without_leaders(np.asarray(sheet.image)[..., None], np.float32([row]))[0]
    assert title[2] <= cut[1, 0] < dots[0] + 10


@pytest.mark.parametrize(
    "text",
    ["Wait... what", "and so on . . . . Then", "10.0.0.1.2.3.4.5", "a ------------ b", "illicit lilies"],
)
def test_other_marks_are_not_leaders(text):
    image = draw(text, mode="L")
    quads = np.float32([corners((12, 12, image.width - 12, image.height - 12))])
    np.testing.assert_array_equal(without_leaders(np.asarray(image)[..., None], quads), quads)


def test_a_number_that_the_detector_missed_is_found_at_the_end_of_its_leader():
    sheet = contents(face="DejaVuSansMono")
    (left, top, right, bottom), _, number = sheet.boxes[:3]
    title = np.float32([corners((left - 4, top - 5, right + 4, bottom + 5))])
    kept, found = without_leaders(np.asarray(sheet.image)[..., None], title)
    np.testing.assert_array_equal(kept, title[0])
    np.testing.assert_allclose(found[:2, 0], number[::2], atol=8)


@pytest.mark.parametrize("margin", [8, 13, 20])
def test_small_letters_in_a_loose_box_are_not_dots(margin):
    image = draw("a nervous summer was over soon", 14, mode="L", margin=margin)
    quads = np.float32([corners((0, 0, *image.size))])
    np.testing.assert_array_equal(without_leaders(np.asarray(image)[..., None], quads), quads)


@pytest.mark.parametrize("size", [48, 110])
def test_large_dots_are_not_lost_between_samples(size):
    sheet = contents(size)
    pixels = np.asarray(sheet.image.convert("RGB"))
    title, dots, number = sheet.boxes[:3]
    for lift in range(6):
        top, bottom = title[1] - size // 4 - lift, title[3] + size // 4 - lift
        left, right = without_leaders(pixels, np.float32([corners((title[0], top, number[2], bottom))]))
        assert title[2] <= left[1, 0] < dots[0] + size / 8
        assert dots[2] - size / 8 < right[0, 0] <= number[0] + size / 12


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("height", [4, 20, 35])
def test_lines_are_sampled_in_place_and_repeat_the_pictures_edge(quarters, height):
    upright = np.uint8(np.add.outer(2 * np.arange(60), np.arange(130)))
    pixels = np.rot90(np.rot90(np.dstack([upright] * 3), quarters).copy(), -quarters)
    quad = np.float32([corners((-20.3, 10.6, 159.7, 10.6 + height))])
    xs, ys = -20.8 + 3 * (np.arange(60) + 0.5), 10.1 + height / 5 * (np.arange(5) + 0.5)
    levels = _native.sample_lines(pixels, quad, [60], 5, 2)
    np.testing.assert_allclose(levels, np.add.outer(2 * ys, xs.clip(0, 129)), atol=1.5)
