"""A run of nodes becomes one only if it is wired and set as the idiom is."""

from copy import deepcopy

import numpy as np
import onnx
import pytest

from fleetocr.inference.fusion import graph
from fleetocr.inference.fusion.idioms import IDIOMS, joined
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import locate


@pytest.fixture(scope="module")
def recognizer(model_dir):
    """The small one, with its idioms spelled out."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph, "joined", lambda nodes, _: nodes)
        return graph.Graph(onnx.load(locate(choose("ppocr-small").recognizer, model_dir).onnx))


def first_run(recognizer, idiom):
    ops, spelling = [node.op for node in recognizer.nodes], [op for op, *_ in IDIOMS[idiom].wiring]
    start = next(at for at in range(len(ops)) if ops[at : at + len(spelling)] == spelling)
    run = deepcopy(recognizer.nodes[start : start + len(spelling)])
    assert [node.op for node in joined(run, recognizer.constants)] == [idiom]
    return run


@pytest.mark.parametrize("idiom", ["Gelu", "Swish", "Normalize", "Attention"])
def test_every_wire_counts(recognizer, idiom):
    run = first_run(recognizer, idiom)
    values = [run[0].inputs[0], *(node.outputs[0] for node in run)]
    for at, node in enumerate(run[1:], 1):
        for place, name in enumerate(node.inputs):
            for other in set(values[: at + 1]) - {name}:
                node.inputs[place] = other
                assert joined(run, recognizer.constants) == run
            node.inputs[place] = name


@pytest.mark.parametrize(
    ("idiom", "at", "attributes"),
    [
        ("Normalize", 0, {"axes": [1]}),
        ("Normalize", 3, {"keepdims": 0}),
        ("Attention", 1, {"perm": [2, 0, 1, 3, 4]}),
        ("Attention", 12, {"axis": 2}),
    ],
)
def test_other_axes_make_another_layer(recognizer, idiom, at, attributes):
    run = first_run(recognizer, idiom)
    run[at].attributes |= attributes
    assert joined(run, recognizer.constants) == run


@pytest.mark.parametrize(
    ("idiom", "at", "operand"),
    [("Gelu", 0, [2.0]), ("Normalize", 2, [3.0]), ("Attention", 4, [1.0] * 15), ("Attention", 6, [2])],
)
def test_other_constants_make_another_layer(recognizer, idiom, at, operand):
    run = first_run(recognizer, idiom)
    run[at].inputs[1] = "other"
    assert joined(run, recognizer.constants | {"other": np.array(operand)}) == run
