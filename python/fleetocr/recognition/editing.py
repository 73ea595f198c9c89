"""Readings with some characters changed. A line stays as sure as it was, so that no change drops it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fleetocr.core.protocols import Reading


def with_characters(reading: Reading, changes: Mapping[int, tuple[str, float]]) -> Reading:
    """Each change is a character and its confidence. An empty one takes the character out."""
    if not changes:
        return reading
    characters, confidences = list(reading.text), reading.char_confidences.copy()
    for at, (character, confidence) in changes.items():
        characters[at], confidences[at] = character, confidence
    kept = np.array(list(map(bool, characters)))
    columns = [column[kept] for column in (confidences, *reading.columns[1:])]
    return replace(Reading.of("".join(characters), columns), confidence=reading.confidence)


def disbelieved(reading: Reading) -> Reading:
    return replace(reading, confidence=0.0, char_confidences=np.zeros_like(reading.char_confidences))
