"""Bullets and underscores that a file draws as shapes."""

import pytest

from pdfs import one_page, text

DISC = (
    "34 204 m 34 205.1 33.1 206 32 206 c 30.9 206 30 205.1 30 204 c "
    "30 202.9 30.9 202 32 202 c 33.1 202 34 202.9 34 204 c "
)
SQUARE = "30 202 4 4 re "
# "file" ends at 55.3.
NAME = text("file") + text("name", x=60)


@pytest.mark.parametrize(
    "shape", [DISC + "f", DISC + "0.5 w S", SQUARE + "f", f"{SQUARE} f 0.2 w {SQUARE} S"]
)
def test_a_small_shape_before_a_line_is_its_bullet(reader, shape):
    page = reader.read(one_page(f"{shape} {text('Apples and pears')}"))
    assert page.to_markdown().strip() == "- Apples and pears"
    assert [word.text for word in page.lines[0].words] == ["•", "Apples", "and", "pears"]
    assert page.lines[0].words[0].box.centre == pytest.approx(32 * page.dpi / 72, abs=3)


@pytest.mark.parametrize(
    "shape",
    [
        f"1 g {SQUARE} f 0 g",
        f"{SQUARE} f 1 g 25 195 13 15 re f 0 g",
        "27 200 9 9 re S",
        "30 199 2 2 re f",
        "1 202 4 4 re f",
        "14 202 4 4 re f 22 202 4 4 re f 30 202 4 4 re f",
    ],
    ids=["white", "covered", "a box to tick", "on the baseline", "far off", "one of a row"],
)
def test_other_shapes_are_not(reader, shape):
    assert reader.read(one_page(f"{shape} {text('Apples and pears')}")).text == "Apples and pears"


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [
        ("56 199.6 3.6 0.4 re f", "file_name"),
        ("0.4 w 56 199.8 m 59.6 199.8 l S", "file_name"),
        ("1 g 56 199.6 3.6 0.4 re f", "file name"),
        ("40 198.5 47 0.4 re f", "file name"),
    ],
)
def test_a_short_rule_between_two_letters_is_an_underscore(reader, shape, wanted):
    assert reader.read(one_page(NAME + shape)).text == wanted
