"""From pixels to lines: detect, orient, recognise, order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from fleetocr import layout
from fleetocr.core import geometry, words
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.geometry import Quad
from fleetocr.core.protocols import Detector, Reading, Recognizer
from fleetocr.recognition import accents, orientation
from fleetocr.recognition.spaces import restore_spaces
from fleetocr.results import Line, Page, Timings


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = dict.fromkeys(Timings._fields, 0.0)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.seconds[name] += perf_counter() - start


@dataclass(frozen=True, slots=True)
class Pipeline:
    detector: Detector
    recognizer: Recognizer

    def read(self, pixels: Pixels, allowed: Mask | None = None, min_confidence: float = 0.5) -> Page:
        height, width = pixels.shape[:2]
        watch = Stopwatch()
        quarters, quads, readings = self._read_upright(pixels, allowed, watch)
        with watch.stage("order"):
            kept = [at for at, one in enumerate(readings) if one.text and one.confidence >= min_confidence]
            quads, readings = quads[kept], [readings[at] for at in kept]
            corners = _as_tuples(geometry.from_upright(quads, quarters, width, height))
            places = layout.reading_order(quads, [reading.text for reading in readings])
            lines = tuple(_line(readings[at], corners[at], row, paragraph) for at, row, paragraph in places)
        return Page(lines, width, height, 90 * quarters, timings=Timings(**watch.seconds))

    def detect(self, pixels: Pixels) -> tuple[Quad, ...]:
        quads = self._find_lines(pixels)
        return tuple(_as_tuples(quads[[place.line for place in layout.reading_order(quads)]]))

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> tuple[Line, ...]:
        readings = self._finish(pixels, quads, self.recognizer.recognize(pixels, quads, allowed), allowed)
        return tuple(map(_line, readings, _as_tuples(quads), range(len(quads))))

    def _read_upright(
        self, pixels: Pixels, allowed: Mask | None, watch: Stopwatch
    ) -> tuple[int, Quads, list[Reading]]:
        """How many quarters the page is turned, and its lines once it is turned back."""
        recognizer = self.recognizer
        with watch.stage("detect"):
            quads = self._find_lines(pixels)
        with watch.stage("recognize"):
            quarters = orientation.sideways_quarters(recognizer, pixels, quads)
            if not quarters:
                readings = recognizer.recognize(pixels, quads, allowed)
                quarters = 2 * orientation.is_upside_down(recognizer, pixels, quads, readings)
        if quarters:
            # The detector is best on upright text, so a turned page gives just what the upright one would.
            pixels = np.rot90(pixels, quarters)
            with watch.stage("detect"):
                quads = self._find_lines(pixels)
        with watch.stage("recognize"):
            if quarters:
                readings = recognizer.recognize(pixels, quads, allowed)
            return quarters, quads, self._finish(pixels, quads, readings, allowed)

    def _find_lines(self, pixels: Pixels) -> Quads:
        return layout.split_at_gutters(pixels, self.detector.detect(pixels))

    def _finish(
        self, pixels: Pixels, quads: Quads, readings: list[Reading], allowed: Mask | None
    ) -> list[Reading]:
        orientation.turn_lines(self.recognizer, pixels, quads, readings, allowed)
        accents.check_accents(self.recognizer, pixels, quads, readings, allowed)
        if allowed is not None and not allowed[self.recognizer.alphabet.index(" ")]:
            return readings
        return [restore_spaces(reading) for reading in readings]


def _line(reading: Reading, quad: Quad, row: int, paragraph: int = 0) -> Line:
    return Line(reading.text, float(reading.confidence), quad, row, paragraph, words.pack(reading))


def _as_tuples(quads: Quads) -> list[Quad]:
    corners = quads.astype(float).round(2).reshape(-1, 8).tolist()
    return [((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in corners]
