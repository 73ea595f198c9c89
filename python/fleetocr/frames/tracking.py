"""One sequence of frames. Its state is a few copies of one frame, and that frame's lines."""

from dataclasses import replace
from typing import cast

import numpy as np

from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box, Quad
from fleetocr.detection.dashes import without_dashed_rules
from fleetocr.detection.flattening import is_curled
from fleetocr.frames.carrying import Carried
from fleetocr.frames.changes import Change, small_changes
from fleetocr.frames.comparison import Comparison
from fleetocr.frames.cursor import Cursor
from fleetocr.frames.edges import find_slivers
from fleetocr.frames.editing import Edit, read_edits
from fleetocr.frames.finding import find_new_lines
from fleetocr.frames.placed import Placed, core, overlaps
from fleetocr.frames.snapshot import Snapshot
from fleetocr.layout.levelling import quads_of
from fleetocr.pipeline import Pipeline, Stopwatch
from fleetocr.results import Page, Timings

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
        self._cursor = Cursor()
        # The last frame, while frames are noisy.
        self._last: Snapshot | None = None

    def read(self, pixels: Pixels, allowed: Mask | None, min_confidence: float) -> Page:
        """As `Pipeline.read`. The options must be the same for every frame."""
        watch, shape = Stopwatch(), self._frame.array.shape
        is_new, is_next = self._frame.take(pixels), pixels.shape == shape
        if is_new and not (is_next and self._update(allowed, min_confidence, watch)):
            self._quarters, read = self._pipeline.read_lines(self._frame.array, allowed, watch)
            self._reference.take(np.rot90(self._frame.array, self._quarters))
            self._lines, self._last = list(map(Placed.of, read)), None
            self._assemble(min_confidence, watch)
        return replace(self._page, timings=Timings(**watch))

    def _update(self, allowed: Mask | None, min_confidence: float, watch: Stopwatch) -> bool:
        """False if the frame must be read afresh."""
        with watch.stage("detect"):
            comparison, changes = self._compare()
        if changes is not None:
            edits = read_edits(self._pipeline, comparison, changes, self._lines, allowed, watch)
            if edits is not None:
                self._apply(edits, comparison, min_confidence, watch)
                return True
        if (lines := self._follow(comparison, allowed, watch)) is None:
            return False
        self._lines = lines
        self._assemble(min_confidence, watch)
        return True

    def _compare(self) -> tuple[Comparison, list[Change] | None]:
        """The frame, upright and with no cursor, beside the reference."""
        frame = self._frame.array
        if self._quarters:
            self._upright.take(np.rot90(frame, self._quarters))
            frame = self._upright.array
        comparison = Comparison(frame, self._reference.array, self._last.array if self._last else None)
        changes = small_changes(comparison, self._lines)
        if changes and self._cursor.paint_out(comparison, changes, self._lines):
            comparison = Comparison(frame, self._reference.array)
            changes = small_changes(comparison, self._lines)
        self._last = (self._last or Snapshot()) if comparison.noise.grain else None
        if self._last:
            self._last.take(frame)
        return comparison, changes

    def _assemble(self, min_confidence: float, watch: Stopwatch) -> None:
        self._ordered, read = [each.box for each in self._lines], [each.line for each in self._lines]
        self._page = self._pipeline.page_of(self._frame.array, self._quarters, read, min_confidence, watch)

    def _apply(
        self, edits: list[Edit], comparison: Comparison, min_confidence: float, watch: Stopwatch
    ) -> None:
        is_patched = all(self._patch(edit, min_confidence) for edit in edits)
        for at, line, area in edits:
            self._lines[at] = Placed.of(line)
            area.of(comparison.reference)[...] = area.of(comparison.frame)
        if not is_patched:
            self._assemble(min_confidence, watch)

    def _patch(self, edit: Edit, min_confidence: float) -> bool:
        """To order a full screen costs more than to read a word, so a line keeps its place for a while."""
        (at, line, _), lines = edit, list(self._page.lines)
        old, box = self._lines[at], line.box
        stray = max(abs(now - then) for now, then in zip(box, self._ordered[at], strict=True))
        if self._quarters or line.confidence < min_confidence or stray > STRAY * box.height:
            return False
        places = [
            n
            for n, each in enumerate(lines)
            if each.text == old.line.text and overlaps(each.box, core(old.box))
        ]
        if len(places) != 1:
            return False
        quad = tuple((round(x, 2), round(y, 2)) for x, y in line.quad)
        lines[places[0]] = replace(
            lines[places[0]],
            text=line.text,
            confidence=line.confidence,
            quad=cast(Quad, quad),
            detail=line.detail,
        )
        self._page = replace(self._page, lines=tuple(lines))
        return True

    def _follow(self, comparison: Comparison, allowed: Mask | None, watch: Stopwatch) -> list[Placed] | None:
        """The frame's lines, or None if it must be read afresh."""
        pipeline, frame = self._pipeline, comparison.frame
        with watch.stage("detect"):
            carried = Carried(comparison, self._lines)
            if carried.is_new_scene:
                return None
            found = find_new_lines(pipeline.detector, frame, carried)
            if found is None or is_curled(found):
                return None
            kept = [each.now.line for each in carried.kept]
            if without_dashed_rules(frame, found.quads, quads_of(kept)) is not None:
                return None
        rest = [line.text for line in kept]
        scrolled = [each.now for each in carried.kept if each.shift.y]
        with watch.stage("recognize"):
            cut = find_slivers(pipeline.recognizer, frame, found.quads, scrolled, carried.window)
        new = list(map(Placed.of, pipeline.read_found(frame, found.quads[~cut], rest, allowed, watch)))
        new += [Placed.unread(Box.around(quad)) for quad in found.quads[cut].tolist()]
        # Reading may join a line to pieces beside it, as in a row of code.
        carried.drop([old for old in carried.kept if any(_swallows(each.box, old.box) for each in new)])
        carried.renew_reference(each.box for each in new)
        return [*(each.now for each in carried.kept), *new]


def _swallows(new: Box[float], old: Box[float]) -> bool:
    return overlaps(new, old) and core(old) == core(old).within(new)
