"""Text whose characters all have one width: telling it, and setting it on its grid."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from fleetocr.core import words
from fleetocr.layout.sheet import Piece, Sheet

NARROW = frozenset("iljtfrI.,:;'!|()[]")
# Beside a narrow character, proportional type takes about 0.7 of its other steps.
EVEN = 0.88
# Fewer steps of either sort tell nothing.
LEAST_STEPS = 4


def centres(sheet: Sheet, piece: Piece) -> list[float]:
    """How far to the right each character's middle lies. They are spread evenly if the line does not say."""
    line, box = piece.line, piece.box
    if isinstance(line.detail, bytes):
        start, end = (
            sheet.levelling.along(line.quad[at]) + sheet.levelling.along(line.quad[3 - at]) for at in (0, 1)
        )
        return [
            (start + share * (end - start)) / 2 for share in words.centres(line.text, line.quad, line.detail)
        ]
    places = [box.left + (at + 0.5) * box.width / len(line.text) for at in range(len(line.text))]
    chars = [char for word in line.detail for char in word.chars]
    printed = [at for at, character in enumerate(line.text) if not character.isspace()]
    if len(chars) == len(printed):
        for at, char in zip(printed, chars, strict=True):
            places[at] = sum(map(sheet.levelling.along, char.quad)) / 4
    return places


def is_monospace(sheet: Sheet, pieces: Sequence[Piece]) -> bool | None:
    """Whether narrow characters take as much room as the others. None if there is no telling."""
    if all(piece.line.origin == "pdf" and piece.style.monospace for piece in pieces):
        return True
    steps: tuple[list[float], list[float]] = [], []
    for piece in pieces:
        if piece.line.detail:
            for (a, x0), (b, x1) in pairwise(zip(piece.line.text, centres(sheet, piece), strict=True)):
                if a != " " != b:
                    steps[a in NARROW or b in NARROW].append(x1 - x0)
    wide, narrow = steps
    return fmean(narrow) > EVEN * fmean(wide) if min(map(len, steps)) >= LEAST_STEPS else None


def pitch_of(sheet: Sheet, pieces: Sequence[Piece]) -> float:
    """The usual step from one character to the next."""
    steps: list[float] = []
    for piece in pieces:
        places = centres(sheet, piece)
        # Over several characters, as each one's place is known only roughly.
        reach = min(len(places) - 1, 8)
        steps += (abs(far - near) / reach for near, far in zip(places, places[reach:], strict=False) if reach)
    return max(median(steps or [piece.style.size / 2 for piece in pieces]), 0.5)


def words_at(sheet: Sheet, piece: Piece) -> list[tuple[str, float, float]]:
    """Each word, with the middles of its leftmost and rightmost characters."""
    places = centres(sheet, piece)
    spans = ((word[0], places[word.start() : word.end()]) for word in re.finditer(r"\S+", piece.line.text))
    return [(text, min(own), max(own)) for text, own in spans]
