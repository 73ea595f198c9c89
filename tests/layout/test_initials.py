"""Joining a drop capital to its word, with readings made to order."""

import numpy as np
import pytest

from drawing import corners
from fleetocr.layout.initials import join_initials, stands_alone
from readings import Scripted, reading

PAPER = np.full((100, 400, 1), 255, np.uint8)
CAPITAL, FIRST, SECOND = (0, 0, 40, 44), (42, 0, 400, 20), (42, 24, 400, 44)


def joined(boxes, texts, *in_strip):
    quads = np.float32([corners(box) for box in boxes])
    return join_initials(Scripted(*in_strip), PAPER, quads, list(map(reading, texts)), None)


def test_the_letter_is_the_one_read_before_its_line():
    quads, [second, first] = joined([SECOND, CAPITAL, FIRST], ["more", "0", "nce upon"], reading("Once"))
    assert (first.text, second.text) == ("Once upon", "more")
    assert quads[1] == pytest.approx(np.float32(corners((0, 0, 400, 20))), abs=1e-3)
    assert 400 * first.char_spans[[0, 1, -1], [0, 0, 1]] == pytest.approx([0, 42, 400])


@pytest.mark.parametrize(
    ("boxes", "text", "in_strip"),
    [
        pytest.param([CAPITAL, FIRST, (0, 50, 400, 70)], "he end", reading("The"), id="beside one line"),
        pytest.param([CAPITAL, (90, 0, 400, 20), (90, 24, 400, 44)], "he end", reading("The"), id="far away"),
        pytest.param([CAPITAL, FIRST, SECOND], "Harbour Trust", reading("THarb"), id="a logo"),
        pytest.param([CAPITAL, FIRST, SECOND], "ways to", reading("5 ways"), id="a figure"),
        pytest.param([CAPITAL, FIRST, SECOND], "he end", reading("The", 0.4), id="unsure"),
        pytest.param([CAPITAL, FIRST, SECOND], "he end", reading("he end"), id="no letter"),
    ],
)
def test_what_stays_apart(boxes, text, in_strip):
    assert [one.text for one in joined(boxes, ["T", text, "more"], in_strip)[1]] == ["T", text, "more"]


@pytest.mark.parametrize(
    "opening",
    "A long day,A strange man,A few,I was,I am,I think,A NEW,After all,As if,Although,About ten,Another,"  # noqa: SIM905
    "It was,In May,If so,Imagine,Indeed,The end,Once,Over,ALL OF".split(","),
)
def test_only_a_word_of_one_letter_keeps_its_space(opening):
    assert stands_alone(opening[0], opening[1:].strip()) == (opening[1] == " ")
