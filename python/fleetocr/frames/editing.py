"""The commonest change, as in typing: a few lines are edited where they stand, and nothing else differs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fleetocr.core import words
from fleetocr.core.arrays import Mask
from fleetocr.core.geometry import Box, union
from fleetocr.frames.cells import Shift
from fleetocr.frames.changes import Change
from fleetocr.frames.comparison import Comparison
from fleetocr.frames.placed import REACH, Placed, core, overlaps
from fleetocr.pipeline import Pipeline, Stopwatch
from fleetocr.results import Line

# In line heights: how far a cursor may stand above or below its line, and how far a level line may slope.
OVERHANG, SLOPE = 0.3, 0.2
# In line heights, the unchanged text that is read again, as context and as proof that the two parts fit.
CONTEXT = 2.5
# A reading that is less sure is not built on.
SURE = 0.9


class Edit(NamedTuple):
    # Which of the lines, what it is now, and the area that was read.
    at: int
    line: Line
    area: Box[int]


def read_edits(
    pipeline: Pipeline,
    comparison: Comparison,
    changes: Sequence[Change],
    lines: Sequence[Placed],
    allowed: Mask | None,
    watch: Stopwatch,
) -> list[Edit] | None:
    """None unless each change is a simple edit of its own line."""
    owned = {at: change for change in changes if (at := change.owner(lines)) is not None}
    if len(owned) < len(changes) or not all(_can_edit(lines[at], change) for at, change in owned.items()):
        return None
    if comparison.noise.grain and any(comparison.is_too_faint(each.box) for each in lines):
        return None
    edits = []
    for at, change in owned.items():
        others, (old, box, _) = [*lines[:at], *lines[at + 1 :]], lines[at]
        kept, left = _cut_before(old, change.box.left)
        band = union([box, Box[float](*change.box)])._replace(left=left).within(comparison.whole)
        reach = band._replace(left=box.left, right=band.right + REACH * box.height)
        if any(overlaps(reach, core(each.box)) for each in others if overlaps(reach, each.box)):
            return None
        end = _read_band(pipeline, comparison, band, [each.line.text for each in others], allowed, watch)
        if not end or (kept and not end.text.startswith(f"{old.text[kept:].split()[0]} ")):
            return None
        edits.append(
            Edit(at, _spliced(old, kept, end) if kept else end, union([band.outwards(), change.area]))
        )
    return edits


def _can_edit(placed: Placed, change: Change) -> bool:
    """A line whose start has changed may have another place or style."""
    line, box, hidden = placed
    if hidden or not _is_plain(line):
        return False
    room = box.grown(OVERHANG * box.height)
    return (
        _centres(line)[0] <= change.box.left
        and room.top <= change.box.top
        and change.box.bottom <= room.bottom
    )


def _read_band(
    pipeline: Pipeline,
    comparison: Comparison,
    band: Box[float],
    rest: Sequence[str],
    allowed: Mask | None,
    watch: Stopwatch,
) -> Line | None:
    """As far as its ink goes. The line's place is known, so no detector is needed."""
    frame, height = comparison.frame, band.height
    area = band._replace(right=band.right + 1).within(comparison.whole).outwards()
    if not len(inked := np.flatnonzero(comparison.strokes_in(area.of(frame)).any(axis=0))):
        return None
    right = area.left + int(inked[-1]) + 1 + pipeline.padding.ends * height
    band = band._replace(right=right).within(comparison.whole)
    # What lies to the left is kept, and reading must not reach out for it.
    view = band.grown(OVERHANG * height)._replace(left=band.left, right=right + height)
    area = view.within(comparison.whole).outwards()
    quads = np.array([band.corners], np.float32) - np.array(area[:2], np.float32)
    read = pipeline.read_found(area.of(frame), quads, rest, allowed, watch)
    if len(read) != 1 or not _is_plain(read[0]) or _has_gap(read[0]):
        return None
    return Placed.of(read[0]).moved(Shift(*area[:2])).line


def _is_plain(line: Line) -> bool:
    """Sure, level, straight and running rightwards."""
    (left, top), (right, other_top), _, (_, bottom) = line.quad
    return (
        line.confidence > SURE
        and left < right
        and abs(other_top - top) < SLOPE * (bottom - top)
        and isinstance(line.detail, bytes)
        and words.bends_of(line.text, line.detail) is None
    )


def _centres(line: Line) -> list[float]:
    assert isinstance(line.detail, bytes)
    left, _, right, _ = line.box
    return [left + share * (right - left) for share in words.centres(line.text, line.quad, line.detail)]


def _has_gap(line: Line) -> bool:
    """A detector would part it there, or else its box runs on over something that is not its text."""
    box = line.box
    places = [x for x, character in zip(_centres(line), line.text, strict=True) if character != " "]
    return any(b - a > REACH * box.height for a, b in pairwise([*places, box.right + box.height / 2]))


def _cut_before(line: Line, x: float) -> tuple[int, float]:
    """How many characters to keep, up to a space well before this place, and where the rest begins."""
    box, places = line.box, _centres(line)
    for word in reversed(list(re.finditer(r"(?<=\S) \S+(?= \S)", line.text))):
        if places[word.end()] < x - box.height / 2 and places[word.start()] < x - CONTEXT * box.height:
            return word.start() + 1, (places[word.start() - 1] + places[word.start() + 1]) / 2
    return 0, box.left


def _spliced(old: Line, kept: int, end: Line) -> Line:
    box = union([old.box._replace(right=end.box.right), end.box])
    parts = [
        (line.text, line.detail, count, (line.box.left - box.left) / box.width, line.box.width / box.width)
        for line, count in [(old, kept), (end, len(end.text))]
    ]
    text = old.text[:kept] + end.text
    confidence = (old.confidence * kept + end.confidence * len(end.text)) / len(text)
    return replace(end, text=text, confidence=confidence, quad=box.corners, detail=words.joined(parts))  # type: ignore[arg-type]
