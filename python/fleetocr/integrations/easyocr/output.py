"""EasyOCR's shapes of result."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from fleetocr.core.geometry import Box, union
from fleetocr.models.easyocr.grouping import Corners, box_of

Result = tuple[Corners, str, float]

FORMATS = ("standard", "dict", "json", "free_merge")


def formatted(results: Sequence[Sequence[Any]], detail: int, output_format: str) -> list[Any]:
    if detail == 0:
        return [result[1] for result in results]
    # A paragraph has no confidence.
    records = [dict(zip(("boxes", "text", "confident"), result, strict=False)) for result in results]
    if output_format == "json":
        whole = [record | {"boxes": [[int(x), int(y)] for x, y in record["boxes"]]} for record in records]
        return [json.dumps(record, ensure_ascii=False) for record in whole]
    return records if output_format == "dict" else list(results)


def merge_tilted(level: Sequence[Result], tilted: Sequence[Result]) -> list[Result]:
    """Slot each tilted box into the last row that starts above it, by its first corner."""
    rows: list[list[Result]] = [[]]
    for result in level:
        if rows[-1] and box_of(result[0]).middle > box_of(rows[-1][-1][0]).bottom:
            rows.append([])
        rows[-1].append(result)
    tops = [row[0][0][0][1] for row in rows[1:]]
    for result in tilted:
        x, y = result[0][0]
        row = rows[next((index for index, top in enumerate(tops) if y < top), len(tops))]
        row.insert(bisect_right(row, x, key=lambda other: other[0][0][0]), result)
    return [result for row in rows for result in row]


def paragraphs(results: Sequence[Result], x_ths: float, y_ths: float) -> list[list[Any]]:
    """Grow each paragraph from the first free box, taking in boxes with a corner near its bounds."""
    free = [(box_of(corners), text) for corners, text, _ in results]
    found = []
    while free:
        members = [free.pop(0)]
        bounds = members[0][0]
        heights = bounds.height
        while (
            index := _first_near(free, bounds, *(ths * heights / len(members) for ths in (x_ths, y_ths)))
        ) >= 0:
            members.append(free.pop(index))
            bounds = union([bounds, members[-1][0]])
            heights += members[-1][0].height
        found.append([bounds.corners, _joined(members)])
    return found


def _first_near(free: Sequence[tuple[Box[int], str]], bounds: Box[int], across: float, down: float) -> int:
    left, right = bounds.left - across, bounds.right + across
    top, bottom = bounds.top - down, bounds.bottom + down
    for index, (box, _) in enumerate(free):
        if (top <= box.top <= bottom or top <= box.bottom <= bottom) and (
            left <= box.left <= right or left <= box.right <= right
        ):
            return index
    return -1


def _joined(members: Sequence[tuple[Box[int], str]]) -> str:
    """Take, again and again, the leftmost of the boxes that are about as high up as the highest."""
    slack = 0.4 * fmean(box.height for box, _ in members)
    waiting = sorted(members, key=lambda member: member[0].middle)
    texts = []
    while waiting:
        count = max(1, bisect_right(waiting, waiting[0][0].middle + slack - 1e-9, key=lambda m: m[0].middle))
        texts.append(waiting.pop(min(range(count), key=lambda index: waiting[index][0].left))[1])
    return " ".join(texts)
