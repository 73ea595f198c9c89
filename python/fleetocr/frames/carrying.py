"""Which lines of the last frame still stand, where they stand now, and what is left to read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Mask
from fleetocr.core.geometry import Box, union
from fleetocr.frames.cells import CELL_HEIGHT, STILL, Shift, covered, extent, runs, spread, under
from fleetocr.frames.comparison import Comparison
from fleetocr.frames.edges import Exit
from fleetocr.frames.motion import Finder
from fleetocr.frames.placed import REACH, Placed, core

# A cell with no more contrast than this is blank, and one with more than that is surely inked.
BLANK, INKED = 2, 32
# Lines are looked for at these shares of the way down those that are lost, until so many are not found.
PROBES, PATIENCE = (0.5, 0.95, 0.05, 0.75, 0.25, 0.6, 0.4), 4
# Changes to fewer cells than this, a short word's, make no new scene even on a blank screen.
LEAST_SCENE = 200
# In pixels. Ink that is coming into view has no gaps wider than this, and no line is taller than that.
WIDEST_GAP, TALLEST_TEXT = 48, 240


class Kept(NamedTuple):
    now: Placed
    # Which of the old lines it is, and how far that has moved.
    old: int
    shift: Shift

    @property
    def box(self) -> Box[float]:
        return self.now.box


class Carried:
    """`kept` are the lines whose pixels are as they were. `dirty` are the cells that may hold other text."""

    def __init__(self, comparison: Comparison, old: Sequence[Placed]) -> None:
        self._comparison, self._old, self._exits = comparison, old, dict[Shift, Exit]()
        self.kept = list(self._standing(STILL))
        # Around all that is not as it was.
        self.window = extent(comparison.changed[STILL])
        self._follow_moves()
        redrawn = {shift: comparison.redrawn(shift) for shift in comparison.levels}
        self._changed: Mask = reduce(np.logical_and, redrawn.values())
        # Whatever is not text needs no second look, be it still or moved.
        self._clutter = {
            shift: ~cells & ~self._cells(self._expected(old, shift)) for shift, cells in redrawn.items()
        }
        unknown = ~reduce(np.logical_or, self._clutter.values(), self.standing_cells())
        self.dirty: Mask = unknown & (comparison.contrast > BLANK)
        lost = self._cells(box for shift in redrawn for box in self._expected(self._lost(), shift))
        vacated = self._cells(each.box for each in old)
        drawn, erased = self.dirty & (self._changed | ~lost), self._changed & ~lost & ~vacated
        self._drop_neighbours(drawn | erased)
        for shift in self._exits:
            self._doubt_what_is_coming_in(shift)

    @property
    def is_new_scene(self) -> bool:
        """Most of the ink is new, and most of the text has gone."""
        inked = self._comparison.contrast > INKED
        kept, old = (sum(each.box.width for each in lines) for lines in (self.kept, self._old))
        new = np.count_nonzero(inked & self._changed)
        return 2 * kept <= old and bool(new > max(LEAST_SCENE, np.count_nonzero(inked) / 2))

    @property
    def has_moved(self) -> bool:
        return len(self._comparison.levels) > 1

    def standing_cells(self) -> Mask:
        return self._cells(each.box for each in self.kept)

    def drop(self, lines: Iterable[Kept]) -> None:
        """These are to be read again after all."""
        dropped = {id(each): each.box for each in lines}
        self.kept = [each for each in self.kept if id(each) not in dropped]
        for box in dropped.values():
            self.dirty[under(box)] |= self._comparison.contrast[under(box)] > BLANK

    def renew_reference(self, read: Iterable[Box[float]]) -> None:
        """Make it fit the frame. In noise, what was not read keeps its old pixels, so that drift adds up."""
        frame, reference, levels = self._comparison.frame, self._comparison.reference, self._comparison.levels
        if not self._comparison.noise.grain:
            return np.copyto(reference, frame)
        old, best = reference.copy() if self.has_moved else reference, reduce(np.minimum, levels.values())
        carried = {
            shift: self._cells(each.box for each in self.kept if each.shift == shift) for shift in levels
        }
        unseen = ~(self._cells(read) | self.dirty)
        clutter = {shift: cells & unseen & (levels[shift] == best) for shift, cells in self._clutter.items()}
        free = np.ones_like(self.dirty)
        for shift, cells in [*carried.items(), *clutter.items()]:
            drifting = cells & free & (levels[shift] > 0)
            if shift in self._exits:
                drifting[self._exits[shift].cells_across] = False
            if shift != STILL:
                _native.copy_cells(old, reference, drifting, *shift)
            free &= ~drifting
        _native.copy_cells(frame, reference, free)

    def _cells(self, boxes: Iterable[Box[float]]) -> Mask:
        return covered(self._comparison.levels[STILL].shape, boxes)

    def _expected(self, lines: Iterable[Placed], shift: Shift) -> Iterator[Box[float]]:
        """Where the shift would bring these lines into view."""
        boxes = (shift.of(each.box) for each in lines)
        return filter(None, map(self._exits[shift].shown, boxes)) if shift in self._exits else boxes

    def _standing(self, shift: Shift) -> Iterator[Kept]:
        for at, each in enumerate(self._old):
            if now := self._brought(each, shift):
                yield Kept(now, at, shift)

    def _brought(self, old: Placed, shift: Shift) -> Placed | None:
        """The line where the shift would bring it, if it is there."""
        comparison, edge = self._comparison, self._exits.get(shift)
        if shift == STILL:
            return old if comparison.holds(old.box, shift) else None
        box = next(self._expected([old], shift), None)
        if not box or box != box.within(comparison.whole.grown(1)) or not comparison.holds(box, shift):
            return None
        return edge.trimmed(old.moved(shift)) if edge else old.moved(shift)

    def _lost(self) -> list[Placed]:
        kept = {each.old for each in self.kept}
        return [each for at, each in enumerate(self._old) if at not in kept]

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
            lost = [each.box for each in self._lost() if each.was_read and each.box not in tried]
            lost = [box for box in lost if not any(edge.is_leaving(box) for edge in self._exits.values())]
            if not lost or failures == PATIENCE:
                return
            # A short line may be found in many places.
            longest = max(box.width for box in lost)
            lost = sorted((box for box in lost if box.width > longest / 3), key=lambda box: box.top)
            tried.add(probe := lost[int(share * len(lost))])
            shift = finder.shift_of(probe)
            failures += shift is None or shift in comparison.levels or not self._carry(shift)

    def _carry(self, shift: Shift) -> bool:
        """Keep the lines that have moved so, and tell whether there are any."""
        comparison = self._comparison
        comparison.add(shift, comparison.measure(shift))
        if not (moved := [each.box for each in self._standing(shift)]):
            comparison.remove(shift)
            return False
        if shift.y:
            self._exits[shift] = Exit(comparison, shift, moved)
            comparison.add(shift, self._exits[shift].levels())
        self._settle([line for each in comparison.levels for line in self._standing(each)])
        return True

    def _settle(self, candidates: list[Kept]) -> None:
        """Where lines from two places land on each other, the shorter is a repeat or a part of the longer."""
        taken = np.full(self._comparison.contrast.shape, -1, np.int8)
        numbers = {shift: number for number, shift in enumerate(self._comparison.levels)}
        self.kept = []
        for each in sorted(candidates, key=lambda each: -round(each.box.width)):
            owners = taken[under(core(each.box))]
            if ((owners < 0) | (owners == numbers[each.shift])).all():
                owners[...] = numbers[each.shift]
                self.kept.append(each)

    def _drop_neighbours(self, new: Mask) -> None:
        """A character that is typed at a line's end, or a mark under it, changes none of its old pixels."""
        if new.any():
            self.drop([each for each in self.kept if new[under(_surroundings(each.box))].any()])

    def _doubt_what_is_coming_in(self, shift: Shift) -> None:
        """The part of a line that showed so far may have passed for clutter, as a large letter's top does."""
        comparison, moved = self._comparison, [each.box for each in self.kept if each.shift == shift]
        if not moved:
            return
        block, (rows, _) = union(moved), self.dirty.shape
        inside, columns = under(block)
        behind = np.s_[inside.stop - 1 :] if shift.y < 0 else np.s_[: inside.start + 1]
        revealed = np.zeros(rows, bool)
        revealed[behind] = comparison.changed[shift][behind, columns].any(axis=1)
        loose = self._clutter[shift] & comparison.changed[STILL] & (comparison.contrast > INKED)
        loose &= spread(revealed[:, None], TALLEST_TEXT)
        for start, stop in runs(revealed | loose.any(axis=1), WIDEST_GAP // CELL_HEIGHT):
            if revealed[start:stop].any():
                self.dirty[start:stop] |= loose[start:stop]


def _surroundings(box: Box[float]) -> Box[float]:
    """A tall box is a lone character, or a line that runs down."""
    across = REACH * min(box.height, 2 * box.width)
    down = REACH * box.width if box.height > 2 * box.width else CELL_HEIGHT
    return Box(box.left - across, box.top - down, box.right + across, box.bottom + down)
