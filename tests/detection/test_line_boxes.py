"""From a heat map to the cores of lines, and from those to boxes."""

import numpy as np
import pytest

from drawing import corners
from fleetocr import _native
from fleetocr.core import curves
from geometry import blobs, sides


def cores(heat, min_score=0.45):
    return _native.line_boxes(np.asarray(heat, np.float32), threshold=0.2, min_score=min_score)


def grown(heat):
    return _native.line_boxes(np.asarray(heat, np.float32), threshold=0.2, min_score=0.45, unclip=1.4)


def boxes(heat, min_score=0.45):
    return cores(heat, min_score)[:2]


def band(middle, thickness=6):
    """Soft-edged, from x = 20 to 320, about the function `middle` of the way along."""
    y, x = np.mgrid[:100, :340] + 0.5
    return (thickness / 2 + 0.5 - abs(y - middle((x - 20) / 300))).clip(0, 1) * (abs(x - 170) < 150)


def bar(degrees, length=80, thickness=10):
    y, x = np.mgrid[:121, :121] - 60
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (abs(x * cos + y * sin) <= length / 2) & (abs(y * cos - x * sin) <= thickness / 2)


def test_an_even_blob_gives_its_own_rectangle_and_heat():
    heat = np.zeros((40, 100))
    heat[10:21, 20:81] = 1
    (quad,), (score,), bends = cores(heat)
    np.testing.assert_allclose(quad, corners((20, 10, 81, 21)), atol=1e-3)
    assert score == 1 and not bends.any()
    as_bytes = _native.line_boxes(np.uint8(255 * heat), threshold=0.2, min_score=0.45)
    np.testing.assert_allclose([*as_bytes[0].flat, *as_bytes[1]], [*quad.flat, 1], atol=1e-3)


def test_a_core_grows_by_area_over_perimeter_and_runs_on_unless_another_follows():
    heat = np.zeros((40, 140))
    heat[10:20, 20:80] = 1
    growth = 1.4 * 60.7 * 10.7 / 71.4
    across, down = (60.7 + 0.85 * growth) / 2, (10.7 + growth) / 2
    box = corners((50 - across, 15 - down, 50 + across + 0.4 * down, 15 + down))
    np.testing.assert_allclose(grown(heat)[0], [box], atol=1e-3)
    heat[10:20, 95:130] = 1
    assert grown(heat)[0][0, 1, 0] == pytest.approx(50 + across, abs=1e-3)


def test_a_curve_stays_put_as_its_core_grows():
    heat = band(lambda along: 40 + 80 * (along - 0.5) ** 2)
    core, box = (bends[0] * sides(quads[0])[1] for quads, _, bends in (cores(heat), grown(heat)))
    assert np.ptp(core) > 15
    np.testing.assert_allclose(box, core, atol=1e-2)


@pytest.mark.parametrize("shift", np.arange(0, 1, 0.125))
def test_a_shift_of_part_of_a_pixel_moves_a_core_and_keeps_its_thickness(shift):
    (quad,), _ = boxes(band(lambda _: 50 + shift, 5.5))
    assert quad[:, 1].mean() == pytest.approx(50 + shift, abs=0.15)
    assert sides(quad) == pytest.approx((300, 5.6), abs=0.35)


@pytest.mark.parametrize(("rise", "wanted"), [(1, 0), (2.5, 2.5), (-20, -20)])
def test_a_rise_is_measured_unless_it_is_slight(rise, wanted):
    (quad,), _, bends = cores(band(lambda along: 50 + rise * along))
    assert quad[1, 1] - quad[0, 1] == pytest.approx(wanted, abs=0.15)
    assert not bends.any()


def test_a_short_lopsided_blob_stays_level():
    y, x = np.mgrid[:30, :60]
    (quad,), _ = boxes((abs(x - 30) < 12) & (y < 20) & (y > 19 - x / 4))
    assert quad[0, 1] == quad[1, 1]


def test_a_box_holds_the_largest_word_of_its_line():
    heat = band(lambda _: 50)
    heat[44:56, 100:160] = 1
    assert sides(boxes(heat)[0][0])[1] == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize("downwards", [False, True])
@pytest.mark.parametrize("middle", [lambda u: 30 + 120 * u * (1 - u), lambda u: 50 + 12 * np.sin(6 * u)])
def test_a_curved_blob_is_scored_on_its_own_pixels_and_followed(middle, downwards):
    heat = band(middle)
    (quad,), (score,), (bends,) = cores(heat.T if downwards else heat)
    x, y = curves.points(curves.lengthwise(quad)[0], bends, curves.KNOTS, 0.5).T[:: -1 if downwards else 1]
    np.testing.assert_allclose(y, middle((x - 20) / 300), atol=1)
    assert score > 0.85
    assert min(sides(quad)) == pytest.approx(6, abs=0.5)


@pytest.mark.parametrize(("bent", "curved"), [(1, 0), (5, 5)])
def test_a_slight_bend_counts_only_if_many_lines_share_it(bent, curved):
    heat = sum(band(lambda u, row=row: 10 + 15 * row + 9 * u * (1 - u) * (row < bent)) for row in range(6))
    assert cores(heat)[2].any(axis=1).sum() == curved


def test_faint_heat_does_not_hide_the_lines_that_it_joins():
    heat = np.zeros((30, 400))
    heat[13:16, 10:390] = 0.25
    heat[10:16, 10:40] = heat[10:16, 380:390] = 1
    wanted = [corners((10, 10, 40, 16)), corners((380, 10, 390, 16))]
    np.testing.assert_allclose(boxes(heat)[0], wanted, atol=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_random_blobs_each_get_a_box_and_their_mean_heat(seed):
    rng = np.random.default_rng(seed)
    heat = rng.random((rng.integers(20, 50), rng.integers(20, 70))) ** 5
    expected = [points for points in blobs(heat > 0.2) if np.ptp(points, axis=0).max() >= 3]
    quads, scores = boxes(heat, min_score=0)
    assert len(quads) == len(expected) > 0
    for quad, score, points in zip(quads, scores, expected, strict=True):
        assert (abs(quad.mean(axis=0) - points.mean(axis=0)) <= np.ptp(points, axis=0) / 2 + 1).all()
        assert score == pytest.approx(heat[*points.astype(int).T[::-1]].mean(), abs=1e-5)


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
    (quad,) = grown(heat)[0]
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


def test_lines_that_touch_faintly_are_parted():
    heat = band(lambda _: 40) + band(lambda _: 56)
    heat[43:53, 150:160] = 0.4
    np.testing.assert_allclose(boxes(heat)[0][..., 1].mean(axis=1), [40, 56], atol=0.01)
