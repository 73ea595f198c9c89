import numpy as np
import pytest
from arrays import PIXEL_LAYOUTS, byte_noise, pixel_layouts, sides, tensor_layouts, window
from hypothesis import given
from hypothesis import strategies as st

from fleetocr import _native
from fleetocr.errors import ElementTypeError, NotATensorError, OptionError, TensorError
from fleetocr.kernels import prepare_image
from oracles import SEEDED, prepare_with_numpy

IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


@st.composite
def pictures(draw):
    shape = (draw(sides), draw(sides), draw(st.sampled_from([1, 2, 3, 3, 3, 4, 5, 9])))
    stored = [size if draw(st.integers(0, 9)) else 1 for size in shape]
    return np.broadcast_to(draw(pixel_layouts)(byte_noise(*stored)), shape)


@SEEDED
@given(pictures(), sides, sides, st.integers(0, 20), st.integers(0, 20), st.booleans(), tensor_layouts)
def test_it_matches_numpy(isa, pixels, height, width, pad_h, pad_w, bgr, layout):
    mean, std = np.random.default_rng(height).uniform(0.2, 1, (2, pixels.shape[2]))
    options = {"mean": mean, "std": std, "bgr": bgr, "pad_h": pad_h, "pad_w": pad_w}
    expected = prepare_with_numpy(pixels, height, width, **options)
    out = layout(np.full(expected.shape, np.nan, np.float32))
    assert prepare_image(pixels, height, width, out=out, **options) is out
    np.testing.assert_allclose(out, expected, rtol=0, atol=5e-6)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_the_same_size_and_half_of_it_in_every_layout(isa, channels):
    for layout in PIXEL_LAYOUTS.values():
        for width in 2, 16, 32, 34, 64, 150:
            pixels = layout(byte_noise(6, width, channels))
            for size in (6, width), (3, width // 2), (5, width):
                expected = prepare_with_numpy(pixels, *size, bgr=True)
                assert np.abs(prepare_image(pixels, *size, bgr=True) - expected).max() < 1e-6


def test_a_real_frame_is_the_same_on_any_threads_and_as_the_pipeline_prepares_it(isa):
    pixels = byte_noise(1080, 1920, 3)
    alone = prepare_image(pixels, 360, 640, pad_h=280, threads=1, **IMAGENET)
    assert (alone.shape, alone.dtype, alone.flags.c_contiguous) == ((1, 3, 640, 640), np.float32, True)
    assert np.array_equal(alone, prepare_image(pixels, 360, 640, pad_h=280, threads=3, **IMAGENET))
    theirs = np.empty((417, 733, 3), np.float32)
    _native.resize_normalize(pixels, theirs, [1 / 255] * 3, [0] * 3, bgr=True, area=False)
    assert np.abs(prepare_image(pixels, 417, 733, bgr=True)[0] - theirs.transpose(2, 0, 1)).max() < 1e-5


def test_mean_and_std_follow_the_channels_of_the_result():
    red = np.array([[[255, 0, 0]]], np.uint8)
    assert prepare_image(red, 1, 1, mean=(0, 0.5, 0.5), std=(1, 1, 0.25), bgr=True).ravel().tolist() == (
        pytest.approx([0, -0.5, 2])
    )
    assert prepare_image(red[..., :1], 1, 1, mean=0.5, std=[0.5] * 3).item() == pytest.approx(1)


def test_it_writes_nothing_outside_out(isa):
    for size in (9, 19), (3, 5), (6, 38):
        expected = prepare_image(byte_noise(6, 38, 3), *size, pad_h=1, pad_w=2)
        out = window(np.ones_like(expected))
        prepare_image(byte_noise(6, 38, 3), *size, pad_h=1, pad_w=2, out=out)
        assert np.array_equal(out, expected)
        assert np.isnan(out.base).sum() == out.base.size - out.size


def test_empty_and_extreme_sizes(isa):
    assert prepare_image(byte_noise(4, 4, 3), 0, 6).shape == (1, 3, 0, 6)
    assert prepare_image(byte_noise(0, 4, 1), 0, 1, pad_h=1, pad_w=1, mean=3).tolist() == [[[[0, 0]]]]
    wide = np.broadcast_to(np.uint8(255), (2, 2**28, 3))
    assert np.allclose(prepare_image(wide, 3, 3), 1)


PIXELS = byte_noise(4, 4, 3)


@pytest.mark.parametrize(
    ("pixels", "options", "error", "message"),
    [
        ([[[1]]], {}, NotATensorError, "numpy array; got list"),
        (PIXELS[0], {}, TensorError, r"rank 3.*\(4, 3\)"),
        (PIXELS.astype(np.float32), {}, ElementTypeError, "uint8; got float32"),
        (PIXELS[:0], {}, TensorError, "no pixels"),
        (PIXELS[..., :0], {}, TensorError, "no pixels"),
        (PIXELS, {"pad_h": -1}, TensorError, "pad_h must be a whole number"),
        (PIXELS, {"pad_w": 2**40}, TensorError, "too large"),
        (PIXELS, {"mean": (0, 1)}, TensorError, "one for each of 3 channels"),
        (PIXELS[..., :1], IMAGENET, TensorError, "one for each of 1 channels"),
        *(
            (PIXELS, {"mean": bad}, TensorError, "mean must")
            for bad in (None, "abc", (), np.nan, [0, None, 0])
        ),
        (PIXELS, {"std": (1, 0, 1)}, TensorError, "std must not be 0"),
        (PIXELS, {"out": np.empty((1, 3, 2, 3), np.float32)}, TensorError, "must have shape"),
        (PIXELS, {"out": np.empty((1, 3, 2, 2))}, ElementTypeError, "out must be float32"),
        (PIXELS, {"out": np.broadcast_to(np.float32(0), (1, 3, 2, 2))}, TensorError, "read-only"),
        (
            PIXELS,
            {"out": PIXELS.ravel().view(np.float32).reshape(1, 3, 2, 2)},
            TensorError,
            "overlaps pixels",
        ),
        (PIXELS, {"threads": 0}, OptionError, "threads must be"),
    ],
)
def test_bad_arguments(pixels, options, error, message):
    with pytest.raises(error, match=message):
        prepare_image(pixels, 2, 2, **options)
