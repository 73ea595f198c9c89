"""Which way a page runs, and what is read apart from it."""

import numpy as np
import pytest

from fleetocr.core.protocols import Padding
from fleetocr.layout import find_blocks, reading_order
from fleetocr.layout.directions import Directions


def line(x, y, length, degrees=0):
    """It is 10 high, and its end is at the point."""
    return x + 1j * y + np.array([-length - 5j, -5j, 5j, 5j - length]) * np.exp(-1j * np.radians(degrees))


def quads_of(lines, tilt=0):
    corners = np.array(lines) * np.exp(1j * np.radians(tilt))
    return np.float32(np.stack([corners.real, corners.imag], axis=-1))


def rows_of(lines, tilt=0):
    rows = {}
    for at, row, _ in reading_order(find_blocks(quads_of(lines, tilt), Padding(0, 0))):
        rows.setdefault(row, []).append(at)
    return list(rows.values())


BODY = [line(400, 15 * row, 400, degrees=(-1) ** row / 4) for row in range(6)]
TILTS = [0, 20, 45, -45, 90, 135, 180]


@pytest.mark.parametrize("tilt", TILTS)
def test_a_page_may_be_tilted_by_any_angle(tilt):
    assert rows_of(BODY, tilt) == [[at] for at in range(6)]


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("slant", [30, 45, 60, -45])
def test_slanted_labels_are_a_row_and_do_not_tilt_the_page(slant, tilt):
    labels = [line(80 + 50 * at, 150, 40 + 10 * (at % 3), slant) for at in range(9)]
    lines = [line(300, 0, 70), line(25, 40, 25), line(25, 70, 25), *labels, line(300, 250, 50)]
    assert rows_of(lines, tilt) == [[0], [1], [2], list(range(3, 12)), [12]]


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("slant", [20, 45, -30])
def test_a_watermark_comes_last(slant, tilt):
    assert rows_of([line(300, 30, 100, slant), *BODY], tilt) == [[at] for at in (1, 2, 3, 4, 5, 6, 0)]


def test_level_lines_outweigh_a_watermark_that_is_somewhat_longer():
    assert Directions(quads_of([line(200, 0, 200), line(300, 30, 300, 30)])).page_angle == 0


def test_curled_lines_and_a_short_word_askew_stay_in_the_page():
    curled = [line(400, 40 * row, 100, 5 * row) for row in range(5)]
    for lines in (curled, [*BODY, line(450, 0, 20, -12)]):
        assert len(Directions(quads_of(lines)).flows()) == 1
