"""Where a line's words and characters lie, from the frames in which the recogniser saw them."""

import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fleetocr.core import curves
from fleetocr.core.arrays import Floats
from fleetocr.core.geometry import Quad
from fleetocr.core.protocols import Padding, Reading, warning_confidences
from fleetocr.core.scripts import CJK, is_cjk

type Located = tuple[str, float, Quad]

WORD = f"[{CJK}]|[^\\s{CJK}]+"

# In line heights: how late the recogniser sees a character.
LAG = 0.07
# A character reaches at most this many usual steps from its centre.
REACH = 0.7

# In heights of the quad: its margin, and the top and bottom of its words.
HEADER = struct.Struct("3f")


def pack(readings: Sequence[Reading], padding: Padding) -> Iterator[bytes]:
    """Keep what `locate` needs of each, so that a caller who asks for no words pays for none."""
    if not readings:
        return
    page = Reading.end_to_end(readings)
    confidences, spans, start = warning_confidences(readings).tobytes(), page.char_spans.tobytes(), 0
    for reading in readings:
        (top, bottom), stop = reading.edges, start + len(reading.text)
        header = HEADER.pack(padding.edges, max(top, padding.edges), min(bottom, 1 - padding.edges))
        yield header + confidences[4 * start : 4 * stop] + spans[8 * start : 8 * stop]
        start = stop


def pack_exact(spans: Floats, padding: Padding) -> bytes:
    """For characters whose text and edges are known. A negative margin marks these."""
    header = HEADER.pack(-padding.edges, padding.edges, 1 - padding.edges)
    return header + np.ones(len(spans), np.float32).tobytes() + spans.tobytes()


def joined(parts: Iterable[tuple[str, bytes, int, float, float]]) -> bytes:
    """For the first so many characters of each line, given its start and length as shares of the new one."""
    confidences, spans = [], []
    for text, packed, count, start, length in parts:
        values = np.frombuffer(packed, np.float32, offset=HEADER.size)
        confidences.append(values[:count])
        spans.append(start + length * values[len(text) : len(text) + 2 * count])
    return packed[: HEADER.size] + np.concatenate(confidences + spans, dtype=np.float32).tobytes()


def with_bends(packed: bytes, bends: Floats) -> bytes:
    return packed + bends.tobytes()


def fits(text: str, packed: bytes) -> bool:
    return len(packed) - HEADER.size - 12 * len(text) in (0, curves.STRAIGHT.nbytes)


def bends_of(text: str, packed: bytes) -> Floats | None:
    """None for a straight line."""
    start = HEADER.size + 12 * len(text)
    return np.frombuffer(packed, np.float32, offset=start) if len(packed) > start else None


def extents(text: str, quad: Quad, packed: bytes) -> list[tuple[float, float]]:
    """Where each word starts and ends, as fractions of the line's length. It costs far less than `locate`."""
    margin, _, _ = HEADER.unpack_from(packed)
    spans = np.frombuffer(packed, np.float32, 2 * len(text), HEADER.size + 4 * len(text)).reshape(-1, 2)
    edges = spans.T if margin < 0 else _estimated_edges(text, spans, np.array(quad), margin)
    starts, ends = (side.tolist() for side in edges)
    return [(starts[word.start()], ends[word.end() - 1]) for word in re.finditer(WORD, text)]


def centres(text: str, quad: Quad, packed: bytes) -> list[float]:
    """The middle of each character, as a share of the line's length."""
    spans = np.frombuffer(packed, np.float32, 2 * len(text), HEADER.size + 4 * len(text))
    is_exact = HEADER.unpack_from(packed)[0] < 0
    lag = 0 if is_exact else LAG * math.dist(quad[0], quad[3]) / max(1, math.dist(quad[0], quad[1]))
    middles: list[float] = ((spans[::2] + spans[1::2]) / 2 - lag).tolist()
    return middles


def locate(text: str, quad: Quad, packed: bytes) -> Iterator[tuple[Located, list[Located]]]:
    """Each word of a line, with its characters."""
    if not text:
        return
    margin, top, bottom = HEADER.unpack_from(packed)
    values = np.frombuffer(packed, np.float32, offset=HEADER.size)
    confidences = values[: len(text)].tolist()
    corners, bends = np.array(quad), bends_of(text, packed)
    if bends is not None:
        corners = curves.spine(corners, bends).astype(float)
    spans, exact, margin = values[len(text) : 3 * len(text)].reshape(-1, 2), margin < 0, abs(margin)
    starts, ends = spans.T if exact else _estimated_edges(text, spans, corners, margin)

    along, down = np.stack([starts, ends, ends, starts]), np.repeat([[top], [bottom]], 2, axis=0)
    places = curves.points(corners, curves.STRAIGHT if bends is None else bends, along, down)
    top_left, top_right, bottom_right, bottom_left = (
        list(map(tuple, corner)) for corner in places.astype(float).round(2).tolist()
    )

    def span(start: int, end: int) -> Located:
        # A word may run from right to left.
        first, last = (start, end - 1) if starts[start] <= starts[end - 1] else (end - 1, start)
        quad = top_left[first], top_right[last], bottom_right[last], bottom_left[first]
        return text[start:end], sum(confidences[start:end]) / (end - start), quad

    for word in re.finditer(WORD, text):
        yield span(*word.span()), [span(index, index + 1) for index in range(*word.span())]


def _estimated_edges(text: str, spans: Floats, corners: Floats, margin: float) -> tuple[Floats, Floats]:
    height = math.dist(corners[0], corners[3]) / max(1, math.dist(corners[0], corners[1]))
    inset = min(margin * height, 0.25)
    centres = (spans.mean(axis=1) - LAG * height).clip(inset, 1 - inset)
    steps = np.diff(centres)
    reach = REACH * np.sort(steps)[len(steps) // 2] if len(steps) else 1
    # A Chinese character among Latin ones is as wide as it is high.
    if not text.isascii():
        reach = np.where([is_cjk(character) for character in text], max(reach, 0.5 * height), reach)
    middles = centres[:-1] + steps / 2
    starts = np.maximum(np.concatenate([[inset], middles]), centres - reach)
    ends = np.minimum(np.concatenate([middles, [1 - inset]]), centres + reach)
    return starts, ends
