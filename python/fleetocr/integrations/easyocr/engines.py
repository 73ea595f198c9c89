"""The two families behind the stand-in's calls."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import groupby

import numpy as np

from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.curves import outlines
from fleetocr.core.geometry import Box, aspect
from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.errors import OptionError
from fleetocr.models.easyocr.beam import beam_search
from fleetocr.models.easyocr.detector import Detection, WordDetector
from fleetocr.models.easyocr.grouping import Corners, Grouping
from fleetocr.models.easyocr.recognizer import LineRecognizer, Retry, Scan
from fleetocr.recognition import ctc
from fleetocr.recognition.proofreading import Proofreader

DECODERS = ("greedy", "beamsearch", "wordbeamsearch")

# A long PP-OCR line that rises by more than this part of its height would catch its neighbours if boxed.
MOST_DRIFT = 0.15


def find_lines(
    detector: Detector, pixels: Pixels, detection: Detection, grouping: Grouping
) -> tuple[list[Box[int]], list[Corners]]:
    if isinstance(detector, WordDetector):
        return grouping.lines(detector.words(pixels, detection))
    _require_defaults(detection)
    level, tilted = [], []
    for quad in outlines(detector.detect(pixels)).tolist():
        (_, top), (_, top_right), _, (_, bottom) = quad
        if abs(top_right - top) <= MOST_DRIFT * (bottom - top) and grouping.is_level(quad):
            level.append(np.rint(quad).tolist())
        else:
            tilted.append(quad)
    # These boxes come with a margin, which stands for the default one.
    lines, more = replace(grouping, add_margin=grouping.add_margin - Grouping().add_margin).lines(level)
    return lines, tilted + more


@dataclass(frozen=True, slots=True)
class Decoding:
    allowed: Mask | None
    decoder: str
    beam_width: int
    retry: Retry
    # The quarter turns anticlockwise at which each line is tried. The surest reading counts.
    turns: Sequence[int]

    def turned(self, quads: Quads) -> list[Quads]:
        """To turn a crop is to start from a later corner."""
        return [np.roll(quads, -turn, axis=-2) for turn in self.turns]


def read_with_easyocr(
    recognizer: LineRecognizer, pixels: Pixels, quads: Quads, decoding: Decoding, workers: Workers
) -> list[tuple[str, float]]:
    def read(quad: Floats) -> tuple[str, float]:
        scans = (
            recognizer.scan(pixels, way, decoding.allowed, decoding.retry) for way in decoding.turned(quad)
        )
        best = max(scans, key=lambda scan: scan.confidence)
        return _spelled(best, recognizer, decoding), best.confidence

    return workers.map_largest_first(read, list(quads), aspect)


def _spelled(scan: Scan, recognizer: LineRecognizer, decoding: Decoding) -> str:
    if decoding.decoder == "greedy":
        return recognizer.decoder.spell(scan.frames)
    search = partial(beam_search, alphabet=recognizer.alphabet, width=decoding.beam_width)
    if decoding.decoder == "beamsearch":
        return search(scan.probabilities)
    spaces = scan.frames[:, ctc.BEST] == recognizer.space
    words = [list(run) for space, run in groupby(range(len(spaces)), spaces.__getitem__) if not space]
    return " ".join(search(scan.probabilities[word]) for word in words)


def read_with_ppocr(
    recognizer: Recognizer, pixels: Pixels, quads: Quads, decoding: Decoding, cjk: bool
) -> list[tuple[str, float]]:
    """All at once, as the draft and the proofreader judge a line by the rest of its page."""
    _require_default("decoder", decoding.decoder, "greedy")
    _require_defaults(decoding.retry)
    ways = np.array(decoding.turned(quads))
    tries = [recognizer.recognize(pixels, way, decoding.allowed) for way in ways]
    best = np.argmax([[reading.confidence for reading in readings] for readings in tries], axis=0)
    _, readings = Proofreader(recognizer, decoding.allowed, cjk).proofread(
        pixels,
        ways[best, np.arange(len(quads))],
        [tries[way][at] for at, way in enumerate(best)],
        keep_quads=True,
    )
    return [(reading.text, float(reading.confidence)) for reading in readings]


def _require_defaults(options: Detection | Retry) -> None:
    for field in fields(options):
        _require_default(field.name, getattr(options, field.name), field.default)


def _require_default(name: str, value: object, default: object) -> None:
    if value != default:
        raise OptionError(f"{name}={value!r} applies only to model='easyocr'; leave it out for PP-OCR")
