"""Lines that a recogniser is half sure of: letters in logos and scribbles, and lone brackets."""

import re

from fleetocr.core.protocols import Reading

# Most lines of letters that are less sure than this are no text. An unsure figure mostly is one.
GUESS = 0.65
ONLY_LETTERS = re.compile(r"\W*[A-Za-z][\WA-Za-z]*")
OPENING = {")": "(", "]": "[", "}": "{"}
# The confidence of a lone bracket that the page calls for.
CALLED_FOR = 0.75


def discounted(reading: Reading) -> Reading:
    """A guess is as sure as it is likely both to be text and to be right."""
    if reading.confidence < GUESS and ONLY_LETTERS.fullmatch(reading.text):
        return reading._replace(confidence=reading.confidence**2)
    return reading


def with_closing_brackets(readings: list[Reading]) -> list[Reading]:
    """Lone brackets are believed if the page leaves as many open."""
    lone = [at for at, one in enumerate(readings) if one.text in OPENING and 0 < one.confidence < CALLED_FOR]
    if not lone:
        return readings
    page, believed = "".join(reading.text for reading in readings), readings.copy()
    for at in lone:
        if page.count(readings[at].text) <= page.count(OPENING[readings[at].text]):
            believed[at] = readings[at]._replace(confidence=CALLED_FOR)
    return believed
