"""Heat map to quads, against plain numpy. Corners agree to 1e-3 px."""

import numpy as np
import pytest

from fleetocr import _native
from geometry import blobs, in_own_axes, sides, smallest_sides


def boxes(heat, min_score=0.45, unclip=1.4):
    return _native.line_boxes(np.asarray(heat, np.float32), threshold=0.2, min_score=min_score, unclip=unclip)


def bar(degrees, length=80, thickness=10):
    y, x = np.mgrid[:121, :121] - 60
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (abs(x * cos + y * sin) <= length / 2) & (abs(y * cos - x * sin) <= thickness / 2)


def test_upright_box_grows_by_area_over_perimeter():
    heat = np.zeros((40, 100))
    heat[10:21, 20:81] = 0.8
    (quad,), (score,) = boxes(heat)
    growth = 60 * 10 * 1.4 / (2 * 70)
    left, top, right, bottom = 20.5 - growth, 10.5 - growth, 80.5 + growth, 20.5 + growth
    np.testing.assert_allclose(quad, [[left, top], [right, top], [right, bottom], [left, bottom]], atol=1e-3)
    assert score == pytest.approx(0.8)


@pytest.mark.parametrize("seed", range(12))
def test_random_blobs_get_their_smallest_rectangles(seed):
    rng = np.random.default_rng(seed)
    heat = rng.random((rng.integers(20, 50), rng.integers(20, 70))) ** 5
    expected = [
        (points, smallest_sides(points)) for points in blobs(heat > 0.2) if np.ptp(points, axis=0).max() >= 3
    ]
    quads, scores = boxes(heat, min_score=0, unclip=0)
    assert len(quads) == len(expected) > 0
    everywhere = np.argwhere(heat >= 0)[:, ::-1]
    for quad, score, (points, size) in zip(quads, scores, expected, strict=True):
        local = in_own_axes(points + 0.5, quad)
        assert (local > -1e-3).all() and (local < np.array(sides(quad)) + 1e-3).all()
        if min(size) > 3 and max(size) > 1.6 * min(size):
            assert np.prod(sides(quad)) == pytest.approx(np.prod(size), rel=1e-4)
            local = in_own_axes(everywhere + 0.5, quad)
            inside = ((local > -1e-3) & (local < np.array(sides(quad)) + 1e-3)).all(axis=1)
            assert score == pytest.approx(heat.ravel()[inside].mean(), abs=1e-5)


@pytest.mark.parametrize("degrees", [-80, -44, -20, -2, 0, 5, 30, 44, 60, 90])
def test_corners_run_clockwise_from_the_top_left(degrees):
    (quad,), _ = boxes(bar(degrees))
    (right_x, right_y), (down_x, down_y) = quad[[1, 3]] - quad[0]
    assert np.degrees(np.arctan2(right_y, right_x)) == pytest.approx((degrees + 45) % 90 - 45, abs=1.5)
    assert right_x * down_y - right_y * down_x > 0


def test_a_round_blob_gets_an_upright_box():
    (quad,), _ = boxes(bar(30, length=12, thickness=12))
    assert quad[0, 1] == quad[1, 1]


def test_a_thin_stroke_is_kept_but_not_a_speck_or_a_faint_blob():
    heat = np.zeros((30, 60))
    heat[5:15, 7] = heat[20:22, 20:22] = 0.9
    heat[5:15, 30:50] = 0.3
    (quad,), _ = boxes(heat)
    assert quad.mean(axis=0) == pytest.approx([7.5, 10])
    assert min(sides(quad)) > 3


def test_there_is_no_cap_on_the_count():
    cell = np.pad(np.ones((2, 5)), 1)
    assert len(boxes(np.tile(cell, (100, 100)))[0]) == 10_000


@pytest.mark.parametrize("heat", [np.zeros((0, 5)), np.zeros((5, 0)), np.full((9, 9), np.nan)])
def test_maps_with_nothing_in_them(heat):
    quads, scores = boxes(heat)
    assert (quads.shape, scores.shape) == ((0, 4, 2), (0,))


def test_a_view_gives_what_its_copy_gives():
    view = bar(20).astype(np.float32).T[::-1, 3:]
    np.testing.assert_array_equal(boxes(view)[0], boxes(view.copy())[0])
