"""Rewritten matrices against the plain ones."""

from copy import deepcopy

import numpy as np
import pytest
from made_layers import SAME, matrix, noise, run
from onnx import TensorProto, helper, numpy_helper

from fleetocr.inference.fusion import plan as p
from fleetocr.inference.fusion.algebra import CORNERS, before_doubling, drop_dead_units
from fleetocr.inference.fusion.network import FusedNetwork
from fleetocr.inference.fusion.planner import make_plan
from fleetocr.runtime import Session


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


def node(op, inputs, output, **attributes):
    return helper.make_node(op, inputs.split(), [output], **attributes)


def layers_of(nodes, **constants):
    """The layers of a graph from x to y, once they have been held to its results."""
    source = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 4, None, None])
    result = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    tensors = [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "graph", [source], [result], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    x = noise(6, 28, 4)
    (wanted,) = Session(model.SerializeToString()).run(x.transpose(2, 0, 1)[None])
    plan = make_plan(model, None)
    assert plan.remainder is None
    np.testing.assert_allclose(FusedNetwork(plan).run(x), wanted, atol=1e-4)
    return plan.layers


@pytest.mark.parametrize("zoom", [1, 2])
def test_joined_maps_are_convolved_part_by_part(zoom):
    nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    nodes = [
        node("MaxPool", "x", "small", kernel_shape=[zoom, zoom], strides=[zoom, zoom]),
        helper.make_node("Resize", ["small", "", "zooms"], ["large"], **nearest),
        node("Concat", "large x", "joined", axis=1),
        node("Conv", "joined weights", "sums", pads=[1, 1, 1, 1]),
        node("BatchNormalization", "sums gains gains gains variances", "scaled"),
        node("Relu", "scaled", "y"),
    ]
    layers = layers_of(
        nodes, zooms=[1, 1, zoom, zoom], weights=noise(5, 8, 3, 3), gains=noise(5), variances=[2] * 5
    )
    assert not any(isinstance(layer, p.Merge) for layer in layers)


@pytest.mark.parametrize(("pool", "last"), [("AveragePool", p.Convolution), ("MaxPool", p.Pool)])
def test_only_an_average_goes_before_a_linear_layer(pool, last):
    nodes = [
        node("Conv", "x widen", "wide"),
        node("Relu", "wide", "hidden"),
        node("Conv", "hidden narrow bias", "change"),
        node("Add", "x change", "sum"),
        node(pool, "sum", "y", kernel_shape=[3, 2], strides=[3, 2]),
    ]
    layers = layers_of(nodes, widen=noise(9, 4, 1, 1), narrow=noise(4, 9, 1, 1), bias=noise(4))
    assert isinstance(layers[-1], last)
