"""Readings with some characters changed. A line stays as sure as it was, so that no change drops it."""

from collections.abc import Mapping

from fleetocr.core.protocols import CONFIDENCE, Reading


def with_characters(reading: Reading, changes: Mapping[int, tuple[str, float]]) -> Reading:
    """Each change is a character and its confidence. An empty one takes the character out."""
    if not changes:
        return reading
    characters, table = list(reading.text), reading.table.copy()
    for at, (character, confidence) in changes.items():
        characters[at], table[at, CONFIDENCE] = character, confidence
    kept = table[list(map(bool, characters))]
    return Reading.of("".join(characters), kept)._replace(confidence=reading.confidence)


def disbelieved(reading: Reading) -> Reading:
    unsure = reading.copy()._replace(confidence=0.0)
    unsure.char_confidences[:] = 0
    return unsure
