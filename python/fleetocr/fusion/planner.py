"""Cuts an ONNX model once: native layers before the cut, ONNX Runtime after it, then a native CTC head."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx

from fleetocr.fusion.graph import Graph, Node
from fleetocr.fusion.lowering import Lowering, NoPattern
from fleetocr.fusion.plan import Convolution, Matrix, Plan, Window
from fleetocr.fusion.quantize import quantize

# With fewer weights than this, quantising a window's inputs costs more than int8 saves.
LEAST_INT8_WINDOW = 1500


def make_plan(model: onnx.ModelProto, *, int8: bool = True) -> Plan:
    """Raises NoPattern if the model does not even start with layers that run natively."""
    graph = Graph(model)
    cut = last_cut(graph)
    lowering = Lowering(graph)
    for node in graph.nodes[:cut]:
        lowering.take(node)
    crossing = graph.nodes[cut - 1].outputs[0]
    lowering.map_of(crossing)
    for index, layer in enumerate(lowering.layers):
        if int8 and isinstance(layer, Convolution) and index not in lowering.one_pixel:
            small = layer.window != Window() and layer.chain[0].values.size < LEAST_INT8_WINDOW
            layer.chain[small:] = map(quantize, layer.chain[small:])
    plan = Plan(graph.input_channels, lowering.layers)

    rest, result = graph.nodes[cut:], graph.output
    if head := projection_before_softmax(graph, rest[-3:]):
        plan.head, result = quantize(head), rest[-3].inputs[0]
        del rest[-3:]
    if rest:
        remainder = graph.extract(rest, crossing, result).SerializeToString()
        return replace(plan, remainder=np.frombuffer(remainder, np.uint8))
    return plan


def last_cut(graph: Graph) -> int:
    """The most nodes that run natively and leave just one value for the others to read."""
    trial, cut = Lowering(graph), 0
    unread = Counter({graph.input: graph.readers[graph.input]})
    with suppress(NoPattern):
        for count, node in enumerate(graph.nodes, 1):
            trial.take(node)
            unread += Counter({name: graph.readers[name] for name in node.outputs})
            unread -= Counter(node.inputs)
            if list(unread) == node.outputs:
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
