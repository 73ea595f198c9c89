"""A recogniser finds letters in logos, ornaments and scribbles, and is half sure of them."""

import re
from dataclasses import replace

from fleetocr.core.protocols import Reading

# Most lines of letters that are less sure than this are no text. An unsure figure mostly is one.
GUESS = 0.65
ONLY_LETTERS = re.compile(r"\W*[A-Za-z][\WA-Za-z]*")


def discounted(reading: Reading) -> Reading:
    """A guess is as sure as it is likely both to be text and to be right."""
    if reading.confidence < GUESS and ONLY_LETTERS.fullmatch(reading.text):
        return replace(reading, confidence=reading.confidence**2)
    return reading
