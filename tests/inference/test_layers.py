"""Each native layer against plain numpy, on every instruction set, at odd sizes."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_layers import (
    FLOAT_TOLERANCE,
    GROUP_PIXELS,
    SAME,
    STREAMED,
    apply,
    matrix,
    noise,
    run,
    windows,
)

from fleetocr import _native
from fleetocr.inference.fusion import plan as p
from fleetocr.inference.fusion.network import FusedNetwork, native_layers, native_matrix
from fleetocr.inference.fusion.quantize import quantize


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize(
    ("shape", "outputs", "window", "activation"),
    [
        ((1, 1, 1), 1, p.Window(), "none"),
        ((7, 13, 48), 96, p.Window(), "gelu"),
        ((3, 53, 101), 77, p.Window(), "sigmoid"),
        ((9, 11, 3), 24, replace(SAME, stride=[2, 2]), "clamp"),
        ((6, 19, 12), 37, p.Window([2, 2], pads=[0, 0, 1, 1]), "none"),
        ((14, 15, 20), 50, p.Window([3, 3], dilation=[6, 6], pads=[6, 6, 6, 6]), "none"),
        ((2, 9, 70), 130, p.Window([2, 2]), "none"),
        ((5, 131, 24), 24, replace(SAME, stride=[2, 2]), "clamp"),
        ((1, 29, 120), 60, p.Window([1, 3], pads=[0, 1, 0, 1]), "swish"),
        ((4, 17, 32), 70, p.Window(), "hard_swish"),
        ((20, 1, 8), 5, SAME, "none"),
        ((3, 61, 4), 96, p.Window([2, 2], pads=[1, 1, 1, 1]), "gelu"),
    ],
)
def test_a_convolution(isa, shape, outputs, window, activation, int8):
    x = noise(*shape)
    limits = {"clamp": {"low": -0.5, "high": 1.0}, "hard_swish": {"gain": -0.7, "offset": 0.3}}.get(
        activation, {}
    )
    weights = matrix(outputs, shape[2] * math.prod(window.size), activation, **limits)
    weights = quantize(weights) if int8 else weights
    patches = windows(x, window)
    grouped = window.size != [1, 1] and shape[2] * window.size[1] % 4 == 0
    wanted, tolerance = apply(
        weights, patches.reshape(*patches.shape[:2], -1), GROUP_PIXELS if grouped else 1
    )
    got = run(x, p.Convolution(p.INPUT, window, [weights]))
    assert got.shape == wanted.shape
    assert (np.abs(got - wanted) <= tolerance).all()


@pytest.mark.parametrize("int8", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_a_chain_gives_what_its_links_give_apart(isa, int8):
    x = noise(5, 23, 44)
    links = [matrix(91, 44, "gelu"), matrix(44, 91)]
    first, second = (quantize(link) if rounded else link for link, rounded in zip(links, int8, strict=True))
    apart = run(x, p.Convolution(p.INPUT, p.Window(), [first]), p.Convolution(0, p.Window(), [second]))
    together = run(x, p.Convolution(p.INPUT, p.Window(), [first, second], residual=p.INPUT))
    np.testing.assert_array_equal(together, apart + x)


@pytest.mark.parametrize("int8", [False, True])
def test_an_addend_goes_in_before_the_first_activation(isa, int8):
    x, first, second = noise(4, 29, 20), matrix(20, 180, "clamp", low=0.0), matrix(7, 20)
    first = quantize(first) if int8 else first
    wanted, tolerance = apply(first, windows(x, SAME).reshape(4, 29, -1), GROUP_PIXELS, addend=x)
    layer = p.Convolution(p.INPUT, SAME, [first], addend=p.INPUT)
    assert (np.abs(run(x, layer) - wanted) <= tolerance).all()
    apart = run(x, layer, p.Convolution(0, p.Window(), [second]))
    np.testing.assert_array_equal(run(x, replace(layer, chain=[first, second])), apart)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_do_not_overflow(isa, sign):
    weights = quantize(p.Matrix(np.full((3, 96), sign, np.float32), np.zeros(3, np.float32)))
    got = run(np.ones((1, 7, 96), np.float32), p.Convolution(p.INPUT, p.Window(), [weights]))
    np.testing.assert_allclose(got[0, 0], weights.values.sum(axis=1) * weights.scales, rtol=1e-3)
    np.testing.assert_allclose(got, sign * 96, rtol=0.03)


@pytest.mark.parametrize("pixels", [1, 17, 53])
@pytest.mark.parametrize(("inputs", "outputs"), [(80, 80), (96, 112), (101, 97), (198, 160), (770, 83)])
def test_sums_are_exact_with_large_weights_anywhere(isa, inputs, outputs, pixels):
    """Zen multiplies weights over 64 apart from the others, four of an output at a time."""
    random = np.random.default_rng(inputs)
    values = random.integers(-3, 4, (outputs, inputs))
    for row in values:
        # Two in each of AVX2's sums, of opposite signs.
        for start in range(0, inputs - 4, 32):
            if random.random() < 0.7:
                at = start + random.integers(min(32, inputs - start) // 4) * 4
                row[at : at + 4] = (
                    random.choice([63, 64, 65, 127], 4) * random.choice([1, -1]) * [1, -1, -1, 1]
                )
    codes = random.choice([0, 1, 64, 126, 127], (1, pixels, inputs))
    codes[..., -1] = 127
    ones = np.ones(outputs, np.float32)
    weights = p.Matrix(values.astype(np.int8), 0 * ones, ones)
    # The range is then 126.99 steps of 1.
    got = run((codes * 126.99 / 127).astype(np.float32), p.Convolution(p.INPUT, p.Window(), [weights]))
    np.testing.assert_array_equal(np.rint(got), codes @ values.T)


@pytest.mark.parametrize(
    ("size", "stride"),
    [([3, 3], [1, 1]), ([3, 3], [2, 1]), ([3, 3], [2, 2]), ([1, 5], [1, 1]), ([7, 7], [1, 1])],
)
@pytest.mark.parametrize("shape", [(1, 1, 5), (2, 8, 16), (11, 37, 43), (6, 131, 20)])
def test_a_depthwise_convolution(isa, shape, size, stride):
    x, window = noise(*shape), p.Window(size, stride, pads=[side // 2 for side in size] * 2)
    taps = matrix(shape[2], math.prod(size))
    wanted = (windows(x, window) * taps.values.T).sum(axis=2) + taps.bias
    np.testing.assert_allclose(run(x, p.Depthwise(p.INPUT, window, taps)), wanted, atol=FLOAT_TOLERANCE)


def test_a_depthwise_convolution_has_an_activation(isa):
    x, taps = noise(5, 19, 21), matrix(21, 9, "hard_swish", gain=2.0, offset=-1.0)
    y = (windows(x, SAME) * taps.values.T).sum(axis=2) + taps.bias
    wanted = 2 * y * (y / 6 + 0.5).clip(0, 1) - 1
    np.testing.assert_allclose(run(x, p.Depthwise(p.INPUT, SAME, taps)), wanted, atol=FLOAT_TOLERANCE)


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 40, 120), (3, 7, 37)])
def test_normalising(isa, shape):
    x, gains = 3 * noise(*shape) + 20, matrix(shape[2], 1)
    unit = (x - x.mean(axis=2, keepdims=True)) / np.sqrt(x.var(axis=2, keepdims=True) + 0.01)
    got = run(x, p.Normalize(p.INPUT, gains, 0.01))
    np.testing.assert_allclose(got, unit * gains.values.T + gains.bias, atol=FLOAT_TOLERANCE)


@pytest.mark.parametrize(("rows", "length", "heads", "size"), [(1, 1, 1, 16), (1, 150, 8, 15), (2, 21, 5, 4)])
def test_attention(isa, rows, length, heads, size):
    x = 2 * noise(rows, length, 3 * heads * size)
    queries, keys, values = x.astype(float).reshape(rows, length, 3, heads, size).transpose(2, 0, 3, 1, 4)
    weights = np.exp(queries @ keys.swapaxes(2, 3))
    wanted = (weights / weights.sum(axis=3, keepdims=True) @ values).swapaxes(1, 2).reshape(rows, length, -1)
    got = run(x, p.Attention(p.INPUT, heads))
    np.testing.assert_allclose(got, wanted, atol=FLOAT_TOLERANCE)
    np.testing.assert_array_equal(run(x, p.Attention(p.INPUT, heads), threads=3), got)


@pytest.mark.parametrize("window", [SAME, p.Window([2, 2], pads=[0, 0, 1, 1]), p.Window([3, 2], [3, 2])])
@pytest.mark.parametrize("average", [False, True])
def test_a_pool(isa, window, average):
    x = noise(7, 21, 19)
    wanted = (np.nanmean if average else np.nanmax)(windows(x, window, np.nan), axis=2)
    np.testing.assert_allclose(run(x, p.Pool(p.INPUT, window, average)), wanted, atol=1e-6)


def test_a_pool_taller_than_its_map_spans_the_rows_there_are(isa):
    x = noise(2, 6, 9)
    got = run(x, p.Pool(p.INPUT, p.Window([3, 2], [3, 2]), True))
    np.testing.assert_allclose(got[0], x.reshape(2, 3, 2, 9).mean(axis=(0, 2)), atol=1e-6)


def test_a_merge_gates_enlarges_adds_and_joins(isa):
    x = noise(6, 38, 21)
    terms = [p.Term(p.INPUT, gate=0), p.Term(1, zoom=2), p.Term(1, gate=0, zoom=2, first_channel=21)]
    got = run(x, p.GlobalAverage(p.INPUT), p.Pool(p.INPUT, p.Window([1, 1], [2, 2]), False), p.Merge(terms))
    gate, enlarged = x.mean(axis=(0, 1)), x[::2, ::2].repeat(2, 0).repeat(2, 1)
    np.testing.assert_allclose(got, np.dstack([x * gate + enlarged, enlarged * gate]), atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 7, 19)])
def test_bilinear_enlargement(isa, shape):
    wanted = x = noise(*shape)
    for axis, side in enumerate(shape[:2]):
        places = (np.arange(2 * side) + 0.5) / 2 - 0.5
        weights = np.array([np.interp(places, np.arange(side), row) for row in np.eye(side)])
        wanted = np.moveaxis(np.tensordot(weights, wanted, (0, axis)), 0, axis)
    np.testing.assert_allclose(run(x, p.EnlargeTwice(p.INPUT)), wanted, atol=1e-6)


@pytest.mark.parametrize(("zoom", "channels", "trim"), [(4, 1, 0), (4, 1, 3), (2, 11, 0), (2, 24, 1)])
def test_depth_to_space(isa, zoom, channels, trim):
    x = noise(3, 5, zoom * zoom * channels)
    wanted = x.reshape(3, 5, zoom, zoom, channels).swapaxes(1, 2).reshape(3 * zoom, 5 * zoom, channels)
    wanted = wanted[trim : 3 * zoom - trim, trim : 5 * zoom - trim]
    np.testing.assert_array_equal(run(x, p.DepthToSpace(p.INPUT, zoom, trim)), wanted)


@pytest.mark.parametrize(
    ("frames", "classes", "threads"), [(1, 2, 1), (53, 777, 1), (100, 515, 3), (0, 9, 2)]
)
@pytest.mark.parametrize("masked", [False, True])
def test_the_ctc_head(isa, frames, classes, threads, masked):
    features, head = noise(frames, 120) * 6, quantize(matrix(classes, 120))
    allowed = np.arange(classes) % 3 == 0 if masked else None
    best, probability, runner_up, second, space = (
        _native.CtcHead(native_matrix(head), allowed).run(features, threads).T
    )
    logits, slack = apply(head, features.astype(float))
    wanted = np.exp(logits) * (allowed if masked else 1)
    wanted /= wanted.sum(axis=1, keepdims=True)
    for got, expected in (
        (probability, wanted.max(axis=1)),
        (second, np.sort(wanted)[:, -2]),
        (space, wanted[:, -1]),
    ):
        assert (np.abs(got - expected) <= 2 * slack.max(axis=1)).all()
    assert (wanted.max(axis=1) - wanted[np.arange(frames), best.astype(int)] <= 2 * slack.max(axis=1)).all()
    assert (second - wanted[np.arange(frames), runner_up.astype(int)] <= 2 * slack.max(axis=1)).all()
    assert ((runner_up != best) | (second == 0)).all()


@pytest.mark.parametrize("threads", [1, 3])
def test_rare_classes_are_skipped_only_in_batches_of_frames_that_are_all_far_ahead_of_them(isa, threads):
    # Class 1 leads by about 30 deviations. A feature of its own puts rare class 700 further ahead.
    head = p.Matrix(0.1 * noise(1200, 16), np.zeros(1200, np.float32))
    head.values[:, :2] = 0
    head.values[1, 0] = head.values[700, 1] = 1
    features = noise(72, 16)
    features[:, :2] = 12, 15
    features[30, 0] = 1

    def best(*rare):
        return (
            _native.CtcHead(native_matrix(quantize(head)), None, *rare).run(features, threads)[:, 0].tolist()
        )

    assert best() == best((100, 1100, 2, 1000)) == best((100, 1100, 1, 8)) == [700] * 72
    assert best((100, 1100, 2, 8)) == [1] * 24 + [700] * 24 + [1] * 24
    with pytest.raises(ValueError, match="rare"):
        best((100, 1200, 2, 8))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(1, 30), st.integers(1, 40), st.integers(2, 5))
def test_streaming_rows_on_any_threads_gives_what_whole_maps_give(half_height, half_width, threads):
    x = noise(2 * half_height, 2 * half_width, 3)
    wide = np.ascontiguousarray(run(x, STREAMED[0]))
    small = np.ascontiguousarray(run(wide, replace(STREAMED[1], source=p.INPUT)))
    merged = wide + run(small, p.EnlargeTwice(p.INPUT)) * run(small, p.GlobalAverage(p.INPUT))
    wanted = run(merged, replace(STREAMED[5], source=p.INPUT))
    np.testing.assert_array_equal(run(x, *STREAMED, threads=threads), wanted)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_run_is_ended_by_what_its_poll_raises(threads):
    def interrupt():
        raise KeyboardInterrupt

    wide = quantize(matrix(512, 9 * 512))
    layers = [p.Convolution(source, SAME, [wide]) for source in range(p.INPUT, 9)]
    schedule = _native.Schedule(native_layers(p.Plan(512, layers)), 256, 256, threads)
    workspace = np.empty(schedule.workspace_bytes, np.uint8)
    with pytest.raises(KeyboardInterrupt):
        schedule.run(np.zeros((256, 256, 512), np.float32), workspace, interrupt)


def test_a_somewhat_larger_input_reuses_the_workspace():
    network = FusedNetwork(p.Plan(3, STREAMED))
    network.run(noise(40, 60, 3))
    (workspace,) = network._workspaces
    network.run(noise(48, 72, 3))
    assert network._workspaces[0] is workspace


@pytest.mark.parametrize("poison", [np.nan, np.inf, -3e38])
def test_one_bad_input_leaves_no_trace_in_the_next_run(isa, poison):
    network, x = FusedNetwork(p.Plan(3, STREAMED)), noise(8, 26, 3)
    wanted = network.run(x)
    network.run(np.full((12, 30, 3), poison, np.float32))
    np.testing.assert_array_equal(network.run(x), wanted)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (p.Convolution(p.INPUT, p.Window(), [matrix(4, 5)]), "does not fit"),
        (p.Convolution(p.INPUT, p.Window([9, 1]), [matrix(4, 36)]), "too small"),
        (p.Convolution(p.INPUT, p.Window(pads=[0, 2, 0, 0]), [matrix(4, 4)]), "padding"),
        (p.Depthwise(p.INPUT, p.Window([2, 2]), matrix(4, 4)), "no depthwise kernel"),
        (p.Winograd(p.INPUT, [quantize(matrix(4, 4))] * 15), "each part"),
        (p.Winograd(p.INPUT, [matrix(4, 4)] * 16), "does not fit"),
        (p.Winograd(p.INPUT, [quantize(matrix(4 + part, 4)) for part in range(16)]), "does not fit"),
        (p.Normalize(p.INPUT, matrix(5, 1), 0.1), "gains"),
        (p.Attention(p.INPUT, 1), "heads"),
        (p.Merge([p.Term(p.INPUT), p.Term(p.INPUT, zoom=2)]), "disagree"),
        (p.Merge([p.Term(p.INPUT, gate=p.INPUT)]), "one pixel"),
        (p.Merge([p.Term(p.INPUT, first_channel=1)]), "outside"),
        (p.DepthToSpace(p.INPUT, 3), "do not fill"),
        (p.DepthToSpace(p.INPUT, 2, trim=2), "trim"),
        (p.Convolution(p.INPUT, p.Window(), [matrix(5, 4), matrix(4, 5)], addend=p.INPUT), "addend"),
    ],
)
def test_a_layer_that_could_not_run_safely_is_refused(layer, message):
    with pytest.raises(ValueError, match=message):
        run(noise(4, 4, 4), layer)


def test_weights_that_could_overflow_are_refused():
    ones = np.ones(1, np.float32)
    with pytest.raises(ValueError, match="overflow"):
        native_matrix(p.Matrix(np.full((1, 32), 127, np.int8), ones, ones))
