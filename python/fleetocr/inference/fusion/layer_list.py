"""The layers of a plan while it is made, and which of them hold each of the graph's values."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.inference.fusion.algebra import CORNERS, SAME_3X3, before_doubling, drop_dead_units
from fleetocr.inference.fusion.calibration import Read
from fleetocr.inference.fusion.graph import Graph
from fleetocr.inference.fusion.idioms import Node
from fleetocr.inference.fusion.plan import (
    INPUT,
    Convolution,
    DepthToSpace,
    Depthwise,
    GlobalAverage,
    Layer,
    Matrix,
    Merge,
    Normalize,
    Term,
    Window,
)


class NoPattern(Exception):
    """No native layer does what this node does."""


def need(condition: object) -> None:
    if not condition:
        raise NoPattern


class LayerList:
    """New work joins the layer before it when nothing else reads that layer."""

    def __init__(self, graph: Graph) -> None:
        self.layers: list[Layer] = []
        # The layers whose maps are one pixel.
        self.one_pixel: set[int] = set()
        # By layer and place in the chain.
        self.reads: dict[tuple[int, int], Read] = {}
        self._channels: dict[int, int] = {INPUT: graph.input_channels}
        # A value stays a list of terms until something needs its map, so sums, gates and enlargements fuse.
        self._terms = {graph.input: [Term(INPUT)]}
        # A transposed convolution's outputs stay in their source pixel, as zoom x zoom groups of channels.
        self._packed_zoom: dict[str, int] = {}
        # For each layer that is an addend, the matrix behind it.
        self._addends: dict[int, Matrix] = {}
        # The values that several nodes read, under any of their names.
        self._shared = {name for name, count in graph.readers.items() if count > 1}

    def map_of(self, name: str) -> int:
        """The layer that holds this value."""
        need(name in self._terms)
        terms: list[Term] = self._terms[name]
        if name in self._packed_zoom:
            zoom, source = self._packed_zoom.pop(name), terms[0].source
            terms = self._add(DepthToSpace(source, zoom), self._channels[source] // zoom**2)
        index = self._merged(terms)
        self._terms[name] = [Term(index)]
        return index

    def _merged(self, terms: list[Term]) -> int:
        if terms != [Term(terms[0].source)]:
            terms = self._add(Merge(terms), self._width(terms))
        return terms[0].source

    def _add(self, layer: Layer, channels: int) -> list[Term]:
        index = len(self.layers)
        self.layers.append(layer)
        self._channels[index] = channels
        if isinstance(layer, GlobalAverage) or (
            isinstance(layer, Convolution) and layer.source in self.one_pixel
        ):
            self.one_pixel.add(index)
        return [Term(index)]

    def _width(self, terms: list[Term]) -> int:
        return max(term.first_channel + self._channels[term.source] for term in terms)

    def _terms_of(self, name: str) -> list[Term]:
        need(name in self._terms and name not in self._packed_zoom)
        return self._terms[name]

    def _open_layer(self, name: str) -> Layer | None:
        """The layer that makes this value, if nothing else reads it and so it may still change."""
        terms = self._terms.get(name, [Term(INPUT)])
        index = terms[0].source
        if name in self._shared or terms != [Term(index)] or index == INPUT:
            return None
        layer = self.layers[index]
        return None if isinstance(layer, Convolution) and layer.residual is not None else layer

    def _open_matrix(self, name: str) -> Matrix:
        match self._open_layer(name):
            case Convolution(chain=[*_, matrix]) | Depthwise(taps=matrix) | Normalize(gains=matrix):
                return matrix
        raise NoPattern

    def _fold(
        self, node: Node, scale: NDArray[Any] | float, shift: NDArray[Any] | float, **activation: Any
    ) -> list[Term]:
        """Fold activation(x * scale + shift) into the matrix that makes x."""
        name = next(name for name in node.inputs if name in self._terms)
        layer, matrix = self._open_layer(name), self._open_matrix(name)
        if matrix.activation == "hard_swish" and not activation and np.size(scale) == np.size(shift) == 1:
            gain, offset = np.ravel(scale).item(), np.ravel(shift).item()
            matrix.gain, matrix.offset = matrix.gain * gain, matrix.offset * gain + offset
            return self._terms[name]
        need(matrix.activation == "none")
        scales, shifts = (np.resize(term, len(matrix.bias)).astype(np.float32) for term in (scale, shift))
        values, bias = matrix.values * scales[:, None], matrix.bias * scales + shifts
        vars(matrix).update(values=values, bias=bias, **activation)
        if isinstance(layer, Convolution) and len(layer.chain) == 1 and layer.addend is not None:
            addend = self._addends[layer.addend]
            addend.values = addend.values * np.resize(scales, len(addend.bias))[:, None]
        if name in self._packed_zoom:
            self._packed_zoom[node.outputs[0]] = self._packed_zoom[name]
        return self._terms[name]

    def _convolve(self, name: str, window: Window, matrix: Matrix) -> list[Term]:
        layer, read = self._open_layer(name), Read(name, window, slice(None))
        if not isinstance(layer, Convolution) or window != Window():
            return [Term(self._start(self.map_of(name), window, matrix, read))]
        index = self._terms[name][0].source
        if name not in self._packed_zoom:
            if layer.addend is None:
                read = read._replace(channels=drop_dead_units(layer.chain[-1], matrix))
            self.reads[index, len(layer.chain)] = read
        layer.chain.append(matrix)
        self._channels[index] = len(matrix.bias)
        return [Term(index)]

    def _start(
        self, source: int, window: Window, matrix: Matrix, read: Read, addend: int | None = None
    ) -> int:
        (term,) = self._add(Convolution(source, window, [matrix], addend=addend), len(matrix.bias))
        self.reads[term.source, 0] = read
        return term.source

    def _convolve_in_parts(self, name: str, window: Window, matrix: Matrix) -> list[Term] | None:
        """A convolution of joined maps is the sum of one for each part, so the whole is never made.

        That pays if the first part can be convolved before it is enlarged, or if both are made already.
        """
        terms = self._terms_of(name)
        enlarged = len([*takewhile(lambda term: term.zoom % 2 == 0, terms)]) if window == SAME_3X3 else 0
        are_made = len(terms) == 2 and all(term.gate is None and term.zoom == 1 for term in terms)
        first, second = terms[: enlarged or 1], terms[enlarged or 1 :]
        split = self._width(first)
        if not (enlarged or are_made) or not second or min(term.first_channel for term in second) != split:
            return None
        outputs = len(matrix.bias)
        before, after = np.split(
            matrix.values.astype(np.float32).reshape(outputs, *window.size, -1), [split], axis=3
        )
        values = before_doubling(before) if enlarged else before.reshape(outputs, -1)
        part = Matrix(values, np.zeros(len(values), np.float32))
        if enlarged:
            halved = self._merged([replace(term, zoom=term.zoom // 2) for term in first])
            corners = self._start(
                halved, CORNERS, part, Read(name, replace(CORNERS, stride=[2, 2]), slice(split))
            )
            addend = self._add(DepthToSpace(corners, 2, trim=1), outputs)[0].source
        else:
            addend = self._start(self._merged(first), window, part, Read(name, window, slice(split)))
        self._addends[addend] = part
        source = self._merged([replace(term, first_channel=term.first_channel - split) for term in second])
        rest = Matrix(after.reshape(outputs, -1), matrix.bias)
        return [Term(self._start(source, window, rest, Read(name, window, slice(split, None)), addend))]
