"""The kernels that turn a picture into a network's input."""

import numpy as np
import pytest
from arrays import PIXEL_LAYOUTS
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fleetocr import _native
from oracles import SEEDED

LEVELS = ([1, 1, 1], [0, 0, 0])


def noise(height, width, channels=3):
    return np.random.default_rng(height * width).integers(0, 256, (height, width, channels), np.uint8)


def box(left, top, right, bottom):
    return np.float32([[left, top], [right, top], [right, bottom], [left, bottom]])


def resized(pixels, height, width, channels=3, **options):
    out = np.full((height, width, channels), np.nan, np.float32)
    _native.resize_normalize(pixels, out, *LEVELS, **options)
    return out


def warped(pixels, quad, height, width, channels=3):
    out = np.full((height, width, channels), np.nan, np.float32)
    _native.warp_normalize(pixels, quad, out, *LEVELS)
    return out


def mean_weights(size, count, area):
    step = size / count
    width = max(step, 1) if area else 1
    centres = np.clip((np.arange(count)[:, None] + 0.5) * step, 0.5, size - 0.5)
    edges = np.clip(np.arange(size + 1), centres - width / 2, centres + width / 2)
    return np.diff(edges) / width


def waves(x, y):
    return 128 + 60 * np.sin(x / 17) + 60 * np.cos(y / 13)


WAVES = waves(*np.meshgrid(np.arange(560) + 0.5, np.arange(560) + 0.5)).round().astype(np.uint8)[..., None]
sides = st.integers(1, 70)


@SEEDED
@given(sides, sides, sides, sides, st.sampled_from([1, 3]), st.booleans(), st.integers(1, 3))
def test_resize_is_the_mean_of_what_each_pixel_covers(isa, h, w, out_h, out_w, channels, area, threads):
    pixels = noise(h, w, channels)
    down, across = mean_weights(h, out_h, area), mean_weights(w, out_w, area)
    expected = (down @ pixels.transpose(2, 0, 1) @ across.T).transpose(1, 2, 0)
    assert np.abs(resized(pixels, out_h, out_w, area=area, threads=threads) - expected).max() < 2e-3


@pytest.mark.parametrize("layout", PIXEL_LAYOUTS)
@pytest.mark.parametrize("channels", [1, 3])
def test_the_layout_in_memory_changes_no_bit(isa, layout, channels):
    pixels = noise(131, 77, channels)
    view = PIXEL_LAYOUTS[layout](pixels)
    assert np.array_equal(resized(view, 60, 33), resized(pixels, 60, 33))
    for quad in box(3.2, 4, 80, 30.5), np.float32([[-3, 9], [60, 2], [63, 50], [1, 58]]):
        assert np.array_equal(warped(view, quad, 32, 150), warped(pixels, quad, 32, 150))


@pytest.mark.parametrize("bgr", [False, True])
@pytest.mark.parametrize("channels", [1, 3])
def test_normalising_into_part_of_an_nchw_tensor(isa, bgr, channels):
    pixels, scale, offset = noise(9, 21, channels), [0.5, 0.25, 2], [1, -2, 3]
    expected = np.zeros((3, 12, 30), np.float32)
    expected[:, :9, :21] = ((pixels[..., ::-1] if bgr else pixels) * scale + offset).transpose(2, 0, 1)
    for kernel, source in (_native.resize_normalize, []), (_native.warp_normalize, [box(0, 0, 21, 9)]):
        tensor = np.zeros_like(expected)
        kernel(pixels, *source, tensor.transpose(1, 2, 0)[:9, :21], scale, offset, bgr=bgr)
        assert np.array_equal(tensor, expected)


def test_one_channel_is_luma(isa):
    pixels = noise(8, 40)
    assert (
        np.abs(
            warped(pixels, box(0, 0, 40, 8), 8, 40, 1)[..., 0] - Image.fromarray(pixels).convert("L")
        ).max()
        < 0.51
    )


@pytest.mark.parametrize("size", [(32, 300), (48, 200), (11, 37)])
def test_an_upright_crop_is_pillows_bicubic(isa, size):
    pixels, edges = noise(80, 200, 1), (20.25, 20.5, 160.75, 43)
    expected = Image.fromarray(pixels[..., 0].astype(np.float32)).resize(size[::-1], Image.BICUBIC, edges)
    assert np.abs(warped(pixels, box(*edges), *size, 1)[..., 0] - np.clip(expected, 0, 255)).max() < 0.02


@SEEDED
@given(st.floats(0, 7), st.floats(0.3, 3), st.floats(-4, 4), st.integers(16, 80), st.integers(16, 140))
def test_a_slanted_crop_samples_the_right_places(isa, angle, step, twist, height, width):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    quad = box(-width, -height, width, height) * step / 2 @ turn + 280
    quad[2] += twist
    u, v = (np.arange(width)[:, None] + 0.5) / width, (np.arange(height)[:, None, None] + 0.5) / height
    at = (quad[0] * (1 - u) + quad[1] * u) * (1 - v) + (quad[3] * (1 - u) + quad[2] * u) * v
    assert np.abs(warped(WAVES, quad, height, width, 1)[..., 0] - waves(at[..., 0], at[..., 1])).max() < 1


def test_a_slight_slant_is_as_sharp_as_none(isa):
    pixels, quad = noise(30, 200), box(5.3, 4.6, 190, 22)
    slanted = quad + np.float32([[0, 0], [0, 0.02], [0, 0.02], [0, 0]])
    assert np.abs(warped(pixels, slanted, 32, 400) - warped(pixels, quad, 32, 400)).max() < 8


def test_quarter_turns_move_pixels_unchanged(isa):
    pixels = noise(70, 150)
    for turns in range(4):
        expected = np.rot90(pixels, turns)
        assert (
            np.abs(
                warped(pixels, np.roll(box(0, 0, 150, 70), -turns, 0), *expected.shape[:2]) - expected
            ).max()
            < 0.01
        )


@pytest.mark.parametrize("slant", [0, 9])
def test_shrinking_does_not_alias(isa, slant):
    stripes = np.broadcast_to(np.arange(900, dtype=np.uint8)[:, None] % 2 * 255, (300, 900, 1))
    quad = box(50, 50, 830, 180) + np.float32([[0, 0], [0, slant], [0, slant], [0, 0]])
    assert np.abs(warped(stripes, quad, 32, 200) - 127.5).max() < 3


coordinates = st.floats(-50, 100, width=32) | st.floats(allow_nan=False, allow_infinity=False, width=32)


@SEEDED
@given(sides, sides, st.lists(coordinates, min_size=8, max_size=8), st.booleans(), sides, st.integers(1, 300))
def test_any_finite_quad_repeats_the_border(isa, h, w, corners, upright, out_h, out_w):
    quad = box(*corners[:4]) if upright else np.float32(corners).reshape(4, 2)
    assert np.abs(warped(np.full((h, w, 3), 77, np.uint8), quad, out_h, out_w) - 77).max() < 0.01


@pytest.mark.parametrize("shape", [(1, 300_000), (300_000, 1)])
def test_extreme_shapes(isa, shape):
    pixels = np.full((*shape, 3), 9, np.uint8)
    assert np.abs(resized(pixels, 2, 3) - 9).max() < 0.05
    assert np.abs(resized(pixels[:1, :1], *shape) - 9).max() < 0.05
    assert resized(pixels, 0, 5).size == warped(pixels, box(0, 0, 1, 1), 5, 0).size == 0


def test_bad_arguments_are_refused():
    for corner in np.nan, np.inf:
        with pytest.raises(ValueError, match="finite"):
            warped(noise(5, 5), box(0, 0, corner, 3), 4, 4)
    for pixels in noise(0, 5), noise(5, 5, 2), noise(5, 5)[0]:
        with pytest.raises(ValueError, match="pixels must"):
            resized(pixels, 4, 4)
    with pytest.raises(TypeError):
        _native.resize_normalize(noise(5, 5), np.zeros((4, 4, 3)), *LEVELS)
