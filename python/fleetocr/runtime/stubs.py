"""Tiny models, for what ONNX Runtime does only by way of a session. Each imports onnx, which is slow."""

from typing import TYPE_CHECKING, Any

import onnxruntime as ort
from numpy.typing import NDArray

if TYPE_CHECKING:
    from onnx import GraphProto

_LOG_FATAL_ONLY = 4


def quiet_options() -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_FATAL_ONLY
    return options


def string_value(strings: NDArray[Any]) -> ort.OrtValue:
    """ORT's Python API makes a string OrtValue only as a model's output."""
    from onnx import TensorProto, helper

    encoded = [text.encode() for text in strings.flat]
    constant = TensorProto(name="y", data_type=TensorProto.STRING, dims=strings.shape, string_data=encoded)
    output = helper.make_tensor_value_info("y", TensorProto.STRING, strings.shape)
    model = _serialized(helper.make_graph([], "strings", [], [output], [constant]))
    return ort.InferenceSession(model, quiet_options(), ["CPUExecutionProvider"]).run_with_ort_values(
        ["y"], {}
    )[0]


def one_convolution() -> bytes:
    """A model that any working provider accepts."""
    from onnx import TensorProto, helper

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1, 8, 8]) for name in "xy")
    weights = helper.make_tensor("w", TensorProto.FLOAT, [1, 1, 3, 3], [1] * 9)
    node = helper.make_node("Conv", ["x", "w"], ["y"], pads=[1] * 4)
    return _serialized(helper.make_graph([node], "trial", [x], [y], [weights]))


def _serialized(graph: "GraphProto") -> bytes:
    from onnx import helper

    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())
