"""In tightly set text, the tail of a g or a q can pass for an accent on the line below."""

import re

import numpy as np

from fleetocr import layout
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.protocols import Padding, Reading, Recognizer, Thresholds

ACCENTED = re.compile("[\u00e0-\u017e]")


def check_accents(
    recognizer: Recognizer,
    pixels: Pixels,
    quads: Quads,
    readings: list[Reading],
    allowed: Mask | None,
    padding: Padding,
    thresholds: Thresholds,
) -> list[Reading]:
    """Read again, without its top padding, a line that has an unsure accent and that another reaches into."""
    unsure = {at: places for at, one in enumerate(readings) if (places := _unsure_accents(one, thresholds))}
    if not (unsure and (lines := sorted(layout.overhung(quads, padding).intersection(unsure)))):
        return readings
    trimmed = quads[lines]
    trimmed[:, :2] += np.float32(padding.edges) * (trimmed[:, :1:-1] - trimmed[:, :2])
    again = zip(lines, recognizer.recognize(pixels, trimmed, allowed), strict=True)
    better = {at: second for at, second in again if _corrects(readings[at], second, unsure[at])}
    return [better.get(at, reading) for at, reading in enumerate(readings)]


def _unsure_accents(reading: Reading, thresholds: Thresholds) -> set[int]:
    places = (match.start() for match in ACCENTED.finditer(reading.text))
    return {place for place in places if reading.char_confidences[place] < thresholds.doubtful_accent}


def _corrects(first: Reading, second: Reading, unsure: set[int]) -> bool:
    """Trimming can harm other letters, so only unsure accents may change, and only for surer letters."""
    if len(second.text) != len(first.text):
        return False
    changed = [place for place, letter in enumerate(first.text) if letter != second.text[place]]
    surer = (second.char_confidences[changed] > first.char_confidences[changed]).all()
    return bool(changed and surer and unsure.issuperset(changed))
