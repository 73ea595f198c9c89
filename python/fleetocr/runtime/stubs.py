"""Tiny models, for what ONNX Runtime does only by way of a session. Each imports onnx, which is slow."""

from typing import Any

import onnxruntime as ort
from numpy.typing import NDArray

_LOG_FATAL_ONLY = 4


def quiet_options() -> ort.SessionOptions:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _LOG_FATAL_ONLY
    return options


def string_value(strings: NDArray[Any]) -> ort.OrtValue:
    """ORT's Python API makes a string OrtValue only as a model's output."""
    model = _parsed('strings () => (string[] y) <string y = {""}> {}')
    constant = model.graph.initializer[0]
    constant.dims[:], constant.string_data[:] = strings.shape, [text.encode() for text in strings.flat]
    session = ort.InferenceSession(model.SerializeToString(), quiet_options(), ["CPUExecutionProvider"])
    return session.run_with_ort_values(["y"], {})[0]


def one_convolution() -> bytes:
    """A model that any working provider accepts."""
    graph = """trial (float[1,1,8,8] x) => (float[1,1,8,8] y) <float[1,1,3,3] w = {1,1,1,1,1,1,1,1,1}>
        { y = Conv <pads = [1,1,1,1]> (x, w) }"""
    return bytes(_parsed(graph).SerializeToString())


def _parsed(graph: str) -> Any:
    from onnx.parser import parse_model

    return parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {graph}')
