"""The input shapes that an ONNX file declares.

ORT wants to know whether they are fixed before it loads the model, and afterwards reports an unknown rank as
it does a scalar. The onnx package would take longer to import than most models take to load.
"""

import mmap
from collections.abc import Iterator

Buffer = bytes | mmap.mmap

# Field numbers in onnx.proto.
_MODEL_GRAPH, _GRAPH_INPUT, _VALUE_NAME, _VALUE_TYPE = 7, 11, 1, 2
_TYPE_TENSOR, _TENSOR_SHAPE, _SHAPE_DIM, _DIM_VALUE = 1, 2, 1, 1


def declared_shapes(model: str | bytes) -> dict[str, tuple[int | None, ...] | None]:
    """Each input's shape, or None if it has none. Empty for what is not ONNX, which ORT then judges."""
    try:
        if isinstance(model, bytes):
            return dict(_inputs(model))
        with open(model, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return dict(_inputs(data))
    except OSError, ValueError, IndexError:
        return {}


def _inputs(data: Buffer) -> Iterator[tuple[str, tuple[int | None, ...] | None]]:
    def size(dim: slice) -> int | None:
        sizes = (_varint(data, value.start)[0] for value in _find(data, dim, _DIM_VALUE))
        return next((size for size in sizes if size < 2**63), None)

    for value in _find(data, slice(0, len(data)), _MODEL_GRAPH, _GRAPH_INPUT):
        name = b"".join(data[span] for span in _find(data, value, _VALUE_NAME)).decode()
        shape = next(_find(data, value, _VALUE_TYPE, _TYPE_TENSOR, _TENSOR_SHAPE), None)
        yield name, shape and tuple(map(size, _find(data, shape, _SHAPE_DIM)))


def _find(data: Buffer, message: slice, number: int, *deeper: int) -> Iterator[slice]:
    """Where the values lie at a path of field numbers within a protobuf message."""
    end = message.start
    while end < message.stop:
        key, start = _varint(data, end)
        match key & 7:
            case 0:
                end = _varint(data, start)[1]
            case 2:
                length, start = _varint(data, start)
                end = start + length
            case 1 | 5 as kind:
                end = start + (8 if kind == 1 else 4)
            case _:
                raise ValueError("not protobuf")
        if key >> 3 == number:
            yield from _find(data, slice(start, end), *deeper) if deeper else [slice(start, end)]


def _varint(data: Buffer, at: int) -> tuple[int, int]:
    value = 0
    for count in range(10):
        value |= (data[at + count] & 127) << 7 * count
        if data[at + count] < 128:
            return value, at + count + 1
    raise ValueError("not protobuf")
