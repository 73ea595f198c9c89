"""Finding a picture's text at whatever scales it has, for any detector.

The first looks take the body text. Ink that they could not see is then a clue, and gets a closer or a more
distant look. Those are judged by whether their boxes read as text, and only text pays for more of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.covering import covering
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, bounds, union
from fleetocr.detection import clues
from fleetocr.detection.clues import Clue
from fleetocr.detection.first import looks_at_print, overview
from fleetocr.detection.ink import Ink, outline
from fleetocr.detection.looks import CLOSER, Look, Sight
from fleetocr.detection.merge import merge
from fleetocr.detection.overlap import sides
from fleetocr.detection.tilt import levelled, rotated, tilt_of

# Gives the boxes in an area, in the picture's own pixels.
See = Callable[[Pixels, Box[int], float], Found]
# Tells which quads read as text with at least so many characters.
Reads = Callable[[Pixels, Quads, int], Mask]

# The search ends when this many more looks have been in vain than have found text.
PATIENCE = 4
# In overviews. A dearer first look must be earned by a sample.
DEAREST_UNPROVEN = 4
# In sizes of its text.
SAMPLE_SIDE = 24
# A look of more boxes than this is judged by this many.
JUDGED_BOXES = 4
# How often a look is widened, and by how many thicknesses of the line that it cut.
MOST_WIDENINGS, WIDENING = 2, 8
# A character by itself has no neighbours to give it away, so it is seen this much larger.
LONE_ZOOM = 2.5


@dataclass(frozen=True, slots=True)
class Searcher:
    """What a family brings to the search."""

    sight: Sight
    see: See
    reads: Reads
    workers: Workers


class Search:
    def __init__(self, searcher: Searcher, pixels: Pixels, ink: Ink) -> None:
        self._searcher, self._sight, self._pixels, self._ink = searcher, searcher.sight, pixels, ink
        # With the zoom of the look that gave each.
        self._found, self._zooms = Found.of(), np.empty(0)

    def run(self) -> Found:
        ink, sight = self._ink, self._sight
        looks = looks_at_print(ink, sight)
        if sum(look.cost for look in looks) > DEAREST_UNPROVEN * sight.overview:
            likeliest = clues.gather(ink, np.flatnonzero(ink.in_words & ~ink.ruled), 2)
            looks = looks if any(len(self._sample(clue)) for clue in likeliest) else []
        looks = looks or [overview(ink, sight)]
        parts = self._see_all(looks)
        self._found = Found.joined(parts)
        self._zooms = np.repeat([look.zoom for look in looks], list(map(len, parts)))
        self._follow(clues.find_clues(ink, looks, self._well_seen(), sight))
        # If closer looks found most of the text, the first were so coarse that they may have boxed shapes.
        coarse = self._zooms <= max(look.zoom for look in looks)
        short, long = sides(self._found.quads)
        if (long / short)[~coarse].sum() > (long / short)[coarse].sum():
            kept = ~coarse
            kept[coarse] = self._reads(self._found.quads[coarse], 2)
            return self._found[kept]
        return self._found

    def _follow(self, waiting: list[Clue]) -> None:
        patience, proven = PATIENCE, list[Clue]()
        while waiting and patience > 0:
            clue = waiting.pop(0)
            known = any(clue.is_like(kind) for kind in proven)
            promising = known or (clue.stands_alone and not clues.is_clutter(self._ink, clue))
            if promising and not (proven and self._explains(self._well_seen(), clue, 2 / 3)):
                glyphs, waiting = clues.with_neighbours(clue, waiting)
                lenient = known or clues.is_set_apart(self._ink, clue)
                is_text = self._look_at(clue, glyphs, least_characters=1 if lenient else 2)
                patience += 1 if is_text else -1
                proven += [clue] * (is_text and not known)

    def _look_at(self, clue: Clue, glyphs: NDArray[np.intp], least_characters: int) -> bool:
        """Whether it found text."""
        ink, sight, old = self._ink, self._sight, self._found.quads
        glyph, over = covering(old, ink.centres[clue.glyphs])
        thick = ((sides(old)[0] > clues.PARAGRAPH * clue.size) & ~self._barely_seen())[over]
        # The dots of dot-matrix print pass for small print, until the boxes over them read.
        if len(set(glyph[thick])) > len(clue.glyphs) / 2 and self._mostly_read(old[np.unique(over[thick])]):
            return False
        size = clue.size / (LONE_ZOOM if clues.is_set_apart(ink, clue) else 1)
        surround, zoom = round(clues.SURROUND * size), sight.zoom_for(size)
        area = union(
            [outline(ink.boxes[glyphs]), *_outlines(old[np.unique(over[self._barely_seen()[over]])])]
        )
        look = Look(area.grown(surround).within(ink.whole), zoom)
        if look.cost > 2 * (SAMPLE_SIDE * sight.glyph) ** 2:
            if not len(sample := self._sample(clue)):
                return False
            if tilt := tilt_of(sample):
                centres, reach = rotated(ink.centres[glyphs], -tilt), ink.lengths[glyphs, None] / 2
                look = Look(
                    outline(np.hstack([centres - reach, centres + reach])).grown(surround), zoom, tilt
                )
        new = self._see_whole_lines(look, clue, glyphs, least_characters)
        farther = self._zooms * CLOSER <= look.zoom
        keep_old, keep_new = merge(old, farther, new.quads, lambda quads: self._reads(quads, 2))
        self._found = Found.joined([self._found[keep_old], new[keep_new]])
        self._zooms = np.append(self._zooms[keep_old], np.full(keep_new.sum(), look.zoom))
        return bool(keep_new.any())

    def _see_whole_lines(
        self, look: Look, clue: Clue, glyphs: NDArray[np.intp], least_characters: int
    ) -> Found:
        """The boxes that read as text. The look is widened while its edge cuts a line of these glyphs."""
        found = self._see(look)
        # Boxes on the text around a clue say nothing for it.
        if not self._explains(found.quads, clue, 1 / 3):
            return Found.of()
        own = self._holding(found.quads, glyphs)
        if own.sum() > JUDGED_BOXES and not self._mostly_read(found.quads[own]):
            return Found.of()
        for _ in range(MOST_WIDENINGS):
            wider = self._widened(look, found.quads[own])
            if not look.cost < wider.cost <= 2 * look.cost + self._sight.overview / 4:
                break
            look, found = wider, self._see(wider)
            own = self._holding(found.quads, glyphs)
        kept = own | ~self._near_edge(look, found.quads)
        # A wide look also boxes a little of the clutter around its text.
        unproven = kept & (~own | (own.sum() <= JUDGED_BOXES))
        kept[unproven] = self._reads(found.quads[unproven], least_characters)
        return found[kept] if (kept & own).any() else Found.of()

    def _holding(self, quads: Quads, glyphs: NDArray[np.intp]) -> Mask:
        return np.bincount(covering(quads, self._ink.centres[glyphs])[1], minlength=len(quads)) > 0

    def _room(self, look: Look) -> Box[int]:
        return look.area.grown(look.area.width + look.area.height) if look.tilt else self._ink.whole

    def _near_edge(self, look: Look, quads: Quads) -> Mask:
        """The boxes that an edge of the look may have cut, unless it is the picture's edge too."""
        level, reach, room = rotated(quads, -look.tilt), sides(quads)[0][:, None] / 2, self._room(look)
        starts, ends = (
            np.maximum(level.min(axis=1) - reach, room[:2]),
            np.minimum(level.max(axis=1) + reach, room[2:]),
        )
        near: Mask = ((starts < look.area[:2]) | (ends > look.area[2:])).any(axis=1)
        return near

    def _widened(self, look: Look, quads: Quads) -> Look:
        """With room for the rest of each line that it may have cut."""
        cut, areas = rotated(quads[self._near_edge(look, quads)], -look.tilt), [look.area]
        for box, thickness in zip(_outlines(cut), sides(cut)[0].astype(int).tolist(), strict=True):
            across, down = (WIDENING * thickness, thickness)[:: 1 if box.width > box.height else -1]
            areas.append(Box(box.left - across, box.top - down, box.right + across, box.bottom + down))
        return look._replace(area=union(areas).within(self._room(look)))

    def _sample(self, clue: Clue) -> Quads:
        """Some boxes from the middle of a clue that read as text."""
        centres = self._ink.centres[clue.glyphs]
        x, y = centres[np.abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin()].tolist()
        reach = SAMPLE_SIDE / 2 * clue.size
        area = Box(x - reach, y - reach, x + reach, y + reach).outwards().within(self._ink.whole)
        quads = self._see(Look(area, self._sight.zoom_for(clue.size))).quads
        quads = quads[_longest(quads)]
        return quads[self._reads(quads, 3)]

    def _explains(self, quads: Quads, clue: Clue, share: float) -> bool:
        return len(clues.accounted_for(self._ink, clue.glyphs, quads)) >= share * len(clue.glyphs)

    def _well_seen(self) -> Quads:
        return self._found.quads[~self._barely_seen()]

    def _mostly_read(self, quads: Quads) -> bool:
        return bool(self._reads(quads[_longest(quads)], 2).mean() >= 0.5)

    def _reads(self, quads: Quads, least_characters: int) -> Mask:
        return self._searcher.reads(self._pixels, quads, least_characters)

    def _barely_seen(self) -> Mask:
        sight, zooms = self._sight, self._zooms
        barely: Mask = (sides(self._found.quads)[0] * zooms < sight.least_box) & (
            CLOSER * zooms <= sight.most_zoom
        )
        return barely

    def _see(self, look: Look) -> Found:
        area, zoom, tilt = look
        if not tilt:
            return self._searcher.see(self._pixels, area, zoom)
        level = levelled(self._pixels, area, zoom, tilt)
        found = self._searcher.see(level, bounds(level), 1)
        steps = np.array([area.width / level.shape[1], area.height / level.shape[0]], np.float32)
        quads = rotated(found.quads * steps + np.array(area[:2], np.float32), tilt)
        return replace(found, quads=quads.clip(0, np.array(self._ink.whole[2:], np.float32)))

    def _see_all(self, looks: list[Look]) -> list[Found]:
        """Small looks go faster with a thread each, but a large one would keep the others waiting."""
        workers = self._searcher.workers
        large = sum(look.cost for look in looks) / (2 * workers.threads)
        alone = {look: self._see(look) for look in looks if look.cost > large}
        small = [look for look in looks if look not in alone]
        together = dict(
            zip(small, workers.map_largest_first(self._see, small, lambda look: look.cost), strict=True)
        )
        return [alone[look] if look in alone else together[look] for look in looks]


def _outlines(quads: Quads) -> list[Box[int]]:
    return [Box.around(quad).outwards() for quad in quads.tolist()]


def _longest(quads: Quads) -> NDArray[np.intp]:
    short, long = sides(quads)
    return np.argsort(short / long, kind="stable")[:JUDGED_BOXES]
