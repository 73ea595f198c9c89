"""Joining a drop capital to its word."""

import re
from collections.abc import Iterator

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.geometry import bounds
from fleetocr.core.protocols import Reading, Recognizer
from fleetocr.layout.directions import as_complex
from fleetocr.layout.levelling import usual_height

# In heights of the lines beside it: the least height of a capital's box, and how far from it they start.
LEAST_HEIGHT, WIDEST_GAP = 1.5, 1.2
# In its own heights: the most that a capital's box is long, and the least that a line of prose is.
WIDEST_CAPITAL, SHORTEST_PROSE = 1.7, 3
# Alone, an I is a 1 and an O a 0. So a capital is read in a strip, shrunk, before the start of its line.
# In pixels: the strip's height and the capital's, and the length of the line's start.
STRIP, CAPITAL, CONTEXT = 48, 38, 6 * 48
SURE = 0.7

# A and I are words too, and print leaves the same gap after them. They begin the next letters if those
# cannot be an English word, or make a word that often opens a paragraph.
SYLLABLE = re.compile(
    r"([^aeiou]?|[bcfgps]l|[bcdfgpt]r|[cpstw]h|s[ckmnpqtw]|[dt]w|kn|wr|(s[chpt]|[ct]h)r|spl|sch)[aeiouy]"
)
OPENERS = re.compile(
    r"a(ny\w*|bout|bove|broad|cross|gain|gainst|go|head|las|lone|mid|mong|mongst|merica\w*|nother|part|re|round"
    r"|side|way|nal\w+|nim\w+|ll|u\w+)|i(deas?|deal\w*|magin\w+|nitial\w*|ron\w*|tal\w+|rish|reland)"
)


def join_initials(
    recognizer: Recognizer, pixels: Pixels, quads: Quads, readings: list[Reading], allowed: Mask | None
) -> tuple[Quads, list[Reading]]:
    """Each capital becomes the start of the first line beside it, whose quad then reaches back over it."""
    quads, readings, kept = quads.copy(), readings.copy(), np.ones(len(quads), bool)
    for capital, line in list(beside_lines(quads)):
        text = readings[line].text
        if len(readings[capital].text) > 1 or not text or not kept[capital]:
            continue
        strip = _strip(pixels, quads[capital], quads[line])
        [read] = recognizer.recognize(strip, np.array([bounds(strip).corners], np.float32), allowed)
        # A logo or a figure may stand so too, but not before a word's second letter.
        carries_on = text[0].islower() or text.split()[0].isupper()
        if not (carries_on and read.text[:1].isalpha() and read.char_confidences[0] > SURE):
            continue
        if read.text[1:].lstrip()[:1].lower() == text[0].lower():
            letter = read.text[0].upper()
            start = letter + " " * stands_alone(letter, text)
            quads[line], readings[line] = _prefixed(
                start, float(read.char_confidences[0]), quads[capital], quads[line], readings[line]
            )
            kept[capital] = False
    return quads[kept], [reading for reading, is_kept in zip(readings, kept, strict=True) if is_kept]


def beside_lines(quads: Quads) -> Iterator[tuple[int, int]]:
    """Each short box that two or more lines start beside, with the first of those lines."""
    lengths, heights = geometry.sizes(quads)
    lines = np.flatnonzero(lengths > SHORTEST_PROSE * heights)
    if len(lines) < 2:
        return
    starts = as_complex(quads[lines][:, ::3].mean(axis=1))
    large = (lengths < WIDEST_CAPITAL * heights) & (heights > LEAST_HEIGHT * usual_height(quads[lines]))
    corners, turns = as_complex(quads[:, 1]), as_complex(geometry.directions(quads)).conj() / lengths
    widest = WIDEST_GAP * heights[lines]
    for at in np.flatnonzero(large).tolist():
        places = (starts - corners[at]) * turns[at]
        near = np.flatnonzero(np.abs(places.real) < widest)
        if len(near) < 2:
            continue
        depths = places.imag[near]
        beside = (depths > 0) & (depths < heights[at])
        if beside.sum() >= 2:
            yield at, int(lines[near[beside][depths[beside].argmin()]])


def stands_alone(letter: str, rest: str) -> bool:
    word = re.split(r"[^\w-]", rest.lower())[0]
    return letter in "AI" and bool(SYLLABLE.match(word)) and not OPENERS.fullmatch(letter.lower() + word)


def _strip(pixels: Pixels, capital: Floats, line: Floats) -> Pixels:
    width = max(1, round(CAPITAL * np.divide(*geometry.sizes(capital[None])).item()))
    length = min(CONTEXT, round(STRIP * geometry.aspect(line)))
    strip, left = np.empty((STRIP, STRIP // 4 + width + length, 1), np.float32), STRIP // 4
    start = geometry.stretch(line, 0, length / STRIP / geometry.aspect(line))
    _native.warp_normalize(pixels, start, strip[:, -length:], (1,), (0,))
    strip[:, :-length] = np.median(strip[:, -length:])
    _native.warp_normalize(pixels, capital, strip[1 : 1 + CAPITAL, left : left + width], (1,), (0,))
    return strip.clip(0, 255).astype(np.uint8)


def _prefixed(
    start: str, sureness: float, capital: Floats, line: Floats, reading: Reading
) -> tuple[Floats, Reading]:
    along = geometry.directions(line[None])[0]
    back = float((line[0] - capital[0]) @ along / (along @ along))
    edge = back / (1 + back)
    first = Reading.unrivalled(start, sureness, [(0, edge), (edge, edge)][: len(start)])
    rest = reading.copy()
    rest.char_spans[:] = edge + (1 - edge) * reading.char_spans
    # The gap after a capital shows nothing, so no later step may make a space of it.
    rest.space_before[0] = 0
    return geometry.stretch(line, -back, 1), Reading.joined([(first, slice(None)), (rest, slice(None))])
