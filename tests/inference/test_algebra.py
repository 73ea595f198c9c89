"""Rewritten matrices against the plain ones."""

from copy import deepcopy

import numpy as np
import pytest
from test_layers import SAME, matrix, noise, run

from fleetocr.inference.fusion import plan as p
from fleetocr.inference.fusion.algebra import CORNERS, before_doubling, drop_dead_units


@pytest.mark.parametrize("shape", [(1, 1, 3), (9, 70, 8)])
def test_a_convolution_of_an_enlarged_map_can_come_before_the_enlargement(shape):
    x, plain = noise(*shape), matrix(5, 9 * shape[2])
    early = p.Matrix(before_doubling(plain.values.reshape(5, 3, 3, -1)), np.tile(plain.bias, 4))
    wanted = run(x.repeat(2, 0).repeat(2, 1), p.Convolution(p.INPUT, SAME, [plain]))
    got = run(x, p.Convolution(p.INPUT, CORNERS, [early]), p.DepthToSpace(0, 2, trim=1), threads=2)
    np.testing.assert_allclose(got, wanted, atol=1e-5)


@pytest.mark.parametrize(("activation", "dropped"), [("gelu", [0]), ("sigmoid", [])])
def test_only_units_without_effect_are_dropped(activation, dropped):
    hidden, reader = chain = [matrix(6, 4, activation), matrix(3, 6)]
    hidden.values[:3] *= 1e-6
    # The second unit is a constant, and the third is read with a great weight.
    hidden.bias[:3] = 0, 1, 0
    reader.values[:, 2] *= 1e6
    x, whole = noise(2, 5, 4), deepcopy(chain)
    assert np.flatnonzero(~drop_dead_units(hidden, reader)).tolist() == dropped
    got, wanted = (run(x, p.Convolution(p.INPUT, p.Window(), links)) for links in (chain, whole))
    np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-5)
