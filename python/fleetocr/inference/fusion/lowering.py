"""Turns ONNX nodes into native layers, in float32. It knows the patterns of the registry's models only."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.inference.fusion.graph import Graph
from fleetocr.inference.fusion.idioms import Node
from fleetocr.inference.fusion.layer_list import LayerList, NoPattern, need
from fleetocr.inference.fusion.plan import (
    INPUT,
    Attention,
    Convolution,
    Depthwise,
    EnlargeTwice,
    GlobalAverage,
    Layer,
    Matrix,
    Normalize,
    Pool,
    Term,
    Window,
)


def window_of(node: Node, size: list[int]) -> Window:
    attributes = node.attributes
    need(len(size) == 2 and not attributes.get("ceil_mode") and not attributes.get("count_include_pad"))
    window = Window(size, attributes.get("strides", [1, 1]), attributes.get("dilations", [1, 1]))
    if attributes.get("auto_pad", b"NOTSET") == b"NOTSET":
        return replace(window, pads=attributes.get("pads", window.pads))
    need(attributes["auto_pad"] == b"SAME_UPPER" and window == Window(size))
    return replace(window, pads=[(side - 1) // 2 for side in size] + [side // 2 for side in size])


class Lowering(LayerList):
    """Takes nodes one by one, with a rule for each op."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._graph = graph
        # Whether the graph has moved axes, so that its values may no longer be NCHW.
        self.has_rearranged = False

    def take(self, node: Node) -> None:
        rule: Callable[[Node], list[Term]] | None = getattr(self, f"_lower_{node.op}", None)
        if rule is None or len(node.outputs) > 1:
            raise NoPattern
        need(any(name in self._terms for name in node.inputs))
        result = node.outputs[0]
        self._terms[result] = rule(node)
        if result in self._shared:
            self.map_of(result)

    def _constant(self, name: str) -> NDArray[Any]:
        need(name in self._graph.constants)
        return self._graph.constants[name]

    def _bias(self, node: Node, outputs: int) -> NDArray[np.float32]:
        return self._constant(node.inputs[2]) if len(node.inputs) > 2 else np.zeros(outputs, np.float32)

    def _lower_Conv(self, node: Node) -> list[Term]:
        weights = self._constant(node.inputs[1])
        outputs, inputs, *size = weights.shape
        window = window_of(node, size)
        matrix = Matrix(weights.transpose(0, 2, 3, 1).reshape(outputs, -1), self._bias(node, outputs))
        need(node.inputs[0] not in self._packed_zoom)
        if node.attributes.get("group", 1) == 1:
            in_parts = size != [1, 1] and self._convolve_in_parts(node.inputs[0], window, matrix)
            return in_parts or self._convolve(node.inputs[0], window, matrix)
        need(node.attributes["group"] == outputs and inputs == 1)
        return self._add(Depthwise(self.map_of(node.inputs[0]), window, matrix), outputs)

    def _lower_ConvTranspose(self, node: Node) -> list[Term]:
        weights = self._constant(node.inputs[1])
        inputs, outputs, *size = weights.shape
        step = size[0]
        need(
            window_of(node, size) == Window([step, step], [step, step])
            and node.attributes.get("group", 1) == 1
        )
        zoom = self._packed_zoom.get(node.inputs[0], 1)
        need(zoom == 1 or self._open_layer(node.inputs[0]))
        same = np.eye(zoom, dtype=np.float32)
        values = np.einsum("ioyx,ac,bd->aybxocdi", weights, same, same).reshape(-1, zoom * zoom * inputs)
        self._packed_zoom[node.outputs[0]] = zoom * step
        matrix = Matrix(values, np.resize(self._bias(node, outputs), len(values)))
        return self._convolve(node.inputs[0], Window(), matrix)

    def _renamed(self, node: Node) -> list[Term]:
        if node.inputs[0] in self._shared:
            self._shared.add(node.outputs[0])
        return self._terms_of(node.inputs[0])

    def _rearrange(self, node: Node) -> list[Term]:
        """A map of one row is a sequence already. If more than that was meant, the plan fails its check."""
        self.has_rearranged = True
        return self._renamed(node)

    _lower_Reshape = _lower_Squeeze = _lower_Transpose = _lower_Unsqueeze = _rearrange

    def _lower_MatMul(self, node: Node) -> list[Term]:
        values = self._constant(node.inputs[1]).T
        need(self.has_rearranged and values.ndim == 2)
        return self._convolve(node.inputs[0], Window(), Matrix(values, np.zeros(len(values), np.float32)))

    def _lower_Normalize(self, node: Node) -> list[Term]:
        source = self.map_of(node.inputs[0])
        channels = self._channels[source]
        gains = Matrix(np.ones((channels, 1), np.float32), np.zeros(channels, np.float32))
        return self._add(Normalize(source, gains, node.attributes["epsilon"]), channels)

    def _lower_Attention(self, node: Node) -> list[Term]:
        channels = len(self._open_matrix(node.inputs[0]).bias) // 3
        (term,) = self._fold(node, np.repeat([node.attributes["scale"], 1, 1], channels), 0)
        return self._add(Attention(term.source, node.attributes["heads"]), channels)

    def _lower_BatchNormalization(self, node: Node) -> list[Term]:
        gain, bias, mean, variance = map(self._constant, node.inputs[1:])
        scale = gain / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
        return self._fold(node, scale, bias - mean * scale)

    def _lower_Relu(self, node: Node) -> list[Term]:
        return self._fold(node, 1, 0, activation="clamp", low=0.0)

    def _lower_Gelu(self, node: Node) -> list[Term]:
        return self._fold(node, 1, 0, activation="gelu")

    def _lower_Swish(self, node: Node) -> list[Term]:
        return self._fold(node, 1, 0, activation="swish")

    def _lower_HardSwish(self, node: Node) -> list[Term]:
        return self._fold(node, 1, 0, activation="hard_swish")

    def _lower_Sigmoid(self, node: Node) -> list[Term]:
        return self._fold(node, 1, 0, activation="sigmoid")

    def _lower_HardSigmoid(self, node: Node) -> list[Term]:
        slope, shift = node.attributes.get("alpha", 0.2), node.attributes.get("beta", 0.5)
        return self._fold(node, slope, shift, activation="clamp", low=0.0, high=1.0)

    def _for_each_channel(self, node: Node) -> NDArray[Any] | None:
        """A node's constant operand, if it has one."""
        for name in node.inputs:
            if (values := self._graph.constants.get(name)) is not None:
                in_sequence = self.has_rearranged and values.ndim == 1
                need(values.size == 1 or values.shape[-3:] == (values.size, 1, 1) or in_sequence)
                return values
        return None

    def _lower_Mul(self, node: Node) -> list[Term]:
        if (scale := self._for_each_channel(node)) is not None:
            return self._fold(node, scale, 0)
        source, gate = map(self.map_of, node.inputs)
        need(gate in self.one_pixel and source not in self.one_pixel)
        return [Term(source, gate)]

    def _lower_Add(self, node: Node) -> list[Term]:
        if (bias := self._for_each_channel(node)) is not None:
            is_zero = node.inputs[0] not in self._packed_zoom and not bias.any()
            return self._renamed(node) if is_zero else self._fold(node, 1, bias)
        left, right = map(self._terms_of, node.inputs)
        need(self._width(left) == self._width(right))
        layer = self._open_layer(node.inputs[1])
        if left == [Term(left[0].source)]:
            if isinstance(layer, Convolution) and left[0].source < right[0].source:
                layer.residual = left[0].source
                return right
            if right[0].gate is not None and right == [Term(left[0].source, right[0].gate)]:
                self._raise_by_one(self.layers[right[0].gate])
                return right
        return left + right

    @staticmethod
    def _raise_by_one(gate: Layer) -> None:
        """x + x * gate is x * (gate + 1)."""
        if not isinstance(gate, Convolution) or gate.chain[-1].activation != "clamp":
            raise NoPattern
        last = gate.chain[-1]
        gate.chain[-1] = replace(last, bias=last.bias + 1, low=last.low + 1, high=last.high + 1)

    def _lower_Concat(self, node: Node) -> list[Term]:
        need(node.attributes["axis"] == 1)
        terms: list[Term] = []
        for name in node.inputs:
            start = self._width(terms) if terms else 0
            terms += [
                replace(term, first_channel=start + term.first_channel) for term in self._terms_of(name)
            ]
        return terms

    def _lower_Resize(self, node: Node) -> list[Term]:
        scales = self._constant(node.inputs[2]).tolist()
        need(len(scales) == 4 and scales[3] >= 1 and scales == [1, 1, int(scales[3]), int(scales[3])])
        zoom = int(scales[3])
        mode = [
            node.attributes.get(key) for key in ("mode", "coordinate_transformation_mode", "nearest_mode")
        ]
        if mode == [b"nearest", b"asymmetric", b"floor"]:
            return [replace(term, zoom=term.zoom * zoom) for term in self._terms_of(node.inputs[0])]
        need(zoom == 2 and mode[0] == b"linear" and mode[1] in (None, b"half_pixel", b"pytorch_half_pixel"))
        source = self.map_of(node.inputs[0])
        return self._add(EnlargeTwice(source), self._channels[source])

    def _pool(self, source: int, node: Node) -> list[Term]:
        window = window_of(node, node.attributes["kernel_shape"])
        return self._add(Pool(source, window, node.op == "AveragePool"), self._channels[source])

    def _lower_MaxPool(self, node: Node) -> list[Term]:
        return self._pool(self.map_of(node.inputs[0]), node)

    def _lower_AveragePool(self, node: Node) -> list[Term]:
        name = node.inputs[0]
        source = self.map_of(name)
        match self.layers[source] if source != INPUT and name not in self._shared else None:
            # A linear layer commutes with the average, and has fewer pixels to make after it.
            case Convolution(chain=[*_, hidden, Matrix(activation="none") as last]) as layer if (
                source,
                len(layer.chain) - 1,
            ) in self.reads:
                layer.chain.pop()
                self._channels[source] = len(hidden.bias)
                residual = None if layer.residual is None else self._pool(layer.residual, node)[0].source
                layer.residual = None
                (pooled,) = self._pool(source, node)
                (made,) = self._add(Convolution(pooled.source, Window(), [last], residual), len(last.bias))
                self.reads[made.source, 0] = self.reads.pop((source, len(layer.chain)))
                return [made]
        return self._pool(source, node)

    def _lower_ReduceMean(self, node: Node) -> list[Term]:
        need(node.attributes.get("axes") == [2, 3] and node.attributes.get("keepdims", 1))
        return self._lower_GlobalAveragePool(node)

    def _lower_GlobalAveragePool(self, node: Node) -> list[Term]:
        source = self.map_of(node.inputs[0])
        match self.layers[source] if source != INPUT else None:
            # A linear layer commutes with the average. Then only its narrower input need be held whole.
            case Convolution(before, window, [Matrix(activation="none") as matrix], None) if (
                window == Window() and self._channels[before] <= self._channels[source]
            ):
                (average,) = self._add(GlobalAverage(before), self._channels[before])
                return self._add(Convolution(average.source, window, [deepcopy(matrix)]), len(matrix.bias))
        return self._add(GlobalAverage(source), self._channels[source])
