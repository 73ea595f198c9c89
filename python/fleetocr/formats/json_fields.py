"""The fields of a JSON record, checked."""

import math
from typing import Any

from fleetocr.core.geometry import Quad


def quad_of(corners: Any) -> Quad:
    if not _is_list_of(4, corners) or not all(_is_list_of(2, corner) for corner in corners):
        raise ValueError(f"a quad must be four [x, y] points; got {corners!r:.80}")
    a, b, c, d = ((checked(x, "x", float), checked(y, "y", float)) for x, y in corners)
    return a, b, c, d


def _is_list_of(count: int, value: Any) -> bool:
    return isinstance(value, list) and len(value) == count


def field(record: Any, name: str, kind: type, *, optional: bool = False) -> Any:
    if not isinstance(record, dict):
        raise TypeError(f"expected an object with {name!r}; got {record!r:.80}")
    return None if optional and record.get(name) is None else checked(record[name], name, kind)


def checked(value: Any, name: str, kind: type) -> Any:
    # JSON has one type of number, and tools that rewrite it spell 2 and 2.0 as they like.
    if kind in (int, float) and type(value) in (int, float) and math.isfinite(value) and kind(value) == value:
        return kind(value)
    if type(value) is not kind or kind is float:
        raise TypeError(f"{name!r} must be of type {kind.__name__}; got {value!r:.80}")
    return value
