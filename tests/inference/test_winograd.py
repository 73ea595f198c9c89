"""3x3 convolutions that are made in squares of four pixels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_layers import SAME, apply, matrix, noise, run, windows

from fleetocr.inference.fusion import plan as p
from fleetocr.inference.fusion.algebra import winograd_parts
from fleetocr.inference.fusion.planner import suits_winograd
from fleetocr.inference.fusion.quantize import quantize

MIX_INPUTS = np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]])
MIX_OUTPUTS = np.array([[1, 1, 1, 0], [0, 1, -1, -1]])


def layer_of(plain, source=p.INPUT):
    return p.Winograd(source, [quantize(part) for part in winograd_parts(plain)])


def in_squares(x, parts):
    """The result before its activation, and how far the rounding of the inputs may move it."""
    height, width, _ = x.shape
    squares = windows(x, p.Window([4, 4], [2, 2], pads=[1, 1, 2, 2]))
    mixed = np.einsum("pt,yxtc->pyxc", np.kron(MIX_INPUTS, MIX_INPUTS), squares)
    linear = [replace(part, activation="none", low=-np.inf) for part in parts]
    results, slack = zip(*map(apply, linear, mixed, strict=True), strict=True)

    def pixels(values, mix):
        grid = np.einsum("ar,bs,rsyxc->yaxbc", mix, mix, np.reshape(values, (4, 4, *values[0].shape)))
        return grid.reshape(2 * len(grid), 2 * grid.shape[2], -1)[:height, :width]

    return pixels(results, MIX_OUTPUTS), pixels(slack, np.abs(MIX_OUTPUTS))


@pytest.mark.parametrize(
    ("shape", "outputs"), [((1, 1, 1), 1), ((2, 2, 64), 64), ((7, 13, 21), 37), ((5, 211, 96), 130)]
)
def test_the_kernel_follows_its_oracle_and_that_the_plain_convolution(isa, shape, outputs):
    x, plain = noise(*shape), matrix(outputs, 9 * shape[2], "clamp", low=0.0)
    layer = layer_of(plain)
    linear, tolerance = in_squares(x, layer.parts)
    got = run(x, layer)
    assert got.shape == linear.shape
    assert (np.abs(got - linear.clip(0)) <= tolerance).all()
    wanted = run(x, p.Convolution(p.INPUT, SAME, [plain]))
    assert np.linalg.norm(got - wanted) < 0.05 * np.linalg.norm(wanted)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(1, 60), st.integers(1, 90), st.integers(2, 5))
def test_streaming_squares_on_any_threads_gives_what_whole_maps_give(height, width, threads):
    x, first, second = noise(height, width, 8), layer_of(matrix(150, 72)), layer_of(matrix(40, 1350))
    wanted = run(np.ascontiguousarray(run(x, first)), second)
    np.testing.assert_array_equal(run(x, first, replace(second, source=0), threads=threads), wanted)


def test_only_wide_and_plain_convolutions_are_made_in_squares():
    wide = p.Convolution(p.INPUT, SAME, [matrix(64, 9 * 64)])
    assert suits_winograd(wide)
    for change in (
        {"chain": [matrix(32, 9 * 64)]},
        {"chain": [matrix(64, 9 * 32)]},
        {"chain": [*wide.chain, matrix(64, 64)]},
        {"window": replace(SAME, stride=[2, 2])},
        {"residual": p.INPUT},
        {"addend": p.INPUT},
    ):
        assert not suits_winograd(replace(wide, **change))
