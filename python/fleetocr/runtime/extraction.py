"""From OrtValues to numpy, with no copy of numbers."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from onnxruntime import OrtValue

from fleetocr import _native
from fleetocr.errors import DeviceMemoryError, ElementTypeError, NotATensorError, TensorError
from fleetocr.runtime.elements import BY_CODE, STRING, ElementType

_BYTE = np.dtype(np.uint8)


def extract_array(value: OrtValue, dtype: DTypeLike | None = None, *, writable: bool = False) -> NDArray[Any]:
    """A view of the tensor's own buffer, which it keeps alive. `dtype` is a check, never a cast."""
    element = _element_on_cpu(value)
    if element is STRING:
        raise ElementTypeError("the tensor holds strings; use extract_strings")
    if dtype is not None and np.dtype(dtype) != element.dtype:
        raise ElementTypeError(f"expected a tensor of {np.dtype(dtype)}; got one of {element.dtype}")
    if element.per_byte > 1:
        raise ElementTypeError(f"numpy cannot view packed {element.dtype} elements; Session.run unpacks them")
    return _native.view_memory(value.data_ptr(), value.shape(), element.dtype, value, writable)


def extract_scalar(value: OrtValue, dtype: DTypeLike | None = None) -> Any:
    """The Python number or bool in a tensor of rank 0."""
    array = extract_array(value, dtype)
    if array.ndim:
        raise TensorError(f"expected a tensor of rank 0; got shape {array.shape}")
    return array.item()


def extract_strings(value: OrtValue) -> NDArray[np.object_]:
    """A copy of a string tensor, as an object array of `str` in the same shape."""
    element = _element_on_cpu(value)
    if element is not STRING:
        raise ElementTypeError(f"expected a tensor of strings; got one of {element.dtype}")
    return np.asarray(value.numpy(), object)


def to_numpy(value: OrtValue) -> NDArray[Any]:
    """A tensor of any element type, as ORT's plain call would give it if it could."""
    element = _element_on_cpu(value)
    if element is STRING:
        return extract_strings(value)
    if element.per_byte > 1:
        return element.unpack(raw_bytes(value), math.prod(value.shape())).reshape(value.shape())
    return extract_array(value, writable=True)


def raw_bytes(value: OrtValue) -> NDArray[np.uint8]:
    return _native.view_memory(value.data_ptr(), [value.tensor_size_in_bytes()], _BYTE, value, True)


def _element_on_cpu(value: OrtValue) -> ElementType:
    if not isinstance(value, OrtValue):
        raise NotATensorError(f"expected an OrtValue; got {type(value).__name__}")
    if not value.has_value():
        raise NotATensorError("expected a tensor; got an optional with no value")
    if not value.is_tensor():
        raise NotATensorError(f"expected a tensor; got {value.data_type()}")
    if (device := value.device_name()) != "cpu":
        raise DeviceMemoryError(
            f"the tensor is in the memory of the device {device!r}, which the CPU cannot reach"
        )
    if (element := BY_CODE.get(value.element_type())) is None:
        raise ElementTypeError(f"numpy has no type for {value.data_type()}")
    return element
