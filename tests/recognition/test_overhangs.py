"""Reading a line again when its ink runs on past its box."""

from types import SimpleNamespace

import numpy as np
import pytest

from drawing import corners
from fleetocr.recognition.overhangs import completed
from readings import reading

LINE, NEXT = corners((0, 0, 100, 20)), corners((100, 0, 138, 20))


def texts(quads, read, again):
    """The first line has ink for 40 pixels past its end."""
    overhang = np.zeros((len(quads), 2), np.float32)
    overhang[0, 1] = 0.4
    second = [reading(again)], SimpleNamespace(overhang=np.zeros((1, 2), np.float32))
    _, readings = completed(np.float32(quads), [reading(text) for text in read], overhang, lambda _: second)
    return [one.text for one in readings]


@pytest.mark.parametrize(("again", "wanted"), [("total(a)", "total(a)"), ("tota1(a)", "total(a")])
def test_a_longer_reading_is_taken_if_it_only_adds(again, wanted):
    assert texts([LINE], ["total(a"], again) == [wanted]


def test_a_line_does_not_grow_over_its_neighbour():
    assert texts([LINE, NEXT], ["People", "hill"], "People hill") == ["People", "hill"]
