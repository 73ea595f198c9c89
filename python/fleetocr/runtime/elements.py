"""ONNX's element types, as numpy knows them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ElementType:
    onnx_name: str
    code: int
    numpy_name: str
    # Whether numpy has it built in. The others come from ml_dtypes, and ORT's plain call refuses them.
    builtin: bool = True
    # ONNX packs these, lowest bits first, where numpy gives each a byte.
    per_byte: int = 1

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.builtin:
            return np.dtype(self.numpy_name)
        import ml_dtypes

        scalar: type[np.generic] = getattr(ml_dtypes, self.numpy_name)
        return np.dtype(scalar)

    def pack(self, array: NDArray[Any]) -> NDArray[np.uint8]:
        bits = np.unpackbits(
            array.reshape(-1, 1).view(np.uint8), axis=1, count=8 // self.per_byte, bitorder="little"
        )
        return np.packbits(bits, bitorder="little")

    def unpack(self, packed: NDArray[np.uint8], count: int) -> NDArray[Any]:
        bits = np.unpackbits(packed, bitorder="little").reshape(-1, 8 // self.per_byte)[:count]
        return np.packbits(bits, axis=1, bitorder="little").view(self.dtype)


STRING = ElementType("string", 8, "object")

_ALL = (
    ElementType("float", 1, "float32"),
    ElementType("uint8", 2, "uint8"),
    ElementType("int8", 3, "int8"),
    ElementType("uint16", 4, "uint16"),
    ElementType("int16", 5, "int16"),
    ElementType("int32", 6, "int32"),
    ElementType("int64", 7, "int64"),
    STRING,
    ElementType("bool", 9, "bool"),
    ElementType("float16", 10, "float16"),
    ElementType("double", 11, "float64"),
    ElementType("uint32", 12, "uint32"),
    ElementType("uint64", 13, "uint64"),
    ElementType("bfloat16", 16, "bfloat16", builtin=False),
    ElementType("float8e4m3fn", 17, "float8_e4m3fn", builtin=False),
    ElementType("float8e4m3fnuz", 18, "float8_e4m3fnuz", builtin=False),
    ElementType("float8e5m2", 19, "float8_e5m2", builtin=False),
    ElementType("float8e5m2fnuz", 20, "float8_e5m2fnuz", builtin=False),
    ElementType("uint4", 21, "uint4", builtin=False, per_byte=2),
    ElementType("int4", 22, "int4", builtin=False, per_byte=2),
    ElementType("float4e2m1", 23, "float4_e2m1fn", builtin=False, per_byte=2),
    ElementType("float8e8m0", 24, "float8_e8m0fnu", builtin=False),
    ElementType("uint2", 25, "uint2", builtin=False, per_byte=4),
    ElementType("int2", 26, "int2", builtin=False, per_byte=4),
)
BY_CODE = {element.code: element for element in _ALL}
BY_TENSOR_TYPE = {f"tensor({element.onnx_name})": element for element in _ALL}
