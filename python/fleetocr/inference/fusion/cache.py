"""Keeps what is slow to derive from a model's files. Any entry may be lost, and is then made again.

An entry is a CRC-32, the length of a JSON text, that text, and the bytes of the arrays that it names.
"""

import json
import math
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fleetocr.core.files import cache_dir, writing_atomically
from fleetocr.core.fingerprint import fingerprint

# So many installations can share a cache without evicting each other's entries.
MOST_ENTRIES_OF_A_KEY = 8
DTYPES = {name: np.dtype(name) for name in ("float32", "int8", "uint8")}


class Setback(str):
    """Why a value could not be made this time. It is never stored, so the next start tries again."""


def cached[Value, Result](
    key: str, make: Callable[[], Value], use: Callable[[Value], Result], classes: Iterable[type] = ()
) -> Result:
    """Use the value that this installation stored under `key`, or else store and use make's.

    A value holds JSON's types, arrays and these dataclasses. One that `use` refuses counts as damaged.
    """
    path = cache_dir() / "plans" / f"{key}-{fingerprint()}.plan"
    with suppress(OSError, ValueError, TypeError, LookupError):
        return use(decode(path.read_bytes(), path.name, classes))
    value = make()
    if not isinstance(value, Setback):
        with suppress(OSError):
            with writing_atomically(path) as file:
                file.write(encode(value, path.name))
            _remove_oldest(set(path.parent.glob(f"{key}-*.plan")) - {path})
    return use(value)


def _remove_oldest(others: Iterable[Path]) -> None:
    newest_first = sorted(others, key=lambda path: path.stat().st_mtime_ns, reverse=True)
    for path in newest_first[MOST_ENTRIES_OF_A_KEY - 1 :]:
        path.unlink(missing_ok=True)


def encode(value: object, name: str) -> bytes:
    arrays = bytearray()

    def describe(item: Any) -> dict[str, Any]:
        if is_dataclass(item):
            return {"class": type(item).__name__} | {f.name: getattr(item, f.name) for f in fields(item)}
        arrays.extend(bytes(-len(arrays) % 4))
        place = {"class": "array", "dtype": item.dtype.name, "shape": item.shape, "offset": len(arrays)}
        arrays.extend(item.tobytes())
        return place

    text = json.dumps(value, default=describe, ensure_ascii=False).encode()
    text += b" " * (-len(text) % 4)
    body = len(text).to_bytes(4, "little") + text + arrays
    return _checksum(body, name) + body


def decode(entry: bytes, name: str, classes: Iterable[type]) -> Any:
    """Raises ValueError for anything but what `encode` wrote under this name."""
    body = memoryview(entry)[4:]
    if entry[:4] != _checksum(body, name):
        raise ValueError("the checksum does not match")
    end = 4 + int.from_bytes(body[:4], "little")

    def array(dtype: str, shape: list[int], offset: int) -> Any:
        if (end + offset) % DTYPES[dtype].alignment:
            raise ValueError("an array is misaligned")
        return np.frombuffer(body[end:], DTYPES[dtype], math.prod(shape), offset).reshape(shape)

    makers: dict[str, Callable[..., Any]] = {"array": array, **{kind.__name__: kind for kind in classes}}
    try:
        return json.loads(bytes(body[4:end]), object_hook=lambda item: makers[item.pop("class")](**item))
    except (KeyError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError("the entry is malformed") from error


def _checksum(body: bytes | memoryview, name: str) -> bytes:
    return zlib.crc32(body, zlib.crc32(name.encode())).to_bytes(4, "little")
