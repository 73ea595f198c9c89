"""Reading the tensors of a PyTorch checkpoint as data. Its pickle is parsed, never executed."""

import io
import math
import pickletools
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.errors import ModelError

_ELEMENTS: dict[str, np.dtype[Any]] = {
    "torch FloatStorage": np.dtype("<f4"),
    "torch LongStorage": np.dtype("<i8"),
}
_LITERALS = {"BININT", "BININT1", "BININT2", "LONG1", "BINUNICODE", "SHORT_BINSTRING", "GLOBAL", "NONE"}
_TUPLES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


class _Tensor(NamedTuple):
    storage: str
    element: np.dtype[Any]
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def read_checkpoint(content: bytes) -> dict[str, NDArray[Any]]:
    """The arrays of a state dict, in either of torch.save's formats, named without DataParallel's prefix."""
    try:
        tensors, storages = _split_zip(content) if content.startswith(b"PK") else _split_stream(content)
        return {name.removeprefix("module."): _view(tensor, storages) for name, tensor in tensors.items()}
    except _DAMAGE as error:
        raise ModelError(f"not a readable PyTorch checkpoint: {error}") from error


_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, EOFError, RuntimeError,
           zipfile.BadZipFile)  # fmt: skip


def _split_zip(content: bytes) -> tuple[dict[str, _Tensor], Mapping[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        compressed = any(entry.compress_type != zipfile.ZIP_STORED for entry in entries)
        if compressed or sum(entry.compress_size for entry in entries) > len(content):
            raise ValueError("the archive unpacks to more than its own size")
        files = {entry.filename.rpartition("/")[2]: archive.read(entry) for entry in entries}
    return _parse(io.BytesIO(files["data.pkl"])), files


def _split_stream(content: bytes) -> tuple[dict[str, _Tensor], Mapping[str, bytes]]:
    """The older format: five pickles, then each storage as its count of elements and its bytes."""
    stream = io.BytesIO(content)
    _magic, _version, _platform, tensors, keys = (_parse(stream) for _ in range(5))
    sizes = {tensor.storage: tensor.element.itemsize for tensor in tensors.values()}
    return tensors, {key: stream.read(int.from_bytes(stream.read(8), "little") * sizes[key]) for key in keys}


def _view(tensor: _Tensor, storages: Mapping[str, bytes]) -> NDArray[Any]:
    size = tensor.element.itemsize
    storage = storages[tensor.storage]
    if len(tensor.shape) > 4 or not all(
        type(n) is int for n in (tensor.offset, *tensor.shape, *tensor.strides)
    ):
        raise ValueError("a tensor's layout is malformed")
    # In Python's integers, which cannot overflow.
    last = tensor.offset + sum((n - 1) * step for n, step in zip(tensor.shape, tensor.strides, strict=True))
    if min(tensor.offset, *tensor.shape, *tensor.strides, 0) < 0 or (
        max(last + 1, math.prod(tensor.shape)) * size > len(storage)
    ):
        raise ValueError("a tensor lies outside its storage")
    return np.ndarray(
        tensor.shape, tensor.element, storage, tensor.offset * size, [step * size for step in tensor.strides]
    )


def _parse(stream: io.BytesIO) -> Any:
    """Build one pickle's plain value. A reference to a class or function stays a string."""
    stack: list[Any] = []
    outer: list[list[Any]] = []
    memo: dict[Any, Any] = {}
    for opcode, argument, _ in pickletools.genops(stream):
        match opcode.name:
            case name if name in _LITERALS:
                stack.append(argument)
            case "NEWTRUE" | "NEWFALSE":
                stack.append(opcode.name == "NEWTRUE")
            case "EMPTY_DICT" | "EMPTY_LIST":
                stack.append({} if opcode.name == "EMPTY_DICT" else [])
            case name if name in _TUPLES:
                stack.append(tuple([stack.pop() for _ in range(_TUPLES[name])][::-1]))
            case "BINPUT" | "LONG_BINPUT":
                memo[argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "MARK":
                outer.append(stack)
                stack = []
            case "TUPLE":
                items, stack = stack, outer.pop()
                stack.append(tuple(items))
            case "APPEND" | "APPENDS":
                items, stack = ([stack.pop()], stack) if opcode.name == "APPEND" else (stack, outer.pop())
                stack[-1].extend(map(_text, items))
            case "SETITEM" | "SETITEMS":
                items, stack = (stack[-2:], stack[:-2]) if opcode.name == "SETITEM" else (stack, outer.pop())
                stack[-1].update(zip(map(_text, items[::2]), items[1::2], strict=True))
            case "REDUCE":
                arguments = stack.pop()
                stack[-1] = _construct(_text(stack[-1]), arguments)
            case "BUILD":  # A state dict's only attribute is its layers' version numbers.
                stack.pop()
            case "PROTO" | "BINPERSID" | "STOP":
                pass
            case name:
                raise ValueError(f"its pickle uses {name}")
    return stack.pop()


def _construct(name: str, arguments: Any) -> Any:
    match name, arguments:
        case "collections OrderedDict", ():
            return {}
        case "torch._utils _rebuild_tensor_v2", ((_, str(element), str(key), *_), offset, shape, strides, *_):
            return _Tensor(key, _ELEMENTS[element], offset, shape, strides)
    raise ValueError(f"its pickle calls {name[:80]}")


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("a name in its pickle is not text")
    return value
