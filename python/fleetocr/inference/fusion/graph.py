"""Reads an ONNX graph into one spelling: no Identity or constant nodes, and GELU as one node."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper


@dataclass
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]
    # The nodes of the file that this one stands for.
    protos: list[onnx.NodeProto]


class Graph:
    """A model with one input and one output. `nodes` are in the order they run."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self.constants: dict[str, NDArray[Any]] = {
            tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer
        }
        (source,) = (value for value in model.graph.input if value.name not in self.constants)
        self.input = source.name
        self.input_channels = source.type.tensor_type.shape.dim[1].dim_value
        self.nodes: list[Node] = []
        aliases: dict[str, str] = {}
        for proto in model.graph.node:
            inputs = [aliases.get(name, name) for name in proto.input]
            proto.input[:] = inputs
            attributes = {item.name: helper.get_attribute_value(item) for item in proto.attribute}
            if proto.op_type == "Identity":
                aliases[proto.output[0]] = inputs[0]
            elif proto.op_type == "Constant" and "value" in attributes:
                self.constants[proto.output[0]] = numpy_helper.to_array(attributes["value"])
            elif proto.op_type == "Reshape" and all(name in self.constants for name in inputs):
                values, shape = (self.constants[name] for name in inputs)
                self.constants[proto.output[0]] = values.reshape(shape)
            else:
                self.nodes.append(Node(proto.op_type, inputs, list(proto.output), attributes, [proto]))
                self._join_gelu()
        (result,) = model.graph.output
        self.output = aliases.get(result.name, result.name)
        self._fix_enlargements()
        self.readers = Counter([self.output, *(name for node in self.nodes for name in node.inputs)])

    def _fix_enlargements(self) -> None:
        """Take a bilinear Resize to a computed size, as torch exports a U-net's, for a doubling.

        It is one for inputs that the network's stride divides. If not, the plan fails its check.
        """
        self.constants["doubling"] = np.array([1, 1, 2, 2], np.float32)
        needed, kept = {self.output}, []
        for node in reversed(self.nodes):
            is_bilinear = node.op == "Resize" and node.attributes.get("mode") == b"linear"
            if is_bilinear and len(node.inputs) == 4 and node.inputs[3] not in self.constants:
                node.inputs = node.protos[0].input[:] = [node.inputs[0], "", "doubling"]
            if needed.intersection(node.outputs):
                needed.update(filter(None, node.inputs))
                kept.append(node)
        self.nodes = kept[::-1]

    def _join_gelu(self) -> None:
        """Replace the last nodes if they spell x * (erf(x / sqrt 2) + 1) * 0.5."""
        tail = self.nodes[-5:]
        if [node.op for node in tail] != ["Div", "Erf", "Add", "Mul", "Mul"]:
            return
        divide, erf, add, product, halve = tail
        x = divide.inputs[0]
        if (
            self._applies(divide, x, math.sqrt(2))
            and erf.inputs == divide.outputs
            and self._applies(add, erf.outputs[0], 1)
            and set(product.inputs) == {x, add.outputs[0]}
            and self._applies(halve, product.outputs[0], 0.5)
        ):
            self.nodes[-5:] = [Node("Gelu", [x], halve.outputs, {}, [node.protos[0] for node in tail])]

    def _applies(self, node: Node, operand: str, number: float) -> bool:
        constant = self.constants.get(node.inputs[1])
        return node.inputs[0] == operand and constant is not None and np.allclose(constant, number)

    def extract(self, nodes: list[Node], source: str, results: list[str]) -> onnx.ModelProto:
        """The model that runs `nodes` from `source`, which it takes channels last, to `results`."""
        protos = [helper.make_node("Transpose", ["channels_last"], [source], perm=[0, 3, 1, 2])]
        protos += [proto for node in nodes for proto in node.protos]
        read = {name for proto in protos for name in proto.input}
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
