"""Weights to int8, and the patches that they are rounded to suit."""

import numpy as np
import pytest
from made_layers import matrix, noise, windows

from fleetocr import _native
from fleetocr.inference.fusion.calibration import patches
from fleetocr.inference.fusion.plan import Window
from fleetocr.inference.fusion.quantize import quantize


def rounded_by_numpy(weights, owed, spread):
    rounded = np.zeros_like(weights)
    for index in range(len(weights)):
        same_sum = rounded[np.arange(len(weights)) // 2 % 2 == index // 2 % 2]
        low, high = (
            np.minimum(127, _native.WEIGHT_BUDGET - (sign * same_sum).clip(0).sum(0)) for sign in (-1, 1)
        )
        wanted = weights[index] + owed[index] + spread[index, :index] @ (weights - rounded)[:index]
        rounded[index] = np.rint(wanted).clip(-low, high)
    return rounded


@pytest.mark.parametrize(("inputs", "scale"), [(1, 200), (7, 60), (32, 8), (32, 60)])
def test_a_run_is_rounded_within_its_budget(inputs, scale):
    # In eighths every sum is exact, whatever its order.
    weights, owed = (np.round(8 * size * noise(inputs, 19, seed=size)) / 8 for size in (scale, 2))
    spread = np.round(noise(inputs, inputs)) / 8
    np.testing.assert_array_equal(
        _native.round_run(weights, owed, spread), rounded_by_numpy(weights, owed, spread)
    )


@pytest.mark.parametrize(
    "shapes", [[(33, 2), (33, 2), (33, 33)], [(4, 2), (4, 1), (4, 4)], [(4, 2), (4, 2), (3, 3)]]
)
def test_a_run_of_the_wrong_size_is_refused(shapes):
    with pytest.raises(ValueError, match="run"):
        _native.round_run(*(noise(*shape) for shape in shapes))


def test_rounding_to_suit_the_inputs_errs_less_on_such_inputs():
    weights, inputs = matrix(40, 96), noise(500, 12) @ noise(12, 96, seed=1) + 0.1 * noise(500, 96, seed=2)

    def error(rounded):
        return np.linalg.norm(inputs @ (rounded.values * rounded.scales[:, None] - weights.values).T)

    assert error(quantize(weights, inputs.T @ inputs / 500)) < 0.7 * error(quantize(weights))


@pytest.mark.parametrize("window", [Window(), Window((3, 2), (2, 1), (1, 2), (1, 0, 1, 2))])
def test_patches_are_what_the_layer_takes(window):
    picture = noise(7, 9, 5)
    taken = patches(picture.transpose(2, 0, 1), window, np.random.default_rng(0)).T
    expected = windows(picture, window).reshape(-1, taken.shape[1])
    assert sorted(taken.tolist()) == sorted(expected.tolist())
