"""Any ONNX model on ONNX Runtime, with checked inputs and outputs that are not copied."""

import os

# ONNX Runtime uploads telemetry unless this is set when it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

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
