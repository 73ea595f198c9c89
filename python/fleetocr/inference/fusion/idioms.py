"""Runs of ONNX nodes that spell one layer, as Paddle's exporter writes them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Constants: TypeAlias = Mapping[str, NDArray[Any]]


@dataclass
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


def joined(nodes: list[Node], constants: Constants) -> list[Node]:
    """With one node for each idiom. It takes the run's first input, and gives its last output."""
    result: list[Node] = []
    for node in nodes:
        result.append(node)
        for op, (spelling, attributes_of) in IDIOMS.items():
            run = result[-len(spelling) :]
            if [part.op for part in run] != spelling:
                continue
            source, made = run[0].inputs[0], {name for part in run for name in part.outputs}
            read = {name for part in run for name in part.inputs if name not in constants}
            if read - made == {source} and (attributes := attributes_of(run, constants)) is not None:
                result[-len(spelling) :] = [Node(op, [source], node.outputs, attributes)]
    return result


def _applies(node: Node, number: float, constants: Constants) -> bool:
    return node.inputs[1] in constants and np.allclose(constants[node.inputs[1]], number)


def _gelu(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    divide, erf, add, product, halve = run
    is_chained = all(
        later.inputs[:1] == one.outputs for one, later in [(divide, erf), (erf, add), (product, halve)]
    )
    is_gated = set(product.inputs) == {divide.inputs[0], *add.outputs}
    terms = (divide, math.sqrt(2)), (add, 1), (halve, 0.5)
    fits = is_chained and is_gated and all(_applies(node, number, constants) for node, number in terms)
    return {} if fits else None


def _swish(run: list[Node], _: Constants) -> dict[str, Any] | None:
    gate, product = run
    return {} if set(product.inputs) == {*gate.inputs, *gate.outputs} else None


def _hard_swish(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    line = [run[0].attributes.get("alpha", 0.2), run[0].attributes.get("beta", 0.5)]
    return _swish(run, constants) if np.allclose(line, [1 / 6, 0.5]) else None


def _normalize(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    _, _, square, _, add, _, _ = run
    if not _applies(square, 2, constants) or add.inputs[1] not in constants:
        return None
    return {"epsilon": float(constants[add.inputs[1]].ravel()[0])}


def _attention(run: list[Node], constants: Constants) -> dict[str, Any] | None:
    split, scale = (constants.get(node.inputs[-1]) for node in (run[0], run[4]))
    if split is None or scale is None or split.shape != (5,):
        return None
    return {"heads": int(split[3]), "scale": float(scale.ravel()[0])}


def _ops(spelling: str) -> list[str]:
    return spelling.split()


IDIOMS: dict[str, tuple[list[str], Callable[[list[Node], Constants], dict[str, Any] | None]]] = {
    "Gelu": (_ops("Div Erf Add Mul Mul"), _gelu),
    "Swish": (_ops("Sigmoid Mul"), _swish),
    "HardSwish": (_ops("HardSigmoid Mul"), _hard_swish),
    "Normalize": (_ops("ReduceMean Sub Pow ReduceMean Add Sqrt Div"), _normalize),
    "Attention": (
        _ops(
            "Reshape Transpose Slice Squeeze Mul Reshape Slice Squeeze Slice Squeeze "
            "Transpose MatMul Softmax MatMul Transpose Reshape"
        ),
        _attention,
    ),
}
