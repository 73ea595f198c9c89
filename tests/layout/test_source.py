"""How far a row of code reaches, by its ink."""

import numpy as np
import pytest

from fleetocr.core.geometry import Box
from fleetocr.layout.source import Try, _row_ink, _sureness, is_settled
from readings import reading

HEIGHT, PITCH = 30, 10
LINE = Box(100, 35, 200, 65)


def ink_of(*rows):
    """Each is the box of a row of letters, which are upright strokes."""
    pixels = np.full((100, 400, 1), 255, np.uint8)
    for left, top, right, bottom in rows:
        pixels[top:bottom, left:right:3] = 0
    return _row_ink(pixels, LINE, 0, HEIGHT, PITCH)


def test_a_row_runs_on_across_one_space_but_not_two():
    assert ink_of((100, 43, 200, 58), (212, 43, 252, 58), (274, 43, 302, 58)) == (100, 43, 252, 58)


@pytest.mark.parametrize("neighbour", [(20, 25, 380, 40), (20, 64, 380, 79)], ids=["above", "below"])
def test_a_longer_row_that_reaches_into_the_line_is_left_out(neighbour):
    assert ink_of((100, 43, 200, 58), neighbour) == (100, 43, 200, 58)


@pytest.mark.parametrize(("left", "right", "fits"), [(100, 200, True), (85, 200, False), (100, 215, False)])
def test_a_reading_must_reach_both_ends_of_the_ink(left, right, fits):
    sureness = _sureness(
        np.float32(LINE.corners), reading("market = a"), Box(left, 43, right, 58), PITCH, PITCH
    )
    assert (sureness > 0.5) == fits


@pytest.mark.parametrize(
    ("tries", "wanted"),
    [
        pytest.param([], False, id="unread"),
        pytest.param([(0.9, "a = b")], True, id="sure"),
        pytest.param([(0.4, "a = b")], False, id="unsure"),
        pytest.param([(0.4, "a = b"), (0.3, "a = b")], True, id="two agree"),
        pytest.param([(0.4, "a = b"), (0.3, "a - b")], False, id="two differ"),
        pytest.param([(0.04, "a ="), (0.03, "a =")], False, id="both stop short"),
    ],
)
def test_a_row_is_read_until_it_is_settled(tries, wanted):
    assert is_settled([Try(sureness, None, reading(text)) for sureness, text in tries]) == wanted
