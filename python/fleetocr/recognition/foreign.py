"""Text in a script that the recogniser lacks. It passes over such letters, or reads those that look Latin."""

import re
from collections.abc import Sequence

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer
from fleetocr.recognition.editing import disbelieved

# In heights. A shorter line, or less text on a page, shows too little to go by.
SHORTEST_LINE, LEAST_TEXT = 2.5, 12
# Characters for each height. A line that was read has more.
LEAST_DENSITY = 0.8
# Shares of a line's ink that lie far from any character: it is all read, has letters missing, is not read.
WHOLE, GAPPED, PASSED_OVER = 0.15, 0.25, 0.75
# A page is foreign if this share of its length has letters missing, or this much is under GUESSED too.
FOREIGN_SHARE, GUESSED_SHARE, GUESSED = 0.3, 0.85, 0.65
# On such a page, a line must be this sure.
SURE = 0.92
# These capitals, or a short word of these letters, may as well be Cyrillic or Greek.
TWINS_ONLY = re.compile(r"[ABCEHKMOPTXY3Α-Ω\W]+|[ABCEHKMNOPTXYZ3abcekmnopruvxy\W]{1,6}")
# An alphabet may have some Greek letters for formulae, but not those that words need.
GREEK, GREEK_IN_WORDS = re.compile("[α-ω]"), "άς"
# Upside down, Hebrew reads fairly surely as these. They are a quarter of English capitals.
UPTURNED_HEBREW, HEBREW_SHARE, LEAST_LETTERS = re.compile("[ACGILU]"), 0.55, 8
PROBE_LINES = 4


def disowned(quads: Quads, readings: list[Reading], unread: Floats, alphabet: Sequence[str]) -> list[Reading]:
    """Take the confidence from the lines in such a script. `unread` is each one's share of unread ink."""
    lengths, heights = geometry.sizes(quads)
    weights = np.where(lengths > SHORTEST_LINE * heights, lengths / heights, 0)
    confidences = np.array([reading.confidence for reading in readings])
    gapped = (unread > GAPPED) | [_is_partly_greek(reading.text, alphabet) for reading in readings]
    counts = np.array([len(reading.text.replace(" ", "")) for reading in readings])
    doomed = (unread > PASSED_OVER) & (counts < LEAST_DENSITY * weights)
    total, guessed = max(float(weights.sum()), LEAST_TEXT), gapped | (confidences < GUESSED)
    if weights[gapped].sum() > FOREIGN_SHARE * total or weights[guessed].sum() > GUESSED_SHARE * total:
        twins = [bool(TWINS_ONLY.fullmatch(reading.text)) for reading in readings]
        doomed = gapped | (unread > WHOLE) | (confidences < SURE) | twins
    return [disbelieved(reading) if lost else reading for reading, lost in zip(readings, doomed, strict=True)]


def is_hebrew(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> bool:
    """Whether a page that reads better upside down does so only because it is Hebrew."""
    lengths, heights = geometry.sizes(quads)
    longest = quads[np.argsort(-lengths / heights, kind="stable")[:PROBE_LINES]]
    readings = recognizer.recognize(pixels, geometry.turned(longest, 2))
    return 2 * sum(_is_upturned_hebrew(reading) for reading in readings) >= len(readings)


def _is_upturned_hebrew(reading: Reading) -> bool:
    letters = sum(map(str.isalpha, reading.text))
    alike = len(UPTURNED_HEBREW.findall(reading.text))
    return letters >= LEAST_LETTERS and alike > HEBREW_SHARE * letters and reading.confidence < SURE


def _is_partly_greek(text: str, alphabet: Sequence[str]) -> bool:
    mostly = not text.isascii() and 2 * len(GREEK.findall(text)) > max(2, sum(map(str.isalnum, text)))
    return mostly and not all(letter in alphabet for letter in GREEK_IN_WORDS)
