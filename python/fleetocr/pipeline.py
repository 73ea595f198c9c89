"""From pixels to lines: detect, orient, recognise. Then from lines, wherever they came from, to a Page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from fleetocr import layout
from fleetocr.concurrency.workers import together
from fleetocr.core import curves, geometry, words
from fleetocr.core.appearance import NO_GRAPHICS, Graphics, Style
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Quad
from fleetocr.core.protocols import Detector, Padding, Reading, Recognizer, Thresholds
from fleetocr.detection.dashes import without_dashed_rules
from fleetocr.detection.flattening import on_flat_paper
from fleetocr.detection.leaders import without_leaders
from fleetocr.detection.straightening import Straightened
from fleetocr.layout.appearance import graphics_in, styles_in
from fleetocr.layout.curl import pressed_flat
from fleetocr.layout.initials import join_initials
from fleetocr.layout.levelling import quads_of
from fleetocr.layout.marks import name_marks
from fleetocr.layout.ruling import may_be_misread
from fleetocr.layout.source import join_source_rows
from fleetocr.recognition import accents, foreign, orientation
from fleetocr.recognition.proofreading import Proofreader
from fleetocr.results import Line, Page, Timings


class Stopwatch(dict[str, float]):
    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self[name] = self.get(name, 0) + perf_counter() - start


@dataclass(frozen=True, slots=True)
class Pipeline:
    detector: Detector
    recognizer: Recognizer
    padding: Padding
    thresholds: Thresholds
    cjk: bool = True

    def read(self, pixels: Pixels, allowed: Mask | None = None, min_confidence: float = 0.5) -> Page:
        watch = Stopwatch()
        return self.page_of(pixels, *self.read_lines(pixels, allowed, watch), min_confidence, watch)

    def page_of(
        self, pixels: Pixels, quarters: int, lines: list[Line], min_confidence: float, watch: Stopwatch
    ) -> Page:
        """From what `read_lines` gives."""
        height, width = pixels.shape[:2]
        with watch.stage("order"):
            upright, quads = np.rot90(pixels, quarters), quads_of(lines)
            graphics, page = together(
                lambda: graphics_in(upright, quads).from_upright(quarters, width, height),
                lambda: assemble(
                    lines,
                    width,
                    height,
                    quarters,
                    self.padding,
                    min_confidence,
                    styles=styles_in(upright, quads, [line.text for line in lines]),
                ),
            )
            page = with_graphics(page, graphics, self.padding)
        return replace(page, timings=Timings(**watch))

    def read_lines(self, pixels: Pixels, allowed: Mask | None, watch: Stopwatch) -> tuple[int, list[Line]]:
        """How many quarters the page is turned, and all its lines, in no order, once it is turned back."""
        recognizer = self.recognizer
        with watch.stage("detect"):
            flat, quads = self._find_lines(pixels)
        with watch.stage("recognize"):
            quarters = orientation.sideways_quarters(recognizer, flat.pixels, quads)
            if not quarters:
                readings = recognizer.recognize(flat.pixels, quads, allowed)
                if not orientation.reads_as_upright(quads, readings, self.thresholds):
                    flipped = orientation.is_upside_down(recognizer, flat.pixels, quads)
                    quarters = 2 * (flipped and not foreign.is_hebrew(recognizer, flat.pixels, quads))
        if quarters:
            # The detector is best on upright text, so a turned page gives just what the upright one would.
            with watch.stage("detect"):
                flat, quads = self._find_lines(np.rot90(pixels, quarters))
        with watch.stage("recognize"):
            if quarters:
                readings = recognizer.recognize(flat.pixels, quads, allowed)
            return quarters, self._mend(flat, quads, readings, allowed)

    def read_found(
        self, pixels: Pixels, quads: Quads, rest: Sequence[str], allowed: Mask | None, watch: Stopwatch
    ) -> list[Line]:
        """Some of the detector's straight lines on an upright picture. `rest` is the text of the others."""
        if not len(quads):
            return []
        with watch.stage("detect"):
            flat, quads = self._cut_lines(pixels, Found.of(quads))
        with watch.stage("recognize"):
            return self._mend(flat, quads, self.recognizer.recognize(pixels, quads, allowed), allowed, rest)

    def detect(self, pixels: Pixels) -> tuple[Quad, ...]:
        flat, quads = self._find_lines(pixels)
        found = flat.restore(quads)
        places = layout.reading_order(layout.find_blocks(pressed_flat(found), self.padding))
        return tuple(_as_tuples(curves.outlines(found)[[at for at, _, _ in places]]))

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> tuple[Line, ...]:
        first = self.recognizer.recognize(pixels, quads, allowed)
        lines = self._finish(pixels, quads, first, allowed, keep_quads=True)
        corners = _as_tuples(quads_of(lines))
        return tuple(replace(line, quad=corners[row], row=row) for row, line in enumerate(lines))

    def _find_lines(self, pixels: Pixels) -> tuple[Straightened, Quads]:
        found = on_flat_paper(self.detector.detect, pixels)
        if (clean := without_dashed_rules(pixels, found.quads)) is not None:
            pixels, found = clean, on_flat_paper(self.detector.detect, clean)
        return self._cut_lines(pixels, found)

    def _cut_lines(self, pixels: Pixels, found: Found) -> tuple[Straightened, Quads]:
        """The quads lie on the straightened picture."""
        flat = Straightened(pixels, found)
        quads = without_leaders(flat.pixels, flat.quads)
        places = pressed_flat(flat.restore(quads))
        return flat, layout.split_at_gutters(flat.pixels, quads, self.padding, places)

    def _mend(
        self,
        flat: Straightened,
        quads: Quads,
        readings: list[Reading],
        allowed: Mask | None,
        rest: Sequence[str] = (),
    ) -> list[Line]:
        recognizer, pixels = self.recognizer, flat.pixels
        quads, readings = join_initials(recognizer, pixels, quads, readings, allowed)
        quads, readings = join_source_rows(recognizer, pixels, quads, readings, allowed, self.padding, rest)
        readings = name_marks(recognizer, pixels, quads, readings, allowed)
        return _on_their_curves(self._finish(pixels, quads, readings, allowed), flat)

    def _finish(
        self,
        pixels: Pixels,
        quads: Quads,
        first: list[Reading],
        allowed: Mask | None,
        keep_quads: bool = False,
    ) -> list[Line]:
        recognizer, padding, thresholds = self.recognizer, self.padding, self.thresholds
        quads, readings = orientation.turn_lines(recognizer, pixels, quads, first, allowed, thresholds)
        readings = accents.check_accents(recognizer, pixels, quads, readings, allowed, padding, thresholds)
        proofreader = Proofreader(recognizer, allowed, self.cjk)
        quads, readings = proofreader.proofread(pixels, quads, readings, keep_quads=keep_quads)
        details = words.pack(readings, padding)
        return [
            Line(reading.text, float(reading.confidence), quad, detail=detail)
            for reading, quad, detail in zip(readings, quads.tolist(), details, strict=True)
        ]


def assemble(
    lines: Sequence[Line],
    width: int,
    height: int,
    quarters: int,
    padding: Padding,
    min_confidence: float,
    graphics: Graphics = NO_GRAPHICS,
    styles: Sequence[Style | None] = (),
) -> Page:
    """Order the lines and drop the unsure ones. All that is given lies on `np.rot90(picture, quarters)`."""
    quads, styles = quads_of(lines), styles or [line.style for line in lines]
    unsure = {at for at, line in enumerate(lines) if not (line.text and line.confidence >= min_confidence)}
    blocks = layout.find_blocks(
        pressed_flat(_shapes_of(lines, quads)), padding, [line.text for line in lines], unsure
    )
    corners = _as_tuples(geometry.from_upright(quads, quarters, width, height))
    kept = tuple(
        _placed(lines[at], corners[at], row, paragraph, styles[at])
        for at, row, paragraph in layout.reading_order(blocks)
    )
    unread = sorted(unsure, key=lambda at: quads[at, 0, ::-1].tolist())
    page = Page(kept, width, height, 90 * quarters, unread=tuple(corners[at] for at in unread))
    return with_graphics(page, graphics.from_upright(quarters, width, height), padding)


def with_graphics(page: Page, graphics: Graphics, padding: Padding) -> Page:
    """Lines are ordered while the rules are found, and again only if a ruled table then proves misread."""
    lines = page.lines
    if may_be_misread(lines, graphics.rules):
        from fleetocr.layout.tables import find_misread_tables

        if tables := find_misread_tables(lines, graphics, padding):
            quads, texts = pressed_flat(_shapes_of(lines, quads_of(lines))), [line.text for line in lines]
            places = layout.reading_order(layout.find_blocks(quads, padding, texts, tables=tables))
            lines = tuple(replace(lines[at], row=row, paragraph=paragraph) for at, row, paragraph in places)
    return replace(page, lines=lines, graphics=graphics)


def _placed(line: Line, quad: Quad, row: int, paragraph: int, style: Style | None) -> Line:
    """In half the time that `replace` takes."""
    return Line(
        line.text, line.confidence, quad, row, paragraph, line.detail, origin=line.origin, style=style
    )


def _on_their_curves(lines: list[Line], flat: Straightened) -> list[Line]:
    """A curved line's quad holds all of it, and its bends go with its characters."""
    quads = quads_of(lines)
    found = flat.restore(quads)
    outlines = curves.outlines(found)
    for at in np.flatnonzero((outlines != quads).any(axis=(1, 2))):
        detail = lines[at].detail
        if isinstance(detail, bytes) and geometry.aspect(found.quads[at]) > 1:
            detail = words.with_bends(detail, found.bends[at])
        lines[at] = replace(lines[at], quad=outlines[at].tolist(), detail=detail)
    return lines


def _shapes_of(lines: Sequence[Line], outlines: Quads) -> Found:
    found = Found.of(outlines.copy())
    for at, line in enumerate(lines):
        if isinstance(line.detail, bytes) and (bends := words.bends_of(line.text, line.detail)) is not None:
            found.quads[at], found.bends[at] = curves.spine(outlines[at], bends), bends
    return found


def _as_tuples(quads: Quads) -> list[Quad]:
    corners = quads.astype(float).round(2).reshape(-1, 8).tolist()
    return [((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in corners]
