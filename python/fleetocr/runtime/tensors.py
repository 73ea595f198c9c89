"""What a model takes and gives, and how a caller's value is checked and handed to ORT."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from fleetocr.errors import ElementTypeError, NotATensorError, TensorError
from fleetocr.kernels import input_buffer
from fleetocr.runtime.elements import BY_CODE, BY_TENSOR_TYPE, STRING, ElementType
from fleetocr.runtime.extraction import raw_bytes
from fleetocr.runtime.stubs import string_value

_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class TensorSpec:
    """One input or output. `shape` has None for a dynamic dimension; a sequence or map has no `dtype`."""

    name: str
    dtype: np.dtype[Any] | None
    shape: tuple[int | None, ...]
    onnx_type: str

    @classmethod
    def of(cls, argument: ort.NodeArg) -> TensorSpec:
        element = element_of(argument.type)
        shape = tuple(size if isinstance(size, int) and size >= 0 else None for size in argument.shape)
        return cls(argument.name, element.dtype if element else None, shape, argument.type)

    @property
    def optional(self) -> bool:
        return self.onnx_type.startswith("optional")

    def __str__(self) -> str:
        if self.dtype is None:
            return self.onnx_type
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape)
        return f"{'optional ' * self.optional}{_type_name(self.dtype)} [{sizes}]"


def element_of(onnx_type: str) -> ElementType | None:
    return BY_TENSOR_TYPE.get(
        onnx_type[len("optional(") : -1] if onnx_type.startswith("optional") else onnx_type
    )


class Input:
    """The checks on one input, prepared so that a fitting array passes in under a microsecond."""

    def __init__(self, spec: TensorSpec, *, is_scalar: bool) -> None:
        self.spec = spec
        self._element = element_of(spec.onnx_type)
        self._dtype = spec.dtype if self._element is not STRING else None
        self._rank = len(spec.shape) if spec.shape or is_scalar else None
        self._fixed = [(axis, size) for axis, size in enumerate(spec.shape) if size is not None]

    def check(self, value: Any) -> Any:
        """Give `value` in a form that ORT reads correctly, or raise an error that names this input."""
        if type(value) is np.ndarray and value.dtype is self._dtype and value.flags.aligned:
            shape = value.shape
        elif self._element is None or (value is None and self.spec.optional):
            return value
        elif isinstance(value, ort.OrtValue):
            if not (value.has_value() and value.is_tensor()):
                raise NotATensorError(self._mismatch("an OrtValue that is not a tensor"))
            if BY_CODE.get(value.element_type()) is not self._element:
                raise ElementTypeError(self._mismatch(value.data_type()))
            shape = tuple(value.shape())
        else:
            value = self._plain_array(value)
            shape = value.shape
        if len(shape) != self._rank and self._rank is not None:
            raise TensorError(self._mismatch(f"shape {shape}, of rank {len(shape)}"))
        for axis, size in self._fixed:
            if shape[axis] != size:
                raise TensorError(self._mismatch(f"shape {shape}, with {shape[axis]} on axis {axis}"))
        return value

    def to_ort_value(self, value: Any) -> ort.OrtValue:
        """Wrap a checked value. A contiguous array of numbers is not copied."""
        if isinstance(value, ort.OrtValue):
            return value
        if (element := self._element) is None:
            raise NotATensorError(self._mismatch(f"{type(value).__name__}, and here it must be an OrtValue"))
        if element is STRING:
            return string_value(value)
        if element.per_byte > 1:
            packed = ort.OrtValue.ortvalue_from_shape_and_type(value.shape, element.code)
            raw_bytes(packed)[:] = element.pack(input_buffer(value))
            return packed
        return ort.OrtValue.ortvalue_from_numpy_with_onnx_type(
            input_buffer(value).reshape(value.shape), element.code
        )

    def _plain_array(self, value: object) -> NDArray[Any]:
        if not isinstance(value, np.ndarray | np.generic):
            raise NotATensorError(self._mismatch(f"{type(value).__name__}, not a numpy array"))
        array = np.asarray(value)
        if self._element is STRING and array.dtype.kind in "OUT":
            # ORT cuts fixed-width strings at a NUL, and turns any object into its str().
            array = array.astype(object, copy=False)
            for item in array.flat:
                if not isinstance(item, str):
                    raise ElementTypeError(self._mismatch(f"an element of type {type(item).__name__}"))
                if _SURROGATE.search(item):
                    raise TensorError(self._mismatch(f"{item[:40]!r}, which UTF-8 cannot encode"))
            return array
        if (array.dtype if array.dtype.isnative else array.dtype.newbyteorder()) != self.spec.dtype:
            raise ElementTypeError(self._mismatch(_type_name(array.dtype)))
        # ORT takes no notice of byte order or alignment.
        return np.require(array, self.spec.dtype, "A")

    def _mismatch(self, got: str) -> str:
        return f"input {self.spec.name!r} expects {self.spec}; got {got}"


def _type_name(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind in "OUT" else dtype.name
