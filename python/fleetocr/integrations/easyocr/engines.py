"""The two families behind the stand-in's calls."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import groupby

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask, Pixels
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.errors import OptionError
from fleetocr.models.easyocr.beam import beam_search
from fleetocr.models.easyocr.detector import Detection, WordDetector
from fleetocr.models.easyocr.grouping import Corners, Grouping
from fleetocr.models.easyocr.recognizer import LineRecognizer, Retry

DECODERS = ("greedy", "beamsearch", "wordbeamsearch")

# A long PP-OCR line that rises by more than this part of its height would catch its neighbours if boxed.
MOST_DRIFT = 0.15


@dataclass(frozen=True, slots=True)
class Decoding:
    decoder: str = "greedy"
    beamWidth: int = 5


def find_lines(
    detector: Detector, pixels: Pixels, detection: Detection, grouping: Grouping
) -> tuple[list[Box[int]], list[Corners]]:
    if isinstance(detector, WordDetector):
        return grouping.lines(detector.words(pixels, detection))
    _require_defaults(detection)
    level, tilted = [], []
    for quad in detector.detect(pixels).tolist():
        (_, top), (_, top_right), _, (_, bottom) = quad
        if abs(top_right - top) <= MOST_DRIFT * (bottom - top) and grouping.is_level(quad):
            level.append(np.rint(quad).tolist())
        else:
            tilted.append(quad)
    # These boxes come with a margin, which stands for the default one.
    lines, more = replace(grouping, add_margin=grouping.add_margin - Grouping().add_margin).lines(level)
    return lines, tilted + more


def line_reader(
    recognizer: Recognizer, pixels: Pixels, allowed: Mask | None, decoding: Decoding, retry: Retry
) -> Callable[[Floats], tuple[str, float]]:
    """A function from a quad to its text and confidence."""
    if isinstance(recognizer, LineRecognizer):
        return lambda quad: _read_with_easyocr(recognizer, pixels, quad, allowed, decoding, retry)
    _require_defaults(replace(decoding, beamWidth=Decoding().beamWidth))
    _require_defaults(retry)

    def read(quad: Floats) -> tuple[str, float]:
        (reading,) = recognizer.recognize(pixels, quad[None], allowed)
        return reading.text, reading.confidence

    return read


def _read_with_easyocr(
    recognizer: LineRecognizer,
    pixels: Pixels,
    quad: Floats,
    allowed: Mask | None,
    decoding: Decoding,
    retry: Retry,
) -> tuple[str, float]:
    scan, alphabet = recognizer.scan(pixels, quad, allowed, retry), recognizer.alphabet
    if decoding.decoder == "greedy":
        text = "".join(alphabet[label] for label in _native.collapse_frames(*scan.frames)[0])
    elif decoding.decoder == "beamsearch":
        text = beam_search(scan.probabilities, alphabet, decoding.beamWidth)
    else:
        spaces = scan.frames.best == recognizer.space
        words = [list(word) for space, word in groupby(range(len(spaces)), spaces.__getitem__) if not space]
        text = " ".join(beam_search(scan.probabilities[word], alphabet, decoding.beamWidth) for word in words)
    return text, scan.confidence


def _require_defaults(options: Detection | Decoding | Retry) -> None:
    for field in fields(options):
        if (value := getattr(options, field.name)) != field.default:
            raise OptionError(
                f"{field.name}={value!r} applies only to model='easyocr'; leave it out for PP-OCR"
            )
