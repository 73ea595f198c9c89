"""Naming lone dashes and bullets by their shapes."""

import numpy as np
import pytest

from drawing import Sheet, corners
from fleetocr.layout.marks import name_marks
from readings import Scripted, reading

QUADS = np.float32([corners((0, 50, 200, 74)), corners((4, 4, 36, 28))])
DASH = (15, 15, 24, 16)


def named(shapes, read="一", line="Total", allowed=None, quads=QUADS):
    sheet, recognizer = Sheet(200, 80), Scripted()
    recognizer.alphabet = ["", "-", "1"]
    for shape in shapes:
        sheet.pen.rectangle(shape, 0)
    pixels = np.asarray(sheet.image)[:, :, None]
    return name_marks(recognizer, pixels, quads, [reading(line), reading(read)], allowed)[1].text


@pytest.mark.parametrize(
    ("shapes", "wanted"),
    [
        pytest.param([DASH], "-", id="hyphen"),
        pytest.param([(10, 15, 29, 16)], "—", id="em dash"),
        pytest.param([(17, 13, 22, 18)], "•", id="bullet"),
        pytest.param([DASH, (0, 25, 60, 25), (33, 0, 33, 40), (9, 0, 14, 5)], "-", id="among rules and rows"),
        pytest.param([(19, 15, 20, 16)], "一", id="speck"),
        pytest.param([(15, 24, 24, 25)], "一", id="underscore"),
        pytest.param([(15, 12, 24, 13), (15, 18, 24, 19)], "一", id="two strokes"),
        pytest.param([], "一", id="blank"),
    ],
)
def test_shapes(shapes, wanted):
    assert named(shapes) == wanted


def test_a_low_box_is_named_only_if_it_reads_as_a_stroke():
    quads = np.float32([QUADS[0], corners((9, 9, 31, 23))])
    assert named([DASH], quads=quads) == "-"
    assert named([DASH], read="", quads=quads) == ""


def test_a_reading_stands_on_a_chinese_page_or_if_sure_or_under_an_allow_list():
    assert named([DASH], line="白日依山尽") == "一"
    assert named([DASH], read="o") == "o"
    assert named([DASH], allowed=np.array([True, False, True])) == "一"
    assert named([DASH], allowed=np.array([True, True, False])) == "-"
