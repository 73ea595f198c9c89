"""The recogniser's graph, edited so that a GPU sends back six numbers a frame in place of every class."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# The opset in which each operator's axes moved from an attribute to an input.
_AXES_ARE_INPUT = {"ReduceSum": 13, "ReduceMax": 18}


def summarizing_graph(path: Path, classes: int) -> bytes:
    """Takes lines, and 1 or 0 for whether each class is allowed.

    It gives the columns of `ctc.Frames`, not yet renormalised, and then the total allowed.
    """
    model = onnx.load(path)
    graph = model.graph
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))

    def constant(name: str, value: object) -> str:
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.int64), name))
        return name

    def reduce(operator: str, source: str, result: str, axis: int) -> onnx.NodeProto:
        if opset < _AXES_ARE_INPUT[operator]:
            return helper.make_node(operator, [source], [result], axes=[axis], keepdims=1)
        return helper.make_node(operator, [source, constant(f"{result}.axes", [axis])], [result], keepdims=1)

    names = "allowed", "masked", "beaten", "others", "best", "peak", "runner_up", "second", "space", "total"
    allowed, masked, beaten, others, *outputs = (f"fleetocr.{name}" for name in names)
    best, peak, runner_up, second, space, total = outputs
    graph.input.insert(1, helper.make_tensor_value_info(allowed, TensorProto.FLOAT, [classes]))
    graph.initializer.append(numpy_helper.from_array(np.zeros((), np.float32), "fleetocr.zero"))
    graph.node.extend(
        [
            helper.make_node("Mul", [graph.output.pop().name, allowed], [masked]),
            helper.make_node("ArgMax", [masked], [best], axis=2),
            reduce("ReduceMax", masked, peak, 2),
            helper.make_node("Less", [masked, peak], [beaten]),
            helper.make_node("Where", [beaten, masked, "fleetocr.zero"], [others]),
            helper.make_node("ArgMax", [others], [runner_up], axis=2),
            reduce("ReduceMax", others, second, 2),
            helper.make_node("Gather", [masked, constant("fleetocr.last", [classes - 1])], [space], axis=2),
            reduce("ReduceSum", masked, total, 2),
        ]
    )
    for name in outputs:
        element = TensorProto.INT64 if name in (best, runner_up) else TensorProto.FLOAT
        graph.output.append(helper.make_tensor_value_info(name, element, [None, None, 1]))
    return bytes(model.SerializeToString())
