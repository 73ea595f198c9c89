"""How far a row of code reaches, by its ink."""

import numpy as np
import pytest

from fleetocr.core.geometry import Box
from fleetocr.layout.source import _row_ink, _sureness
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
