"""The two families behind the stand-in's calls."""

from collections.abc import Callable
from dataclasses import fields, replace
from itertools import groupby

import numpy as np

from fleetocr.core.arrays import Floats, Mask, Pixels
from fleetocr.core.curves import outlines
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.errors import OptionError
from fleetocr.models.easyocr.beam import beam_search
from fleetocr.models.easyocr.detector import Detection, WordDetector
from fleetocr.models.easyocr.grouping import Corners, Grouping
from fleetocr.models.easyocr.recognizer import LineRecognizer, Retry
from fleetocr.recognition import ctc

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


def line_reader(
    recognizer: Recognizer, pixels: Pixels, allowed: Mask | None, decoder: str, beam_width: int, retry: Retry
) -> Callable[[Floats], tuple[str, float]]:
    """A function from a quad to its text and confidence."""
    if not isinstance(recognizer, LineRecognizer):
        _require_default("decoder", decoder, "greedy")
        _require_defaults(retry)

    def read(quad: Floats) -> tuple[str, float]:
        if not isinstance(recognizer, LineRecognizer):
            (reading,) = recognizer.recognize(pixels, quad[None], allowed)
            return reading.text, reading.confidence
        scan, alphabet = recognizer.scan(pixels, quad, allowed, retry), recognizer.alphabet
        if decoder == "greedy":
            text = recognizer.decoder.spell(scan.frames)
        elif decoder == "beamsearch":
            text = beam_search(scan.probabilities, alphabet, beam_width)
        else:
            spaces = scan.frames[:, ctc.BEST] == recognizer.space
            words = [list(run) for space, run in groupby(range(len(spaces)), spaces.__getitem__) if not space]
            text = " ".join(beam_search(scan.probabilities[word], alphabet, beam_width) for word in words)
        return text, scan.confidence

    return read


def _require_defaults(options: Detection | Retry) -> None:
    for field in fields(options):
        _require_default(field.name, getattr(options, field.name), field.default)


def _require_default(name: str, value: object, default: object) -> None:
    if value != default:
        raise OptionError(f"{name}={value!r} applies only to model='easyocr'; leave it out for PP-OCR")
