"""One sequence of frames. Its state is a few copies of one frame, and that frame's lines."""

from dataclasses import replace
from typing import cast

import numpy as np

from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box, Quad
from fleetocr.detection.flattening import is_curled
from fleetocr.frames.carrying import Carried, Placed, core, overlaps
from fleetocr.frames.editing import Edit, read_edit
from fleetocr.frames.finding import find_new_lines
from fleetocr.frames.slivers import find_slivers
from fleetocr.frames.snapshot import Snapshot
from fleetocr.pipeline import Pipeline, Stopwatch
from fleetocr.results import Line, Page, Timings

# In its heights, how far an edited line's end may move before the page is put in order again.
STRAY = 3


class Tracker:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._frame, self._upright = Snapshot(), Snapshot()
        # Both lie on the frame once it is upright. Each part of the reference is as it was when last read.
        self._reference, self._lines = Snapshot(), list[Placed]()
        # Where each line was when the page was last put in order.
        self._ordered = list[Box[float]]()
        self._page, self._quarters = Page((), 0, 0), 0

    def read(self, pixels: Pixels, allowed: Mask | None, min_confidence: float) -> Page:
        """As `Pipeline.read`. The options must be the same for every frame."""
        watch, shape = Stopwatch(), self._frame.array.shape
        if self._frame.take(pixels):
            is_next = pixels.shape == shape
            if is_next and not self._quarters and (edit := self._edit(allowed, watch)):
                self._patch(edit, min_confidence, watch)
            elif not is_next or (lines := self._follow(allowed, watch)) is None:
                self._quarters, read = self._pipeline.read_lines(self._frame.array, allowed, watch)
                self._reference.take(np.rot90(self._frame.array, self._quarters))
                self._assemble(_placed(read), min_confidence, watch)
            elif lines is not self._lines:
                self._assemble(lines, min_confidence, watch)
        return replace(self._page, timings=Timings(**watch))

    def _assemble(self, lines: list[Placed], min_confidence: float, watch: Stopwatch) -> None:
        self._lines, self._ordered = lines, [each.box for each in lines]
        read = [each.line for each in lines]
        self._page = self._pipeline.page_of(self._frame.array, self._quarters, read, min_confidence, watch)

    def _edit(self, allowed: Mask | None, watch: Stopwatch) -> Edit | None:
        frame, reference = self._frame.array, self._reference.array
        if edit := read_edit(self._pipeline, frame, reference, self._lines, allowed, watch):
            edit.area.of(reference)[...] = edit.area.of(frame)
        return edit

    def _patch(self, edit: Edit, min_confidence: float, watch: Stopwatch) -> None:
        """To order a full screen costs more than to read a word, so a line keeps its place for a while."""
        (at, line, _), lines = edit, list(self._page.lines)
        old, self._lines[at] = self._lines[at], Placed(line, line.box)
        stray = max(abs(now - then) for now, then in zip(line.box, self._ordered[at], strict=True))
        centre = core(old.box)
        places = [
            n for n, each in enumerate(lines) if each.text == old.line.text and overlaps(each.box, centre)
        ]
        if len(places) != 1 or line.confidence < min_confidence or stray > STRAY * line.box.height:
            return self._assemble(self._lines, min_confidence, watch)
        quad = tuple((round(x, 2), round(y, 2)) for x, y in line.quad)
        lines[places[0]] = replace(
            lines[places[0]],
            text=line.text,
            confidence=line.confidence,
            quad=cast(Quad, quad),
            detail=line.detail,
        )
        self._page = replace(self._page, lines=tuple(lines))

    def _follow(self, allowed: Mask | None, watch: Stopwatch) -> list[Placed] | None:
        """The frame's lines, or None if it must be read afresh."""
        frame, reference = self._frame.array, self._reference.array
        with watch.stage("detect"):
            if self._quarters:
                self._upright.take(np.rot90(frame, self._quarters))
                frame = self._upright.array
            carried = Carried(frame, reference, self._lines)
            if carried.is_unchanged:
                return self._lines
            if carried.is_new_scene:
                return None
            found = find_new_lines(self._pipeline.detector.detect, frame, carried)
            if found is None or is_curled(found):
                return None
        rest = [each.line.text for each in carried.kept]
        with watch.stage("recognize"):
            cut = find_slivers(self._pipeline.recognizer, frame, found.quads, carried)
        read = self._pipeline.read_found(frame, found.quads[~cut], rest, allowed, watch)
        new = _placed([*read, *(Line("", 0.0, quad) for quad in found.quads[cut].tolist())])
        # Reading may join a line to pieces beside it, as in a row of code.
        carried.drop([old for old in carried.kept if any(_swallows(each, old) for each in new)])
        carried.renew(reference, (each.box for each in new))
        return [*(Placed(each.moved, each.box) for each in carried.kept), *new]


def _placed(lines: list[Line]) -> list[Placed]:
    return [Placed(line, line.box) for line in lines]


def _swallows(new: Placed, old: Placed) -> bool:
    return overlaps(new.box, old.box) and core(old.box) == core(old.box).within(new.box)
