"""Reads an ONNX graph into one spelling: no Identity, constant or shape nodes, and one for each idiom."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from fleetocr.inference.fusion.idioms import Node, joined


class Graph:
    """A model with one input and one output. `nodes` are in the order they run."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self.constants: dict[str, NDArray[Any]] = {
            tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer
        }
        self.constants["doubling"] = np.array([1, 1, 2, 2], np.float32)
        (source,) = (value for value in model.graph.input if value.name not in self.constants)
        self.input = source.name
        self.input_channels = source.type.tensor_type.shape.dim[1].dim_value
        self._protos: list[onnx.NodeProto] = []
        nodes, aliases = [], dict[str, str]()
        for proto in model.graph.node:
            inputs = proto.input[:] = [aliases.get(name, name) for name in proto.input]
            attributes = {item.name: helper.get_attribute_value(item) for item in proto.attribute}
            if proto.op_type == "Identity":
                aliases[proto.output[0]] = inputs[0]
            elif proto.op_type == "Constant" and "value" in attributes:
                self.constants[proto.output[0]] = numpy_helper.to_array(attributes["value"])
            elif proto.op_type == "Reshape" and all(name in self.constants for name in inputs):
                values, shape = (self.constants[name] for name in inputs)
                self.constants[proto.output[0]] = values.reshape(shape)
            else:
                self._protos.append(proto)
                nodes.append(self._without_shapes(proto, attributes))
        (result,) = model.graph.output
        self.output = aliases.get(result.name, result.name)
        nodes = _leading_to([self.output], nodes, lambda node: (node.inputs, node.outputs))
        self.nodes = joined(nodes, self.constants)
        self.readers = Counter([self.output, *(name for node in self.nodes for name in node.inputs)])

    def _without_shapes(self, proto: onnx.NodeProto, attributes: dict[str, Any]) -> Node:
        """Native layers work out their own sizes. If they err, the plan fails its check.

        A bilinear Resize to a computed size, as torch exports a U-net's, is a doubling for inputs that the
        network's stride divides.
        """
        inputs = list(proto.input)
        is_computed = bool(inputs) and inputs[-1] not in self.constants
        if proto.op_type == "Resize" and attributes.get("mode") == b"linear" and is_computed:
            inputs = proto.input[:] = [inputs[0], "", "doubling"]
        if proto.op_type == "Reshape" and is_computed:
            del inputs[1:]
        return Node(proto.op_type, inputs, list(proto.output), attributes)

    def extract(self, source: str, results: list[str]) -> onnx.ModelProto:
        """The part of the file that leads from `source`, which it takes channels last, to `results`."""
        start = helper.make_node("Transpose", ["channels_last"], [source], perm=[0, 3, 1, 2])
        others = [proto for proto in self._protos if source not in proto.output]
        protos = _leading_to(results, [start, *others], lambda proto: (proto.input, proto.output))
        read = {name for proto in protos for name in proto.input}
        if source != self.input and self.input in read:
            raise ValueError("it reads sizes from before the cut")
        graph = helper.make_graph(
            protos,
            "remainder",
            [helper.make_tensor_value_info("channels_last", onnx.TensorProto.FLOAT, [1, None, None, None])],
            [helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None) for result in results],
            [numpy_helper.from_array(value, name) for name, value in self.constants.items() if name in read],
        )
        return helper.make_model(
            graph, opset_imports=self._model.opset_import, ir_version=self._model.ir_version
        )


def _leading_to[Step](
    results: list[str], steps: Sequence[Step], ends: Callable[[Step], tuple[Iterable[str], Iterable[str]]]
) -> list[Step]:
    """The steps that the results need. `ends` gives the inputs and the outputs of one."""
    needed, kept = set(results), []
    for step in reversed(steps):
        inputs, outputs = ends(step)
        if needed.intersection(outputs):
            needed.update(filter(None, inputs))
            kept.append(step)
    return kept[::-1]
