"""Runs of ONNX nodes that spell one layer, as Paddle's exporter writes them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Constants = Mapping[str, NDArray[Any]]


@dataclass
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


class Idiom(NamedTuple):
    # For each node its op and the values that it reads, constants aside: x is the idiom's input, and a number
    # the output of that node.
    wiring: list[list[str]]
    # Of the one node that stands for a run. None if its constants or attributes mean something else.
    attributes_of: Callable[[list[Node], Constants], dict[str, Any] | None]


def joined(nodes: list[Node], constants: Constants) -> list[Node]:
    """With one node for each idiom. It takes the run's first input, and gives its last output."""
    result: list[Node] = []
    for node in nodes:
        result.append(node)
        for op, (wiring, attributes_of) in IDIOMS.items():
            run = result[-len(wiring) :]
            if node.op != wiring[-1][0] or _wiring_of(run, constants) != wiring:
                continue
            if (attributes := attributes_of(run, constants)) is not None:
                result[-len(wiring) :] = [Node(op, run[0].inputs[:1], node.outputs, attributes)]
    return result


def _wiring_of(run: list[Node], constants: Constants) -> list[list[str]]:
    names = dict.fromkeys(run[0].inputs[:1], "x") | {node.outputs[0]: str(at) for at, node in enumerate(run)}
    wiring = []
    for node in run:
        read = [names.get(name, "?") for name in node.inputs if name not in constants]
        wiring.append([node.op, *(sorted(read) if node.op == "Mul" else read)])
    return wiring


def _operands(node: Node, constants: Constants) -> list[list[float]]:
    """The constants that follow a node's first input."""
    return [constants[name].ravel().tolist() for name in node.inputs[1:] if name in constants]


def _number(node: Node, constants: Constants) -> float:
    """The one number that a node applies to its input, or else NaN."""
    match _operands(node, constants):
        case [[number]]:
            return number
    return math.nan


def _gelu(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    numbers = [_number(node, constants) for node in run[::2]]
    return {} if np.allclose(numbers, [math.sqrt(2), 1, 0.5]) else None


def _hard_swish(run: list[Node], _: Constants) -> dict[str, Any] | None:
    line = [run[0].attributes.get("alpha", 0.2), run[0].attributes.get("beta", 0.5)]
    return {} if np.allclose(line, [1 / 6, 0.5]) else None


def _normalize(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    mean, _, square, variance, add, _, _ = run
    is_over_channels = all(
        {"keepdims": 1} | node.attributes == {"keepdims": 1, "axes": [-1]} for node in (mean, variance)
    )
    epsilon = _number(add, constants)
    return (
        {"epsilon": epsilon}
        if is_over_channels and _number(square, constants) == 2 and epsilon >= 0
        else None
    )


def _attention(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    def each(op: str) -> list[Node]:
        return [node for node in run if node.op == op]

    orders = [node.attributes.get("perm") for node in each("Transpose")]
    # Starts, ends, axes and steps: queries, keys and values in turn.
    slices = [_operands(node, constants) for node in each("Slice")]
    scale = _number(each("Mul")[0], constants)
    fits = (
        orders == [[2, 0, 3, 1, 4], [0, 1, 3, 2], [0, 2, 1, 3]]
        and slices == [[[part], [part + 1], [0], [1]] for part in range(3)]
        and each("Softmax")[0].attributes.get("axis") in (-1, 3)
        and math.isfinite(scale)
    )
    match _operands(run[0], constants):
        case [[_, _, 3, heads, _]] if fits:
            return {"heads": heads, "scale": scale}
    return None


def _wired(spelling: str) -> list[list[str]]:
    return [node.split() for node in spelling.split(",")]


IDIOMS = {
    "Gelu": Idiom(_wired("Div x, Erf 0, Add 1, Mul 2 x, Mul 3"), _gelu),
    "Swish": Idiom(_wired("Sigmoid x, Mul 0 x"), lambda *_: {}),
    "HardSwish": Idiom(_wired("HardSigmoid x, Mul 0 x"), _hard_swish),
    "Normalize": Idiom(
        _wired("ReduceMean x, Sub x 0, Pow 1, ReduceMean 2, Add 3, Sqrt 4, Div 1 5"), _normalize
    ),
    "Attention": Idiom(
        _wired(
            "Reshape x, Transpose 0, Slice 1, Squeeze 2, Mul 3, Reshape 4, Slice 1, Squeeze 6, Slice 1, "
            "Squeeze 8, Transpose 7, MatMul 5 10, Softmax 11, MatMul 12 9, Transpose 13, Reshape 14"
        ),
        _attention,
    ),
}
