"""White and black lists as Tesseract keeps them.

A Reader gives the likeliest character that is allowed, so with digits alone "Total: 12" may be "0 12".
Tesseract leaves out a word of other characters. It also gives no space that the white list lacks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from fleetocr.core.scripts import is_cjk
from fleetocr.integrations.pytesseract.config import Settings
from fleetocr.recognition.alphabet import barred_characters
from fleetocr.results import Char, Line, Word

SURE = 0.9


def restricted(settings: Settings, listed: Line, free: Line) -> Line:
    """`listed` was read with the lists, and `free` is the same line read without them."""
    barred = barred_characters(settings.whitelist, settings.blacklist)
    assert barred is not None
    chars = [char for word in listed.words for char in word.chars]
    invented: set[Char] = set()
    for word in free.words:
        for is_barred, run in groupby(word.chars, lambda char: bool(barred.match(char.text))):
            if is_barred:
                invented.update(_invented(list(run), chars))
    has_spaces = " " in (settings.whitelist or " ") and " " not in (settings.blacklist or "")
    groups = [[char for char in word.chars if char not in invented] for word in listed.words]
    if has_spaces and not invented:
        return listed
    if not has_spaces:
        groups = [[char for group in groups for char in group]]
    words = tuple(_word(group) for group in groups if group)
    return replace(listed, text="".join(_spaced(words)), detail=words)


def _invented(run: Sequence[Char], chars: Sequence[Char]) -> list[Char]:
    """What was read over a sure run of barred characters, unless each has a look-alike, as O has in 0."""
    if fmean(char.confidence for char in run) < SURE:
        return []
    start, end = complex(*run[0].quad[0]), complex(*run[-1].quad[1])
    middles = ((complex(*char.quad[0]) + complex(*char.quad[1])) / 2 for char in chars)
    over = [
        char
        for char, middle in zip(chars, middles, strict=True)
        if end != start and 0 <= ((middle - start) / (end - start)).real <= 1
    ]
    return over if len(over) < len(run) else []


def _word(chars: Sequence[Char]) -> Word:
    (a, _, _, d), (_, b, c, _) = chars[0].quad, chars[-1].quad
    text, confidence = "".join(char.text for char in chars), fmean(char.confidence for char in chars)
    return Word(text, confidence, (a, b, c, d), tuple(chars))


def _spaced(words: Sequence[Word]) -> Iterator[str]:
    """Chinese and Japanese words have no space between them."""
    for at, word in enumerate(words):
        yield " " * (at > 0 and not is_cjk(words[at - 1].text[-1] + word.text[0])) + word.text
