"""CRAFT and the second-generation recogniser as ONNX graphs, built around a checkpoint's tensors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Tensors = Mapping[str, NDArray[Any]]


class _Graph:
    """Each method appends nodes and gives the name of their output."""

    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        names = []
        for index, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{output}_{index}")
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, names[-1]))
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def parameters(self, layer: str, *names: str) -> list[NDArray[Any]]:
        return [self.tensors[f"{layer}.{name}"] for name in names if f"{layer}.{name}" in self.tensors]

    def conv(self, x: str, sequence: str, index: int, *, relu: bool = True, dilation: int = 1) -> str:
        """A convolution, with the batch norm that follows it in its nn.Sequential, if one does."""
        parameters = self.parameters(f"{sequence}.{index}", "weight", "bias")
        size = parameters[0].shape[-1]
        pads = [(size - 1) // 2 * dilation] * 4
        x = self.node("Conv", x, *parameters, kernel_shape=[size] * 2, pads=pads, dilations=[dilation] * 2)
        norm = self.parameters(f"{sequence}.{index + 1}", "weight", "bias", "running_mean", "running_var")
        if len(norm) == 4:
            x = self.node("BatchNormalization", x, *norm)
        return self.node("Relu", x) if relu else x

    def convs(self, x: str, sequence: str, *indices: int) -> str:
        for index in indices:
            x = self.conv(x, sequence, index)
        return x

    def pool(self, x: str, height: int = 2, width: int = 2) -> str:
        return self.node("MaxPool", x, kernel_shape=[height, width], strides=[height, width])

    def linear(self, x: str, layer: str) -> str:
        weight, bias = self.parameters(layer, "weight", "bias")
        return self.node("Add", self.node("MatMul", x, weight.T), bias)

    def lstm(self, x: str, layer: str) -> str:
        def both_ways(name: str) -> NDArray[Any]:
            ways = np.stack(self.parameters(layer, f"{name}_l0", f"{name}_l0_reverse"))
            input_gate, forget, cell, output = np.split(ways, 4, axis=1)
            return np.concatenate([input_gate, output, forget, cell], axis=1)

        weights = both_ways("weight_ih"), both_ways("weight_hh")
        bias = np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1)
        x = self.node("LSTM", x, *weights, bias, direction="bidirectional", hidden_size=weights[1].shape[2])
        return self.node(
            "Reshape", self.node("Transpose", x, perm=[0, 2, 1, 3]), np.array([0, 0, -1], np.int64)
        )

    def model(self, takes: Sequence[int | str], output: str, gives: Sequence[int | str]) -> onnx.ModelProto:
        self.nodes[-1].output[0] = output
        image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, takes)
        result = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, gives)
        graph = helper.make_graph(self.nodes, "easyocr", [image], [result], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def craft(tensors: Tensors) -> onnx.ModelProto:
    """VGG-16 with a U-shaped decoder. The input's sides must be multiples of 16."""
    graph = _Graph(tensors)
    one, two, three, four, five = (f"basenet.slice{number}" for number in range(1, 6))
    half = graph.convs(graph.pool(graph.convs("image", one, 0, 3)), one, 7, 10)
    quarter = graph.convs(graph.pool(half), two, 14, 17)
    eighth = graph.convs(graph.pool(graph.conv(quarter, three, 20)), three, 24, 27)
    x = graph.conv(graph.pool(graph.conv(eighth, four, 30)), four, 34)
    # The other skips are rectified in place by the slice after them, but the fifth slice has no ReLU.
    sixteenth = graph.conv(x, four, 37, relu=False)
    x = graph.node("MaxPool", sixteenth, kernel_shape=[3, 3], pads=[1] * 4)
    x = graph.conv(graph.conv(x, five, 1, relu=False, dilation=6), five, 2, relu=False)
    for number, skip in enumerate([sixteenth, eighth, quarter, half], 1):
        if number > 1:
            x = graph.node("Resize", x, "", np.array([1, 1, 2, 2], np.float32), mode="linear")
        x = graph.convs(graph.node("Concat", x, skip, axis=1), f"upconv{number}.conv", 0, 3)
    x = graph.conv(graph.convs(x, "conv_cls", 0, 2, 4, 6), "conv_cls", 8, relu=False)
    graph.node("Transpose", x, perm=[0, 2, 3, 1])
    return graph.model([1, 3, "height", "width"], "heatmaps", [1, "rows", "columns", 2])


def recognizer(tensors: Tensors) -> onnx.ModelProto:
    """A small VGG, two bidirectional LSTMs and a projection."""
    graph = _Graph(tensors)
    x = "image"
    for indices, pool_width in [((0,), 2), ((3,), 2), ((6, 8), 1), ((11, 14), 1)]:
        x = graph.pool(graph.convs(x, "FeatureExtraction.ConvNet", *indices), 2, pool_width)
    x = graph.node("ReduceMean", graph.conv(x, "FeatureExtraction.ConvNet", 18), axes=[2], keepdims=0)
    x = graph.node("Transpose", x, perm=[2, 0, 1])
    for layer in ("SequenceModeling.0", "SequenceModeling.1"):
        x = graph.linear(graph.lstm(x, f"{layer}.rnn"), f"{layer}.linear")
    graph.linear(graph.node("Transpose", x, perm=[1, 0, 2]), "Prediction")
    return graph.model(
        ["batch", 1, 64, "width"], "logits", ["batch", "time", len(tensors["Prediction.bias"])]
    )
