"""Cuts an ONNX model once: native layers before the cut, ONNX Runtime after it, then a native CTC head."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx

from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.algebra import SAME_3X3, winograd_parts
from fleetocr.inference.fusion.calibration import second_moments
from fleetocr.inference.fusion.graph import Graph
from fleetocr.inference.fusion.idioms import Node
from fleetocr.inference.fusion.layer_list import NoPattern
from fleetocr.inference.fusion.lowering import Lowering
from fleetocr.inference.fusion.plan import Convolution, Matrix, Plan, Window, Winograd
from fleetocr.inference.fusion.quantize import quantize
from fleetocr.inference.fusion.recurrent import quantize_lstms

# With fewer weights than this, quantising a window's inputs costs more than int8 saves.
LEAST_INT8_WINDOW = 1000
# With fewer inputs than this, their rounding errors do not average out.
LEAST_INT8_INPUTS = 48
# With fewer channels in or out, mixing the parts costs as much as the products that it saves.
LEAST_WINOGRAD_CHANNELS = 64
# The time to calibrate a matrix grows with the cube of its inputs.
MOST_CALIBRATED_INPUTS = 1200


def make_plan(model: onnx.ModelProto, samples: Sequence[Floats] | None) -> Plan:
    """Layers are rounded to int8 to suit the samples, or with None stay float32.

    Raises NoPattern if the model does not even start with layers that run natively.
    """
    graph = Graph(model)
    nodes, result = graph.nodes, graph.output
    if head := projection_before_softmax(graph, nodes[-3:]):
        nodes, result = nodes[:-3], nodes[-3].inputs[0]
    cut = last_cut(graph, nodes)
    lowering = Lowering(graph)
    for node in nodes[:cut]:
        lowering.take(node)
    crossing = nodes[cut - 1].outputs[0]
    lowering.map_of(crossing)
    if samples is not None:
        quantize_layers(graph, lowering, samples)
    plan = Plan(graph.input_channels, lowering.layers, head=head and quantize(head))
    if crossing == result:
        return plan
    remainder = graph.extract(crossing, [result])
    if samples is not None:
        quantize_lstms(remainder)
    return replace(plan, remainder=np.frombuffer(remainder.SerializeToString(), np.uint8))


def quantize_layers(graph: Graph, lowering: Lowering, samples: Sequence[Floats]) -> None:
    for index, layer in enumerate(lowering.layers):
        if isinstance(layer, Convolution) and suits_winograd(layer):
            lowering.layers[index] = Winograd(layer.source, [*map(quantize, winograd_parts(layer.chain[0]))])
    chains = {
        index: layer
        for index, layer in enumerate(lowering.layers)
        if isinstance(layer, Convolution) and index not in lowering.one_pixel
    }
    matrices = {
        (index, place): matrix
        for index, layer in chains.items()
        for place, matrix in enumerate(layer.chain)
        if place or suits_int8(layer.window, matrix)
    }
    reads = {
        key: read
        for key, read in lowering.reads.items()
        if key in matrices and matrices[key].values.shape[1] <= MOST_CALIBRATED_INPUTS
    }
    moments = dict(zip(reads, second_moments(graph, [*reads.values()], samples), strict=True))
    for (index, place), matrix in matrices.items():
        chains[index].chain[place] = quantize(matrix, moments.get((index, place)))


def suits_winograd(layer: Convolution) -> bool:
    outputs, inputs = layer.chain[0].values.shape
    is_plain = layer.window == SAME_3X3 and len(layer.chain) == 1 and layer.residual is layer.addend is None
    return is_plain and min(outputs, inputs // 9) >= LEAST_WINOGRAD_CHANNELS


def suits_int8(window: Window, first: Matrix) -> bool:
    rows, columns = window.size
    if rows > 1:
        return first.values.size >= LEAST_INT8_WINDOW
    # Windows share one range, and the frames of a sequence differ too much for that.
    return columns == 1 and first.values.shape[1] >= LEAST_INT8_INPUTS


def last_cut(graph: Graph, nodes: list[Node]) -> int:
    """The most nodes that run natively and leave just one map for the others, or all that the head needs."""
    trial, cut = Lowering(graph), 0
    unread = Counter({graph.input: graph.readers[graph.input]})
    with suppress(NoPattern):
        for count, node in enumerate(nodes, 1):
            trial.take(node)
            unread += Counter({name: graph.readers[name] for name in node.outputs})
            unread -= Counter(node.inputs)
            is_before_head = count == len(nodes) < len(graph.nodes)
            if list(unread) == node.outputs and (is_before_head or not trial.has_rearranged):
                cut = count
    if not cut:
        raise NoPattern
    return cut


def projection_before_softmax(graph: Graph, nodes: list[Node]) -> Matrix | None:
    match nodes:
        case [Node("MatMul", [_, weights], [product]), Node("Add", [summand, bias]), Node("Softmax")] if (
            product == summand and {weights, bias} <= graph.constants.keys()
        ):
            # Softmax ignores what all classes share, and without it int8 has less to span.
            values = graph.constants[weights].T
            return Matrix(values - values.mean(axis=0), graph.constants[bias])
    return None
