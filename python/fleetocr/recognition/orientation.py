"""Which way up a page and its lines are, judged by their shapes and by how well each way reads."""

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer

# A page is judged by this many lines, each cut to this many heights.
PROBE_LINES = 4
PROBE_LENGTH = 8
PROBE_LETTERS = 12

# A page is sideways when its tall lines hold this many times the text of its wide ones.
MOSTLY = 2

# Upside-down print reads with a confidence of 0.5 to 0.9.
PLAIN_LINE = 0.97
SURE_PAGE = 0.93
DOUBTFUL_LINE = 0.8
# Another way up must give this many times the evidence.
CLEAR_WIN = 1.15


def sideways_quarters(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> int:
    """1 or 3 if the page's text is turned that many quarters clockwise, else 0."""
    lengths, heights = geometry.sizes(quads)
    aspects = lengths / heights
    if (1 / aspects[aspects < 1 / 1.5]).sum() <= MOSTLY * aspects[aspects > 1.5].sum():
        return 0
    downwards = _probes(geometry.turned(quads, 1))
    down, up = _both_ways(recognizer, pixels, downwards)
    readings = max(down, up, key=_total_evidence)
    # Lone digits are tall too.
    if _total_evidence(readings) < 1.5 * len(readings):
        return 0
    if readings is up:
        return 3
    return 0 if _is_stacked(recognizer, pixels, downwards, down) else 1


def is_upside_down(recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading]) -> bool:
    """A page that read well costs nothing more."""
    lengths, heights = geometry.sizes(quads)
    weights = np.where(lengths > 1.5 * heights, lengths / heights, 0)
    confidences = np.array([reading.confidence for reading in readings])
    counts = np.array([len(reading.text) - reading.text.count(" ") for reading in readings])
    # Upside-down lines lose characters, while those that remain may look sure. So may a short word.
    confidences[counts < 0.6 * weights] = 0
    plain = (confidences > PLAIN_LINE) & (counts >= 6)
    if (confidences * weights).sum() >= SURE_PAGE * weights.sum() or weights[plain].sum() > weights.sum() / 3:
        return False
    probes = _probes(quads)
    upright, flipped = _both_ways(recognizer, pixels, probes[:1])
    if _total_evidence(upright) > CLEAR_WIN * _total_evidence(flipped) + 1:
        return False
    if len(probes) > 1:
        more_upright, more_flipped = _both_ways(recognizer, pixels, probes[1:])
        upright, flipped = upright + more_upright, flipped + more_flipped
    return _total_evidence(flipped) > CLEAR_WIN * _total_evidence(upright) + 0.5 and _is_sure(flipped)


def turn_lines(
    recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading], allowed: Mask | None
) -> None:
    """Read tall and doubtful lines the other ways, and replace the quad and reading of a clear winner."""
    lengths, heights = geometry.sizes(quads)
    aspects = lengths / heights
    doubtful = np.array([reading.confidence < DOUBTFUL_LINE for reading in readings], bool)
    tall = (aspects < 1 / 2) | (doubtful & (aspects < 1 / 1.2))
    # Under an allow-list, lines of other characters are doubtful whichever way up they are.
    flippable = doubtful & (aspects > 3) & (allowed is None)
    if not (tall.any() or flippable.any()):
        return
    as_found = quads.copy()
    to_beat = {at: CLEAR_WIN * _evidence(readings[at]) + 0.5 for at in np.flatnonzero(tall | flippable)}
    for quarters, chosen in ((1, tall), (3, tall), (2, flippable)):
        if not len(lines := np.flatnonzero(chosen)):
            continue
        turned = geometry.turned(as_found[lines], quarters)
        for at, quad, reading in zip(
            lines, turned, recognizer.recognize(pixels, turned, allowed), strict=True
        ):
            plain = len(reading.text) > 3 and reading.char_confidences.min() > DOUBTFUL_LINE
            if len(reading.text) > 1 and _evidence(reading) > to_beat[at] and (plain or quarters != 2):
                quads[at], readings[at], to_beat[at] = quad, reading, _evidence(reading)
                tall[at] &= not (plain and len(reading.text) > 5)


def _probes(quads: Quads) -> Quads:
    """The beginnings of some long lines, spread over the longer half."""
    lengths, heights = geometry.sizes(quads)
    aspects: Floats = lengths / heights
    longest: NDArray[np.intp] = np.argsort(-aspects, kind="stable")[: (aspects > 1.5).sum() or 1]
    chosen = longest[:: max(1, len(longest) // (2 * PROBE_LINES))][:PROBE_LINES]
    return np.stack([geometry.stretch(quads[at], 0, min(1, PROBE_LENGTH / aspects[at])) for at in chosen])


def _both_ways(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> tuple[list[Reading], list[Reading]]:
    readings = recognizer.recognize(pixels, np.concatenate([quads, geometry.turned(quads, 2)]))
    return readings[: len(quads)], readings[len(quads) :]


def _evidence(reading: Reading) -> float:
    """About how many characters were read for sure."""
    return float((reading.char_confidences**3).sum())


def _total_evidence(readings: list[Reading]) -> float:
    return sum(map(_evidence, readings))


def _is_sure(readings: list[Reading]) -> bool:
    return _total_evidence(readings) > 0.6 * sum(len(reading.text) for reading in readings)


def _is_stacked(recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading]) -> bool:
    """Whether lines that run downwards have upright characters, as vertical Chinese and Japanese do."""
    letters, cells = [], []
    for quad, reading, length, height in zip(quads, readings, *geometry.sizes(quads), strict=True):
        reach = 0.55 * height / length
        for letter, centre in zip(reading.text, reading.char_spans.mean(axis=1), strict=True):
            if letter.isalnum():
                letters.append(letter)
                cells.append(geometry.stretch(quad, centre - reach, centre + reach))
    if not letters:
        return False
    every = 1 + len(letters) // PROBE_LETTERS
    letters = letters[::every]
    # Recognisers also read some characters that lie on their sides, but few that are upside down.
    upright, flipped = (
        sum(cell.text == letter for cell, letter in zip(way, letters, strict=True))
        for way in _both_ways(recognizer, pixels, geometry.turned(np.stack(cells[::every]), -1))
    )
    return upright > max(flipped, len(letters) / 2)
