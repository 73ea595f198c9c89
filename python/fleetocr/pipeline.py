"""From pixels to lines: detect, recognise, order."""

from dataclasses import dataclass
from time import perf_counter

from fleetocr import layout, words
from fleetocr.arrays import Mask, Pixels, Quads
from fleetocr.models.protocols import Detector, Reading, Recognizer
from fleetocr.results import Line, Page, Quad, Timings


@dataclass(frozen=True, slots=True)
class Pipeline:
    detector: Detector
    recognizer: Recognizer

    def read(self, pixels: Pixels, allowed: Mask | None = None, min_confidence: float = 0.5) -> Page:
        start = perf_counter()
        quads = self.detector.detect(pixels)
        detected = perf_counter()
        readings = self.recognizer.recognize(pixels, quads, allowed)
        recognized = perf_counter()
        kept = [
            at for at, one in enumerate(readings) if one.text.strip() and one.confidence >= min_confidence
        ]
        corners = _as_tuples(quads[kept])
        lines = tuple(
            _line(readings[kept[at]], corners[at], row, paragraph)
            for at, row, paragraph in layout.reading_order(quads[kept])
        )
        timings = Timings(0.0, detected - start, recognized - detected, perf_counter() - recognized)
        return Page(lines, pixels.shape[1], pixels.shape[0], timings=timings)

    def detect(self, pixels: Pixels) -> tuple[Quad, ...]:
        quads = self.detector.detect(pixels)
        return tuple(_as_tuples(quads[[at for at, _, _ in layout.reading_order(quads)]]))

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> tuple[Line, ...]:
        readings = self.recognizer.recognize(pixels, quads, allowed)
        return tuple(map(_line, readings, _as_tuples(quads), range(len(quads))))


def _line(reading: Reading, quad: Quad, row: int, paragraph: int = 0) -> Line:
    return Line(reading.text, float(reading.confidence), quad, row, paragraph, words.pack(reading))


def _as_tuples(quads: Quads) -> list[Quad]:
    corners = quads.astype(float).round(2).reshape(-1, 8).tolist()
    return [((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in corners]
