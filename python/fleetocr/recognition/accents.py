"""In tightly set text, the tail of a g or a q can pass for an accent on the line below."""

import re

import numpy as np

from fleetocr import layout
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer

ACCENTED = re.compile("[\u00e0-\u017e]")
SURE = 0.97
# In line heights. A box stands about this far above its ink, and a true accent is part of the ink.
TRIM = 0.1


def check_accents(
    recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading], allowed: Mask | None
) -> None:
    """Read again, without its top edge, a line that has an unsure accent and that another reaches into."""
    unsure = {at: places for at, reading in enumerate(readings) if (places := _unsure_accents(reading))}
    lines = sorted(layout.overhung(quads).intersection(unsure)) if unsure else []
    if not lines:
        return
    trimmed = quads[lines]
    trimmed[:, :2] += np.float32(TRIM) * (trimmed[:, :1:-1] - trimmed[:, :2])
    for at, second in zip(lines, recognizer.recognize(pixels, trimmed, allowed), strict=True):
        first = readings[at]
        if len(second.text) == len(first.text):
            changed = [place for place, letter in enumerate(first.text) if letter != second.text[place]]
            surer = (second.char_confidences[changed] > first.char_confidences[changed]).all()
            if changed and surer and set(changed) <= unsure[at]:
                readings[at] = second


def _unsure_accents(reading: Reading) -> set[int]:
    places = (match.start() for match in ACCENTED.finditer(reading.text))
    return {place for place in places if reading.char_confidences[place] < SURE}
