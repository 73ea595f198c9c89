"""Which way up a page and its lines are, judged by their shapes and by how well each way reads."""

from collections.abc import Callable

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer, Thresholds

# A page is judged by this many lines, each cut to this many heights, or by this many of their letters.
PROBE_LINES, PROBE_LENGTH, PROBE_LETTERS = 4, 8, 12
# A quad with one side this many times the other shows which way its text runs.
ELONGATED = 1.5
# A page is sideways when its tall lines hold this many times the text of its wide ones. Lone digits are tall
# too, so each must also give this much evidence.
MOSTLY, MORE_THAN_A_DIGIT = 2, 1.5
# Upside-down lines lose characters, while the rest may look sure. Upright ones have this many per height.
LEAST_DENSITY = 0.6
# In characters. A short word such as "pod" reads well either way up, a longer one seldom, a long one never.
SHORT_WORD, LONG_WORD = 3, 6
# Upside-down print gives hardly a sure line, so a page is upright if this share of its text is in them.
SURE_SHARE = 1 / 3
# In heights. So little text, as on a label, may read well by luck, so it must be as sure as a single line.
LITTLE_TEXT = 20
# Another way up must give this many times the evidence and this much more, as junk reads a little either way.
CLEAR_WIN, LEAD = 1.15, 0.5
# Noise gives less evidence than this for each character.
LEGIBLE = 0.6
# Height over length. A line this tall may be sideways, and so may a doubtful one that is only this tall.
TALL, TALLISH = 2, 1.2


def sideways_quarters(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> int:
    """1 or 3 if the page's text is turned that many quarters clockwise, else 0."""
    aspects = _aspects(quads)
    if (1 / aspects[aspects < 1 / ELONGATED]).sum() <= MOSTLY * aspects[aspects > ELONGATED].sum():
        return 0
    downwards = _probes(geometry.turned(quads, 1))
    down, up = _both_ways(recognizer.skim, pixels, downwards)
    readings = max(down, up, key=_evidence)
    if _evidence(readings) < MORE_THAN_A_DIGIT * len(readings):
        return 0
    if readings is up:
        return 3
    return 0 if _is_stacked(recognizer, pixels, downwards, down) else 1


def reads_as_upright(quads: Quads, readings: list[Reading], thresholds: Thresholds) -> bool:
    """Whether a page read too well to be upside down, so that it costs nothing more."""
    aspects = _aspects(quads)
    weights = np.where(aspects > ELONGATED, aspects, 0)
    counts = np.array([len(reading.text) - reading.text.count(" ") for reading in readings])
    confidences = np.where(counts < LEAST_DENSITY * weights, 0, [reading.confidence for reading in readings])
    sure, total = weights[(confidences > thresholds.sure_line) & (counts >= LONG_WORD)].sum(), weights.sum()
    sure_mean = thresholds.sure_line if total < LITTLE_TEXT else thresholds.sure_page
    return bool((confidences * weights).sum() >= sure_mean * total or sure > SURE_SHARE * total)


def is_upside_down(recognizer: Recognizer, pixels: Pixels, quads: Quads) -> bool:
    """Read a few lines both ways. The first is enough if it is upright by twice the lead."""
    probes = _probes(quads)
    upright, flipped = _both_ways(recognizer.skim, pixels, probes[:1])
    if _evidence(upright) > _to_beat(flipped) + LEAD:
        return False
    if len(probes) > 1:
        more_upright, more_flipped = _both_ways(recognizer.skim, pixels, probes[1:])
        upright, flipped = upright + more_upright, flipped + more_flipped
    return _evidence(flipped) > max(_to_beat(upright), LEGIBLE * sum(len(one.text) for one in flipped))


def turn_lines(
    recognizer: Recognizer,
    pixels: Pixels,
    quads: Quads,
    readings: list[Reading],
    allowed: Mask | None,
    thresholds: Thresholds,
) -> tuple[Quads, list[Reading]]:
    """Read tall and doubtful lines the other ways, and give each line's best quad and reading."""
    aspects = _aspects(quads)
    doubtful = np.array([reading.confidence < thresholds.doubtful_line for reading in readings], bool)
    tall = aspects < np.where(doubtful, 1 / TALLISH, 1 / TALL).astype(np.float32)
    # Under an allow-list, lines of other characters are doubtful whichever way up they are.
    flippable = doubtful & (aspects > SHORT_WORD) & (allowed is None)
    unsettled = {at: _to_beat([readings[at]]) for at in np.flatnonzero(tall | flippable)}
    best_quads, best = quads.copy(), readings.copy()
    for quarters, chosen in ((1, tall), (3, tall), (2, flippable)):
        if not (lines := [at for at in unsettled if chosen[at]]):
            continue
        turned = geometry.turned(quads[lines], quarters)
        for at, quad, new in zip(lines, turned, recognizer.recognize(pixels, turned, allowed), strict=True):
            clean = len(new.text) > SHORT_WORD and new.char_confidences.min() > thresholds.doubtful_line
            # One character shows no direction, and a lone upside-down line is so rare that it must be clean.
            if _evidence([new]) > unsettled[at] and (clean if quarters == 2 else len(new.text) > 1):
                best_quads[at], best[at], unsettled[at] = quad, new, _evidence([new])
                if clean and len(new.text) >= LONG_WORD:
                    del unsettled[at]
    return best_quads, best


def _aspects(quads: Quads) -> Floats:
    lengths, heights = geometry.sizes(quads)
    return lengths / heights


def _probes(quads: Quads) -> Quads:
    """The beginnings of some long lines, spread over the longer half."""
    aspects = _aspects(quads)
    longest = np.argsort(-aspects, kind="stable")[: (aspects > ELONGATED).sum() or 1]
    chosen = longest[:: max(1, len(longest) // (2 * PROBE_LINES))][:PROBE_LINES]
    return np.stack([geometry.stretch(quads[at], 0, min(1, PROBE_LENGTH / aspects[at])) for at in chosen])


def _both_ways(
    read: Callable[[Pixels, Quads], list[Reading]], pixels: Pixels, quads: Quads
) -> tuple[list[Reading], list[Reading]]:
    readings = read(pixels, np.concatenate([quads, geometry.turned(quads, 2)]))
    return readings[: len(quads)], readings[len(quads) :]


def _evidence(readings: list[Reading]) -> float:
    """About how many characters were read for sure."""
    return sum(float((reading.char_confidences**3).sum()) for reading in readings)


def _to_beat(readings: list[Reading]) -> float:
    return CLEAR_WIN * _evidence(readings) + LEAD


def _is_stacked(recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading]) -> bool:
    """Whether lines that run downwards have upright characters, as vertical Chinese and Japanese do."""
    letters, cells = [], []
    for quad, reading, length, height in zip(quads, readings, *geometry.sizes(quads), strict=True):
        reach = 0.55 * height / length  # A square cell, with a little to spare.
        for letter, centre in zip(reading.text, reading.char_spans.mean(axis=1), strict=True):
            if letter.isalnum():
                letters.append(letter)
                cells.append(geometry.stretch(quad, centre - reach, centre + reach))
    if not letters:
        return False
    every = 1 + len(letters) // PROBE_LETTERS
    letters = letters[::every]
    # Recognisers also read some characters that lie on their sides, but few that are upside down.
    # The cell of a narrow letter holds its neighbours too.
    upright, flipped = (
        sum(letter in cell.text for cell, letter in zip(way, letters, strict=True))
        for way in _both_ways(recognizer.recognize, pixels, geometry.turned(np.stack(cells[::every]), -1))
    )
    return upright > max(flipped, len(letters) / 2)
