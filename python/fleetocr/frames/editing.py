"""The commonest change, as in typing: one line is edited where it stands, and nothing else differs."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core import words
from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.frames.carrying import REACH, Placed, core, overlaps
from fleetocr.frames.cells import islands
from fleetocr.frames.finding import ACROSS
from fleetocr.pipeline import Pipeline, Stopwatch
from fleetocr.results import Line

# In line heights: how far a cursor may stand above or below its line, and how far a level line may slope.
OVERHANG, SLOPE = 0.3, 0.2
# In line heights, the unchanged text that is read again, as context and as proof that the two parts fit.
CONTEXT = 2.5
# A reading that is less sure is not built on.
SURE = 0.9


class Change(NamedTuple):
    """The box around all pixels that differ, and which of its pixels do."""

    box: Box[float]
    pixels: Mask

    def only_grazes(self, line: Box[float]) -> bool:
        """Whether all of it that lies in this line's margin runs on from outside, as a cursor does."""
        top, bottom = (round(side - self.box.top) for side in (line.top, line.bottom))
        middle = core(line)
        if (middle.top < self.box.bottom and self.box.top < middle.bottom) or (top <= 0) == (
            bottom >= len(self.pixels)
        ):
            return False
        inside, edge = (self.pixels[:bottom], bottom) if top <= 0 else (self.pixels[top:], top - 1)
        return not (inside.any(axis=0) & ~self.pixels[edge]).any()


class Edit(NamedTuple):
    # Which of the lines, what it is now, and the area that was read.
    at: int
    line: Line
    area: Box[int]


def read_edit(
    pipeline: Pipeline,
    frame: Pixels,
    reference: Pixels,
    lines: Sequence[Placed],
    allowed: Mask | None,
    watch: Stopwatch,
) -> Edit | None:
    """Read only the end of the line, from a word before the change. None if the change is not that simple."""
    with watch.stage("detect"):
        if not (changed := _only_change(frame, reference)) or (at := _owner(changed, lines)) is None:
            return None
        old, box, change = lines[at].line, lines[at].box, changed.box
        kept, left = _cut_before(old, change.left)
        margin = OVERHANG * box.height
        right = max(box.right, change.right) + max(ACROSS, REACH * box.height)
        area = Box(left, box.top - margin, right, box.bottom + margin).outwards().within(bounds(frame))
        others = [each for each in lines if each is not lines[at]]
        reach = Box(min(box.left, change.left), box.top, right, box.bottom)
        if any(overlaps(reach, core(each.box)) for each in others if overlaps(reach, each.box)):
            return None
        quads = pipeline.detector.detect(area.of(frame)).quads
        quads = quads[np.abs(quads[..., 1].mean(axis=1) + area.top - box.middle) < box.height / 3]
    read = pipeline.read_found(area.of(frame), quads, [each.line.text for each in others], allowed, watch)
    if len(read) != 1 or not _is_plain(read[0]):
        return None
    end = replace(read[0], quad=(np.array(read[0].quad) + area[:2]).tolist())
    if end.box.right > right - box.height / 2 or not 0.6 < end.box.height / box.height < 1.5:
        return None
    if not kept:
        return Edit(at, end, area) if end.box.left > left + 1 else None
    anchor = old.text[kept:].split()[0]
    return Edit(at, _spliced(old, kept, end), area) if end.text.startswith(f"{anchor} ") else None


def _only_change(frame: Pixels, reference: Pixels) -> Change | None:
    """None if it is too large to be one line's."""
    differs = _native.measure_cells(frame, reference) > 0
    area = next(islands(differs, max(frame.shape)), None)
    if area is None or area.area > frame.shape[0] * frame.shape[1] / 8:
        return None
    area = area.grown(1).within(bounds(frame))
    pixels = np.asarray((area.of(frame) != area.of(reference)).any(axis=2))
    ys, xs = np.nonzero(pixels)
    left, top, right, bottom = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
    box = Box(*map(float, np.add([left, top, right, bottom], area[:2] * 2)))
    return Change(box, pixels[top:bottom, left:right])


def _owner(change: Change, lines: Sequence[Placed]) -> int | None:
    near = [
        at
        for at, (_, box, _) in enumerate(lines)
        if overlaps(box._replace(right=box.right + REACH * box.height), change.box)
        and not change.only_grazes(box)
    ]
    if len(near) != 1:
        return None
    line, box, _ = lines[near[0]]
    room = box.grown(OVERHANG * box.height)._replace(right=math.inf)
    return near[0] if change.box == change.box.within(room) and _is_plain(line) else None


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


def _cut_before(line: Line, x: float) -> tuple[int, float]:
    """How many characters to keep, up to a space well before this place, and where the rest begins."""
    assert isinstance(line.detail, bytes)
    box = line.box
    places = [box.left + share * box.width for share in words.centres(line.text, line.quad, line.detail)]
    for word in reversed(list(re.finditer(r"(?<=\S) \S+(?= \S)", line.text))):
        if places[word.end()] < x - box.height / 2 and places[word.start()] < x - CONTEXT * box.height:
            return word.start() + 1, (places[word.start() - 1] + places[word.start() + 1]) / 2
    return 0, box.left - ACROSS


def _spliced(old: Line, kept: int, end: Line) -> Line:
    box = union([old.box._replace(right=end.box.right), end.box])
    parts = [
        (line.text, line.detail, count, (line.box.left - box.left) / box.width, line.box.width / box.width)
        for line, count in [(old, kept), (end, len(end.text))]
    ]
    text = old.text[:kept] + end.text
    confidence = (old.confidence * kept + end.confidence * len(end.text)) / len(text)
    return replace(end, text=text, confidence=confidence, quad=box.corners, detail=words.joined(parts))  # type: ignore[arg-type]
