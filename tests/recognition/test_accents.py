"""When a second reading may take an accent away."""

import numpy as np
import pytest

from drawing import corners
from fleetocr.core.protocols import Padding
from fleetocr.recognition.accents import check_accents
from readings import THRESHOLDS, Scripted, reading

UNSURE = reading("ríver", [1, 0.8, 0.9, 1, 1])


def check(recognizer, first, top=18):
    quads = np.float32([corners((0, 0, 100, 20)), corners((0, top, 100, top + 20))])
    readings = [reading("quay"), first]
    checked = check_accents(recognizer, None, quads, readings, None, Padding(0.2, 0.25), THRESHOLDS)
    assert readings[1] is first and quads[1, 0, 1] == top
    return checked[1].text


def test_a_line_is_read_again_without_its_top_padding():
    recognizer = Scripted(reading("river"))
    assert check(recognizer, UNSURE) == "river"
    assert recognizer.quads == [[[0, 23], [100, 23], [100, 38], [0, 38]]]


@pytest.mark.parametrize(
    ("first", "top", "second"),
    [
        pytest.param(reading("ríver", 0.98), 18, reading("river"), id="the accent is sure"),
        pytest.param(UNSURE, 22, reading("river"), id="no line reaches into it"),
        pytest.param(UNSURE, 18, reading("river", 0.7), id="the new letter is less sure"),
        pytest.param(UNSURE, 18, reading("riser"), id="another letter changes"),
        pytest.param(UNSURE, 18, reading("rivers"), id="the length changes"),
    ],
)
def test_an_accent_stays_if(first, top, second):
    assert check(Scripted(second), first, top) == "ríver"
