import threading
import tracemalloc

import numpy as np
import pytest
from arrays import TENSOR_LAYOUTS, sides, tensor_layouts, window
from hypothesis import given
from hypothesis import strategies as st

import graphs
from fleetocr.errors import ElementTypeError, NotATensorError, OptionError, TensorError
from fleetocr.kernels import input_buffer, pad_hw_end, resize_bilinear
from fleetocr.runtime import Session
from oracles import SEEDED, resize_with_numpy


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


@st.composite
def tensors(draw, sides=sides):
    shape = (draw(st.integers(0, 2)), draw(st.integers(1, 3)), draw(sides), draw(sides))
    stored = [size if draw(st.integers(0, 7)) else 1 for size in shape]
    return np.broadcast_to(draw(tensor_layouts)(noise(*stored)), shape)


@SEEDED
@given(tensors(), sides, sides, tensor_layouts)
def test_resize_matches_numpy(isa, x, height, width, layout):
    out = layout(np.full((*x.shape[:2], height, width), np.nan, np.float32))
    assert resize_bilinear(x, height, width, out=out) is out
    np.testing.assert_allclose(out, resize_with_numpy(x, height, width), rtol=0, atol=1e-6)


def test_resize_at_every_small_size(isa):
    for size in range(1, 40):
        x = window(noise(1, 1, size, size))
        for count in range(1, 40):
            assert np.abs(resize_bilinear(x, count, count) - resize_with_numpy(x, count, count)).max() < 1e-6


@pytest.mark.parametrize("width", [512, 1023, 1024])
def test_resize_to_rows_that_share_cache_sets(isa, width):
    for size in 100, 1500:
        x = window(noise(1, 1, 11, size))
        for height in 12, 25, 50, 100:
            out = resize_bilinear(x, height, width, threads=1)
            assert np.abs(out - resize_with_numpy(x, height, width)).max() < 1e-6
            np.testing.assert_array_equal(resize_bilinear(x, height, width, threads=2), out)


@pytest.mark.parametrize("height", [3, 11])
def test_resize_at_every_degree_of_narrowing(isa, height):
    for width in 16, 17, 33, 70:
        for size in range(width, 6 * width):
            x = window(noise(1, 1, 6, size))
            assert (
                np.abs(resize_bilinear(x, height, width) - resize_with_numpy(x, height, width)).max() < 1e-6
            )


def test_resize_at_every_degree_of_widening(isa):
    for size in 8, 9, 16, 17, 45:
        x = window(noise(1, 1, 6, size))
        for width in range(size, 6 * size):
            for height in 4, 13:
                error = resize_bilinear(x, height, width) - resize_with_numpy(x, height, width)
                assert np.abs(error).max() < 1e-6


@pytest.mark.parametrize("height", [60, 125, 126, 199, 420])
def test_strong_narrowing_is_the_same_whether_or_not_rows_are_shared(isa, height):
    x = window(noise(1, 1, 200, 900))
    out = resize_bilinear(x, height, 131, threads=1)
    assert np.abs(out - resize_with_numpy(x, height, 131)).max() < 1e-6
    np.testing.assert_array_equal(resize_bilinear(x, height, 131, threads=3), out)


@pytest.mark.parametrize(
    ("source", "size"),
    [((17, 23), size) for size in [(32, 40), (8, 11), (17, 23), (40, 7)]]
    + [
        ((2048, 2048), (1024, 1024)),
        ((2048, 2048), (800, 600)),
        ((700, 1500), (954, 2339)),
        ((3, 70001), (5, 99999)),
    ],
)
def test_resize_matches_ort_within_the_stated_bound(isa, source, size):
    x = noise(1, 1, *source)
    ours = resize_bilinear(x, *size, threads=3)
    [theirs] = Session(graphs.resize(), threads=1).run(x, np.array(ours.shape))
    assert np.abs(ours - resize_with_numpy(x, *size)).max() < 1e-6
    # ORT rounds its coordinates to float32.
    assert np.abs(ours - theirs).max() < 1e-6 + 2e-7 * sum(source)


def test_resize_keeps_nan_and_infinity_local(isa):
    x = noise(1, 1, 40, 80)
    x[..., 3, 50], x[..., 20:, :30] = np.nan, -np.inf
    for size in (64, 150), (20, 40), (13, 31):
        with np.errstate(invalid="ignore"):
            expected = resize_with_numpy(x, *size)
        finite = np.isfinite(resized := resize_bilinear(x, *size))
        assert np.array_equal(finite, np.isfinite(expected))
        assert resized[0, 0, size[0] * 3 // 4, 4] == -np.inf


@SEEDED
@given(
    tensors(st.integers(0, 70)), st.integers(0, 40), st.integers(0, 40), st.floats(width=32), tensor_layouts
)
def test_pad_is_bit_exact(isa, x, pad_h, pad_w, value, layout):
    expected = np.pad(x, [(0, 0), (0, 0), (0, pad_h), (0, pad_w)], constant_values=value)
    assert (
        pad_hw_end(x, pad_h, pad_w, value, out=layout(np.ones_like(expected))).tobytes() == expected.tobytes()
    )


@pytest.mark.parametrize("layout", TENSOR_LAYOUTS)
def test_copies_keep_every_bit_pattern(isa, layout):
    bits = np.random.default_rng(0).integers(0, 2**32, (2, 1, 600, 500), np.uint32).view(np.float32)
    for copy in pad_hw_end(layout(bits), 0, 0, threads=3), resize_bilinear(layout(bits), 600, 500):
        assert copy.tobytes() == bits.tobytes()


def test_kernels_write_nothing_outside_out(isa):
    for kernel, size in (resize_bilinear, (9, 19)), (resize_bilinear, (3, 5)), (pad_hw_end, (2, 3)):
        expected = kernel(noise(2, 2, 6, 38), *size)
        out = window(np.zeros_like(expected))
        kernel(noise(2, 2, 6, 38), *size, out=out)
        assert np.array_equal(out, expected)
        assert np.isnan(out.base).sum() == out.base.size - out.size


def test_empty_and_extreme_sizes(isa):
    assert resize_bilinear(noise(0, 3, 4, 4), 5, 6).shape == (0, 3, 5, 6)
    assert resize_bilinear(noise(1, 3, 4, 4), 0, 6).shape == (1, 3, 0, 6)
    assert pad_hw_end(noise(1, 1, 0, 0), 1, 2, 7).tolist() == [[[[7, 7]]]]
    tall = np.broadcast_to(np.float32(3), (1, 1, 2**28, 2))
    assert np.allclose(resize_bilinear(tall, 3, 3), 3)
    assert np.allclose(resize_bilinear(tall[..., :1, :1], 100_000, 1), 3)


def test_other_threads_run_during_a_kernel():
    def is_seen_half_done():
        x, out = noise(1, 1, 9, 9), np.zeros((1, 1, 6000, 6000), np.float32)
        worker = threading.Thread(
            target=pad_hw_end, args=(x, 5991, 5991, 1), kwargs={"out": out, "threads": 1}
        )
        worker.start()
        seen = False
        while worker.is_alive():
            seen |= out[0, 0, 0, -1] > out[0, 0, -1, -1]
        return seen

    # A busy machine may give this thread no turn in time. A kernel that held the GIL would never be seen.
    assert any(is_seen_half_done() for _ in range(20))


@SEEDED
@given(tensors())
def test_input_buffer_is_in_row_major_order(x):
    buffer = input_buffer(x)
    assert (buffer.shape, buffer.flags.c_contiguous, buffer.tobytes()) == ((x.size,), True, x.tobytes())


def test_input_buffer_shares_what_is_contiguous_and_copies_the_rest_once():
    whole = noise(4, 3, 100, 100)
    assert input_buffer(whole[1:3]).ctypes.data == whole.ctypes.data + whole[0].nbytes
    tracemalloc.start()
    input_buffer(whole.transpose(0, 1, 3, 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert whole.nbytes <= peak < 1.1 * whole.nbytes


X = noise(1, 1, 4, 4)
SHARED = noise(1, 1, 8, 8)


@pytest.mark.parametrize("kernel", [pad_hw_end, resize_bilinear])
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([1.0], 1, 1), NotATensorError, "numpy array; got list"),
        ((X[0], 1, 1), TensorError, r"rank 4.*\(1, 4, 4\)"),
        ((X.astype(float), 1, 1), ElementTypeError, "float32; got float64"),
        ((X.astype(">f4"), 1, 1), ElementTypeError, "float32; got >f4"),
        ((X, -1, 1), TensorError, "_h must be a whole number of 0 or more; got -1"),
        ((X, 1, 2.0), TensorError, "_w must be a whole number"),
        ((X, 2**64, 1), TensorError, "too large"),
        ((np.broadcast_to(X, (2**30, 1, 4, 4)), 2**27, 2**27), TensorError, "too large"),
    ],
)
def test_bad_arguments(kernel, arguments, error, message):
    with pytest.raises(error, match=message):
        kernel(*arguments)


def test_bad_outputs():
    for out, message in [
        (noise(1, 1, 8, 9), "must have shape"),
        (SHARED.astype(float), "out must be float32"),
        (np.broadcast_to(np.float32(0), SHARED.shape), "read-only"),
        (SHARED, "overlaps"),
    ]:
        with pytest.raises(TensorError, match=message):
            resize_bilinear(SHARED[..., 2:6, 2:6], 8, 8, out=out)
    with pytest.raises(TensorError, match="no pixels"):
        resize_bilinear(noise(1, 1, 0, 4), 2, 2)


def test_out_may_interleave_with_the_input():
    both = noise(1, 1, 8, 8)
    expected = resize_bilinear(both[..., :4], 8, 3)
    assert np.array_equal(resize_bilinear(both[..., :4], 8, 3, out=both[..., 5:]), expected)


@pytest.mark.parametrize("threads", [0, -1, 1025, 10**30, True, 1.5, "2"])
@pytest.mark.parametrize("side", [2, 800])
@pytest.mark.parametrize("kernel", [pad_hw_end, resize_bilinear])
def test_an_absurd_thread_count_is_refused_at_any_size(kernel, side, threads):
    x = np.zeros((1, 1, side, side), np.float32)
    with pytest.raises(OptionError, match="threads must be"):
        kernel(x, 2, 2, threads=threads)
