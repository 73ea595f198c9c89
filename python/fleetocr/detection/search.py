"""Finding a picture's text at whatever scales it has, for any detector.

The first looks take the body text. Ink that they could not see is then a clue, and gets a closer or a more
distant look. Those are judged by whether their boxes read as text, and only text pays for more of them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, union
from fleetocr.detection import clues
from fleetocr.detection.clues import Clue
from fleetocr.detection.first import looks_at_print, overview
from fleetocr.detection.ink import Ink
from fleetocr.detection.looks import Look, Sight
from fleetocr.detection.merge import merge
from fleetocr.detection.overlap import covering, sides

# Gives the boxes in an area, in the picture's own pixels.
See = Callable[[Pixels, Box[int], float], Found]
# Tells which quads read as text with at least so many characters.
Reads = Callable[[Pixels, Quads, int], Mask]

# The search ends when this many more looks have been in vain than have found text.
PATIENCE = 4
# In overviews. A dearer first look must be earned by a sample.
DEAREST_UNPROVEN = 4
# A sample's length and height, in sizes of its text.
SAMPLE = 24, 10
# A look of more boxes than this is judged by this many.
JUDGED_BOXES = 4
MOST_CLUES = 3000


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
        self._found, self._thin = Found.of(), np.empty(0, bool)

    def run(self) -> Found:
        ink, sight = self._ink, self._sight
        looks = looks_at_print(ink, sight)
        if sum(look.cost for look in looks) > DEAREST_UNPROVEN * sight.overview:
            likeliest = clues.gather(ink, np.flatnonzero(ink.in_words & ~ink.ruled), 2)
            looks = looks if any(map(self._sample_reads, likeliest)) else []
        looks = looks or [overview(ink, sight)]
        parts = self._see_all(looks)
        self._found = Found.joined(parts)
        self._thin = np.concatenate(
            [self._are_thin(part, look) for part, look in zip(parts, looks, strict=True)]
        )
        unseen = np.flatnonzero(clues.out_of_sight(ink, looks, sight))
        if len(unseen):
            self._follow(clues.unexplained(ink, unseen, self._found.quads, self._thin), looks[0].zoom)
        return self._found

    def _follow(self, glyphs: np.ndarray, first_zoom: float) -> None:
        ink, sight = self._ink, self._sight
        # With no word among them, no kind of small text can be proven.
        if not ink.in_words[glyphs].any():
            glyphs = glyphs[ink.sizes[glyphs] * first_zoom > sight.largest_glyph]
        waiting, patience, proven = clues.gather(ink, glyphs, MOST_CLUES), PATIENCE, list[Clue]()
        while waiting and patience > 0:
            clue = waiting.pop(0)
            known = any(clue.is_like(kind) for kind in proven)
            is_huge = clue.size * first_zoom > sight.largest_glyph
            if not (clue.is_word or known or is_huge):
                continue
            area, waiting = clues.with_neighbours(clue, waiting)
            if self._look_at(clue, area, least_characters=1 if known else 2):
                patience += 1
                proven += [clue] * (not known)
            else:
                patience -= 1

    def _look_at(self, clue: Clue, area: Box[int], least_characters: int) -> bool:
        """Whether it found text."""
        ink, sight = self._ink, self._sight
        zoom = sight.zoom_for(clue.size)
        over = np.unique(covering(self._found.quads, ink.centres[clue.glyphs])[1])
        blurred = over[~self._thin[over] & (sides(self._found.quads[over])[0] > clue.size)][:JUDGED_BOXES]
        # The dots of dot-matrix print pass for small print, until the box over them reads.
        if len(blurred) and self._reads(self._found.quads[blurred], 4).all():
            return False
        barely_seen = self._found.quads[over[self._thin[over]]]
        area = union([area, *(Box.around(quad).outwards() for quad in barely_seen.tolist())])
        look = Look(area.grown(round(clues.SURROUND * clue.size)).within(ink.whole), zoom)
        if look.cost > sight.overview / 4 and not self._sample_reads(clue):
            return False
        new = self._see(look)
        new = new[self._judge(new.quads, least_characters)]
        keep_old, keep_new = merge(
            self._found.quads, self._thin, new.quads, lambda quads: self._reads(quads, 2)
        )
        self._found = Found.joined([self._found[keep_old], new[keep_new]])
        self._thin = np.concatenate([self._thin[keep_old], np.zeros(keep_new.sum(), bool)])
        return bool(keep_new.any())

    def _sample_reads(self, clue: Clue) -> bool:
        centres = self._ink.centres[clue.glyphs]
        x, y = centres[np.abs(centres - np.median(centres, axis=0)).sum(axis=1).argmin()].tolist()
        across, down = (side * clue.size / 2 for side in SAMPLE)
        reach = max(across, down)
        area = Box(x - reach, y - reach, x + reach, y + reach).outwards().within(self._ink.whole)
        quads = self._see(Look(area, self._sight.zoom_for(clue.size))).quads
        return bool(self._reads(quads[_longest(quads)], 3).any())

    def _judge(self, quads: Quads, least_characters: int) -> Mask:
        if len(quads) <= JUDGED_BOXES:
            return self._reads(quads, least_characters)
        return np.full(len(quads), self._reads(quads[_longest(quads)], 2).mean() >= 0.5)

    def _reads(self, quads: Quads, least_characters: int) -> Mask:
        return self._searcher.reads(self._pixels, quads, least_characters)

    def _are_thin(self, found: Found, look: Look) -> Mask:
        sight = self._sight
        return (sides(found.quads)[0] * look.zoom < sight.least_box) & (1.3 * look.zoom <= sight.most_zoom)

    def _see(self, look: Look) -> Found:
        return self._searcher.see(self._pixels, look.area.within(self._ink.whole), look.zoom)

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


def _longest(quads: Quads) -> np.ndarray:
    short, long = sides(quads)
    return np.argsort(short / long, kind="stable")[:JUDGED_BOXES]
