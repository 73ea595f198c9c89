"""One sequence of frames. Its state is a few copies of one frame, and that frame's lines."""

from dataclasses import replace

import numpy as np

from fleetocr.core.arrays import Mask, Pixels
from fleetocr.detection.flattening import is_curled
from fleetocr.frames.carrying import Carried, Placed, core, overlaps
from fleetocr.frames.finding import find_new_lines
from fleetocr.frames.snapshot import Snapshot
from fleetocr.pipeline import Pipeline, Stopwatch
from fleetocr.results import Line, Page, Timings


class Tracker:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._frame, self._upright = Snapshot(), Snapshot()
        # Both lie on the frame once it is upright. Each part of the reference is as it was when last read.
        self._reference, self._lines = Snapshot(), list[Placed]()
        self._page, self._quarters = Page((), 0, 0), 0

    def read(self, pixels: Pixels, allowed: Mask | None, min_confidence: float) -> Page:
        """As `Pipeline.read`. The options must be the same for every frame."""
        watch, shape = Stopwatch(), self._frame.array.shape
        if self._frame.take(pixels):
            lines = self._follow(allowed, watch) if pixels.shape == shape else None
            if lines is None:
                self._quarters, read = self._pipeline.read_lines(self._frame.array, allowed, watch)
                self._reference.take(np.rot90(self._frame.array, self._quarters))
                lines = _placed(read)
            if lines is not self._lines:
                self._lines, read = lines, [each.line for each in lines]
                self._page = self._pipeline.page_of(
                    self._frame.array, self._quarters, read, min_confidence, watch
                )
        return replace(self._page, timings=Timings(**watch))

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
        new = _placed(self._pipeline.read_found(frame, found.quads, rest, allowed, watch))
        # Reading may join a line to pieces beside it, as in a row of code.
        carried.drop([old for old in carried.kept if any(_swallows(each, old) for each in new)])
        carried.renew(reference, (each.box for each in new))
        return [*(Placed(each.moved, each.box) for each in carried.kept), *new]


def _placed(lines: list[Line]) -> list[Placed]:
    return [Placed(line, line.box) for line in lines]


def _swallows(new: Placed, old: Placed) -> bool:
    return overlaps(new.box, old.box) and core(old.box) == core(old.box).within(new.box)
