"""Where a line's words and characters lie, from the frames in which the recogniser saw them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from fleetocr.models.protocols import Reading

if TYPE_CHECKING:
    from fleetocr.results import Quad

Located: TypeAlias = tuple[str, float, "Quad"]

# Scripts that are written without spaces, in square cells.
CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff"
WORD = f"[{CJK}]|[^\\s{CJK}]+"

# A detected box is taller than its text by about this much, at the top and at the bottom.
MARGIN = 0.1


def pack(reading: Reading) -> bytes:
    """Keep what `locate` needs, so that a caller who asks for no words pays for none."""
    return reading.char_confidences.tobytes() + reading.char_spans.tobytes()


def locate(text: str, quad: "Quad", packed: bytes) -> Iterator[tuple[Located, list[Located]]]:
    """Each word of a line, with its characters."""
    if not text:
        return
    values = np.frombuffer(packed, np.float32)
    confidences = values[: len(text)].tolist()
    centres = values[len(text) :].reshape(-1, 2).mean(axis=1)
    pitch = float(np.median(np.diff(centres))) if len(text) > 1 else 1.0
    middles = (centres[1:] + centres[:-1]) / 2
    starts = np.maximum(np.append(0, middles), centres - 0.7 * pitch)
    ends = np.minimum(np.append(middles, 1), centres + 0.7 * pitch)

    corners = np.array(quad)
    top = corners[:2] + MARGIN * (corners[:1:-1] - corners[:2])
    bottom = corners[:1:-1] + MARGIN * (corners[:2] - corners[:1:-1])
    top_left, top_right, bottom_right, bottom_left = (
        list(map(tuple, (edge[0] + along[:, None] * (edge[1] - edge[0])).round(2).tolist()))
        for edge, along in ((top, starts), (top, ends), (bottom, ends), (bottom, starts))
    )

    def span(start: int, end: int) -> Located:
        quad = top_left[start], top_right[end - 1], bottom_right[end - 1], bottom_left[start]
        return text[start:end], sum(confidences[start:end]) / (end - start), quad

    for word in re.finditer(WORD, text):
        yield span(*word.span()), [span(index, index + 1) for index in range(*word.span())]
