"""A text cursor. In one frame it cannot be told from a | or an l, but it gives itself away by blinking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.core.geometry import Box, bounds
from fleetocr.frames.cells import Shift, runs
from fleetocr.frames.changes import Change
from fleetocr.frames.comparison import Comparison, distances, steps_across
from fleetocr.frames.placed import Placed, core, overlaps

# A bar is at least this many times as tall as it is wide.
SLENDER = 6
# Unlike a letter's stem, it reaches this many pixels below the baseline.
DEPTH = 2
# Rows of pixels above the baseline cross this share of the strokes that the fullest does.
IN_BODY = 0.4
# It is a cursor once it has come or gone this often beside a line in which nothing else changed.
BLINKS = 2


class Bar(NamedTuple):
    """An upright rectangle of one exact colour, as type with smoothed edges never has."""

    width: int
    height: int
    colour: tuple[int, ...]

    def places_in(self, pixels: Pixels) -> list[Box[int]]:
        inked = distances(pixels, np.array(self.colour, np.uint8)) == 0
        columns = np.flatnonzero(inked.sum(axis=0) >= self.height).tolist()
        boxes = [
            Box(x, top, x + self.width, stop)
            for x in columns
            for top, stop in runs(inked[:, x], 1)
            if stop - top == self.height and x - 1 not in columns and x + self.width not in columns
        ]
        return [box for box in boxes if box.right < pixels.shape[1] and box.of(inked).all()]


class Cursor:
    def __init__(self) -> None:
        self._known: Bar | None = None
        self._suspect: Bar | None = None
        self._blinks = 0

    def paint_out(self, comparison: Comparison, changes: Sequence[Change], lines: Sequence[Placed]) -> bool:
        """Take it out of the frame, if it is known by now. Tells whether that changed the frame."""
        frame, is_painted = comparison.frame, False
        for box, _, _ in changes:
            self._watch(comparison, box, lines)
            if not self._known:
                continue
            area = box.grown(self._known.height).within(bounds(frame))
            for place in map(Shift(*area[:2]).of, self._known.places_in(area.of(frame))):
                before = place.of(comparison.reference)
                beyond = place._replace(left=place.right, right=place.right + place.height // 2).of(frame)
                if place.within(box) == box:
                    place.of(frame)[...], is_painted = before, True
                # Amid a line that has changed, it may be hiding a thin letter.
                elif (place.of(frame) != before).any() and (beyond == beyond[:, :1]).all():
                    place.of(frame)[...], is_painted = beyond[:, :1], True
        return is_painted

    def _watch(self, comparison: Comparison, change: Box[int], lines: Sequence[Placed]) -> None:
        if change.height < SLENDER * change.width:
            return
        around = change.grown(1).within(bounds(comparison.frame))
        for pixels in comparison.frame, comparison.reference:
            bar = Bar(change.width, change.height, tuple(change.of(pixels)[0, 0].tolist()))
            if (
                bar != self._known
                and bar.places_in(around.of(pixels))
                and _hangs_below_a_line(change, pixels, lines)
            ):
                self._suspect, self._blinks = bar, 1 + self._blinks * (bar == self._suspect)
                if self._blinks >= BLINKS:
                    self._known = bar


def _hangs_below_a_line(bar: Box[int], pixels: Pixels, lines: Sequence[Placed]) -> bool:
    beside = Box(bar.left - 2.0 * bar.height, bar.top, bar.right, bar.bottom)
    for each in lines:
        if len(each.line.text) > 2 and overlaps(core(each.box), beside):
            area = each.box.outwards().within(bounds(pixels))
            steps = steps_across(area.of(pixels))
            strokes = (steps > steps.max() // 4).sum(axis=1)
            baseline = area.top + int(np.flatnonzero(strokes >= IN_BODY * strokes.max())[-1]) + 1
            return bar.bottom >= baseline + DEPTH
    return False
