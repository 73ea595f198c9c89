"""Which lines of the last frame still stand, where they stand now, and what is left to read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.frames.cells import CELL_HEIGHT, Comparison, Difference, Shift, covered, islands, under
from fleetocr.frames.motion import Finder
from fleetocr.results import Line

STILL = Shift()
# A cell with no more contrast than this is blank, and one with more than that is surely inked.
BLANK, INKED = 2, 32
# In line heights. New ink this near a line's end may belong to it.
REACH = 1.5
# A line needs this many times the contrast of the grain, or it could change unseen.
OVER_GRAIN = 2
# Lines are looked for at these shares of the way down those that are lost, until so many are not found.
PROBES, PATIENCE = (0.5, 0.95, 0.05, 0.75, 0.25, 0.6, 0.4), 4
# Changes to fewer cells than this, a short word's, make no new scene even on a blank screen.
LEAST_SCENE = 200


class Placed(NamedTuple):
    line: Line
    # Where it is now, and how far that is from where it was.
    box: Box[float]
    shift: Shift = STILL

    @property
    def moved(self) -> Line:
        if self.shift == STILL:
            return self.line
        return replace(self.line, quad=(np.array(self.line.quad) + self.shift).tolist())


def core(box: Box[float]) -> Box[float]:
    """The middle of a line, which the box of no other line reaches."""
    return box.grown(-0.3 * min(box.width, box.height))


def overlaps(a: Box[float], b: Box[float]) -> bool:
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


class Carried:
    """`kept` are the lines whose pixels are as they were. `dirty` are the cells that may hold other text."""

    def __init__(self, frame: Pixels, reference: Pixels, old: Sequence[Placed]) -> None:
        self._comparison, self._old = Comparison(frame, reference), old
        self._differences = {STILL: self._comparison.difference(STILL)}
        self.kept = list(self._standing(STILL))
        # Around all that is not as it was.
        self.window = next(islands(self._differences[STILL].changed, max(frame.shape)), None)
        self._follow_moves()
        shape = self._comparison.contrast.shape
        self._changed: Mask = np.logical_and.reduce([each.redrawn for each in self._differences.values()])
        # Whatever is not text needs no second look, be it still or moved.
        self._clutter = {
            shift: ~difference.redrawn & ~covered(shape, (shift.of(each.box) for each in old))
            for shift, difference in self._differences.items()
        }
        unknown = ~np.logical_or.reduce([*self._clutter.values(), self.standing_cells()])
        self.dirty: Mask = unknown & (self._comparison.contrast > BLANK)
        lost, vacated = covered(shape, self._lost_boxes()), covered(shape, (each.box for each in old))
        drawn, erased = self.dirty & (self._changed | ~lost), self._changed & ~lost & ~vacated
        self._drop_neighbours(drawn | erased)

    @property
    def is_new_scene(self) -> bool:
        """Most of the ink is new, and most of the text has gone."""
        inked = self._comparison.contrast > INKED
        kept, old = (sum(each.box.width for each in lines) for lines in (self.kept, self._old))
        new = np.count_nonzero(inked & self._changed)
        return 2 * kept <= old and bool(new > max(LEAST_SCENE, np.count_nonzero(inked) / 2))

    @property
    def is_unchanged(self) -> bool:
        return not self._differences[STILL].redrawn.any() and len(self.kept) == len(self._old)

    @property
    def has_moved(self) -> bool:
        return len(self._differences) > 1

    def standing_cells(self) -> Mask:
        return covered(self._comparison.contrast.shape, (each.box for each in self.kept))

    def drop(self, lines: Iterable[Placed]) -> None:
        """These are to be read again after all."""
        dropped = {id(each): each.box for each in lines}
        self.kept = [each for each in self.kept if id(each) not in dropped]
        for box in dropped.values():
            self.dirty[under(box)] |= self._comparison.contrast[under(box)] > BLANK

    def renew(self, reference: Pixels, read: Iterable[Box[float]]) -> None:
        """Make the reference fit the frame. What was not read keeps its old pixels, so that drift adds up."""
        frame, shape = self._comparison.frame, self.dirty.shape
        old = reference.copy() if self.has_moved else reference
        fresh, free = covered(shape, read), np.ones(shape, bool)
        carried = {
            shift: covered(shape, (each.box for each in self.kept if each.shift == shift))
            for shift in self._differences
        }
        clutter = {shift: cells & ~fresh for shift, cells in self._clutter.items()}
        for shift, cells in [*carried.items(), *clutter.items()]:
            if shift != STILL:
                _native.copy_cells(old, reference, cells & free, *shift)
            free &= ~cells
        _native.copy_cells(frame, reference, free)

    def _standing(self, shift: Shift) -> Iterator[Placed]:
        whole = bounds(self._comparison.frame).grown(1)
        for line, box, _ in self._old:
            # A sliver was never read, and more of it may show once it moves.
            if shift != STILL and not line.detail:
                continue
            if shift != STILL and (box := shift.of(box)) != box.within(whole):  # type: ignore[arg-type]
                continue
            if self._holds(box, self._differences[shift]):
                yield Placed(line, box, shift)

    def _holds(self, box: Box[float], difference: Difference) -> bool:
        cells, (changed, _, grain) = under(box), difference
        return not changed[cells].any() and (
            not grain or self._comparison.contrast[cells].max(initial=0) > OVER_GRAIN * grain
        )

    def _lost(self) -> list[Placed]:
        kept = {id(each.line) for each in self.kept}
        return [each for each in self._old if id(each.line) not in kept]

    def _lost_boxes(self) -> Iterator[Box[float]]:
        return (shift.of(each.box) for each in self._lost() for shift in self._differences)

    def _follow_moves(self) -> None:
        comparison, lost = self._comparison, [each.box for each in self._lost()]
        if not lost or not self.window:
            return
        area = (
            union([Box(*map(float, self.window)), *lost])
            .grown(max(min(box.width, box.height) for box in lost))
            .outwards()
        )
        finder, tried, failures = Finder(comparison.frame, comparison.reference, area), set(), 0
        for share in PROBES:
            lost = [each.box for each in self._lost() if each.box not in tried]
            if not lost or failures == PATIENCE:
                return
            # A short line may be found in many places.
            longest = max(box.width for box in lost)
            lost = sorted((box for box in lost if box.width > longest / 3), key=lambda box: box.top)
            tried.add(probe := lost[int(share * len(lost))])
            shift = finder.shift_of(probe)
            if shift is None or shift in self._differences:
                failures += 1
                continue
            self._differences[shift] = comparison.difference(shift)
            if moved := list(self._standing(shift)):
                self._settle(moved)
            else:
                del self._differences[shift]
                failures += 1

    def _settle(self, moved: list[Placed]) -> None:
        """Where lines from two places land on each other, the shorter is a repeat or a part of the longer."""
        taken = np.full(self._comparison.contrast.shape, -1, np.int8)
        numbers = {shift: number for number, shift in enumerate(self._differences)}
        candidates, self.kept = sorted([*self.kept, *moved], key=lambda each: -round(each.box.width)), []
        for each in candidates:
            owners = taken[under(core(each.box))]
            if ((owners < 0) | (owners == numbers[each.shift])).all():
                owners[...] = numbers[each.shift]
                self.kept.append(each)

    def _drop_neighbours(self, new: Mask) -> None:
        """A character that is typed at a line's end, or a mark under it, changes none of its old pixels."""
        if new.any():
            self.drop([each for each in self.kept if new[under(_surroundings(each.box))].any()])


def _surroundings(box: Box[float]) -> Box[float]:
    """A tall box is a lone character, or a line that runs down."""
    across = REACH * min(box.height, 2 * box.width)
    down = REACH * box.width if box.height > 2 * box.width else CELL_HEIGHT
    return Box(box.left - across, box.top - down, box.right + across, box.bottom + down)
