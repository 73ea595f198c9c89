"""Any ONNX model on ONNX Runtime, with checked inputs and outputs that are not copied."""

import os

import onnxruntime

from fleetocr.runtime.devices import Device, available_devices
from fleetocr.runtime.extraction import extract_array, extract_scalar, extract_strings
from fleetocr.runtime.session import Session
from fleetocr.runtime.tensors import TensorSpec

__all__ = [
    "Device",
    "Session",
    "TensorSpec",
    "available_devices",
    "extract_array",
    "extract_scalar",
    "extract_strings",
]

# The variable does not reach Windows' TraceLogging, nor an ONNX Runtime that was loaded before it was set.
if os.environ.get("ORT_DISABLE_TELEMETRY") != "0":
    onnxruntime.disable_telemetry_events()
