"""Where invisible words must stand for PDF readers to find, order and select them.

Points are complex numbers, in the page's pixels.
"""

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, starmap
from statistics import median
from typing import NamedTuple

from fleetocr.core.scripts import is_cjk
from fleetocr.core.words import WORD
from fleetocr.layout.sheet import PADDING
from fleetocr.results import Line

# The share of a word's box that lies under its baseline.
DESCENT = 0.2
# In heights of that box. With a smaller font, PDF readers take each line for a block of its own.
FONT_SIZE = 1.1
# How far the words of one run may drift, in heights.
STEP = 0.6


class Term(NamedTuple):
    """A word, or one Chinese or Japanese character."""

    text: str
    # Whether a space or the end of the line follows it.
    spaced: bool
    # The middles of its two ends.
    start: complex
    end: complex
    height: float

    @property
    def centre(self) -> complex:
        return (self.start + self.end) / 2


class Run(NamedTuple):
    """Terms that share a baseline. Points divided by `heading` stand upright."""

    terms: Sequence[Term]
    heading: complex
    height: float

    @property
    def is_level(self) -> bool:
        return not (self.heading.real and self.heading.imag)

    @property
    def baseline(self) -> float:
        middles = [(term.centre / self.heading).imag for term in self.terms]
        return (min(middles) + max(middles)) / 2 + (0.5 - DESCENT) * self.height


def terms_of(line: Line) -> list[Term]:
    matches, words = list(re.finditer(WORD, line.text)), line.words
    places: Iterable[tuple[complex, complex, float]] = (
        (_axis(word.quad) for word in words) if len(words) == len(matches) else _spread(line, matches)
    )
    return [
        Term(match[0], not line.text[match.end() : match.end() + 1].strip(), *place)
        for match, place in zip(matches, places, strict=True)
    ]


def _axis(quad: Iterable[Sequence[float]]) -> tuple[complex, complex, float]:
    a, b, c, d = starmap(complex, quad)
    return (a + d) / 2, (b + c) / 2, max(1.0, abs(d - a))


def _spread(line: Line, matches: Sequence[re.Match[str]]) -> Iterator[tuple[complex, complex, float]]:
    """For a line that was loaded without its words, or edited. Its characters share its length."""
    start, end, height = _axis(line.quad)
    inset = cmath.rect(min(PADDING.ends * height, abs(end - start) / 4), cmath.phase(end - start))
    edges = [0, *accumulate(map(_usual_width, line.text))]
    for match in matches:
        first, last = (
            start + inset + (end - start - 2 * inset) * edges[at] / edges[-1] for at in match.span()
        )
        yield first, last, height * (1 - 2 * PADDING.edges)


def _usual_width(character: str) -> float:
    """In ems, of a common proportional face."""
    if character in " fijlrtI.,:;!'()|-":
        return 0.3
    return 1 if is_cjk(character) else 0.7 if character.isupper() or character in "mw" else 0.53


def runs(paragraph: Iterable[Sequence[Term]], steepest: float = 45) -> Iterator[Run]:
    """Poppler, behind pdftotext and many viewers, shreds words that slope. So a tilted line goes in steps.

    Words that tilt over `steepest` degrees keep their slope.
    """
    lines = [terms for terms in paragraph if terms]
    # Detected heights vary a little, and PDF readers start a new block where the font size changes.
    usual = median(terms[0].height for terms in lines) if lines else 1
    for terms in lines:
        height = usual if 0.7 < terms[0].height / usual < 1.4 else terms[0].height
        along = terms[-1].end - terms[0].start
        heading = 1j ** round(cmath.phase(along) / (math.pi / 2))
        if abs(math.degrees(cmath.phase(along / heading))) > steepest:
            heading = along / abs(along)
        middles, first = [(term.centre / heading).imag for term in terms], 0
        for at, middle in enumerate(middles):
            if abs(middle - middles[first]) > STEP * height:
                yield Run(terms[first:at], heading, height)
                first = at
        yield Run(terms[first:], heading, height)
