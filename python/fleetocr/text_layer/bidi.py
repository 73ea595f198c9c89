"""From the order in which a line stands on the page to the order in which it is read."""

import re
import unicodedata
from collections.abc import Sequence

from fleetocr.core.arrays import Indices, Mask

OPENING, CLOSING = "([{«", ")]}»"
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "ES": ",", "CS": ",", "ET": "%"}
_SPELLED = re.compile("\u0644[\u0622\u0623\u0625\u0627]|\u0627\u0644\u0644\u0647")
_NUMBER = "%*N+(?:,N+)*%*"


def is_right_to_left(codes: Indices) -> Mask:
    shaped = ((codes >= 0xFB1D) & (codes <= 0xFDFF)) | ((codes >= 0xFE70) & (codes <= 0xFEFC))
    return ((codes >= 0x590) & (codes <= 0x8FF)) | shaped


def logical_order(glyphs: Sequence[str]) -> list[int]:
    """The text of each glyph is given from left to right. Numbers and Latin phrases keep that order."""
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(glyph[0]), " ") for glyph in glyphs)
    order = list(range(len(glyphs)))

    def reverse(start: int, end: int) -> None:
        order[start:end] = order[start:end][::-1]

    if kinds.count("R") >= kinds.count("L"):
        passages = [(0, len(kinds))]
    else:
        passages = [passage.span() for passage in re.finditer("R(?:[^L]*R)?", kinds)]
    for start, end in passages:
        for island in re.compile(f"L(?:[^R]*L)?(?: ?{_NUMBER})?|{_NUMBER}").finditer(kinds, start, end):
            reverse(*island.span())
        reverse(start, end)
    return order


def within_glyph(letters: str) -> str:
    """PDFium gives a ligature's letters from left to right, unless it has itself spelled out lam and alef."""
    is_backwards = unicodedata.bidirectional(letters[-1]) in ("R", "AL") and not _SPELLED.fullmatch(letters)
    return letters[::-1] if is_backwards else letters


def with_brackets_paired(text: str) -> str:
    """Files differ in whether they name a mirrored bracket by its look or by its meaning."""
    characters = list(text)
    for at, character in enumerate(text):
        if (kind := max(OPENING.find(character), CLOSING.find(character))) >= 0:
            before, after = text[at - 1 : at].isalnum(), text[at + 1 : at + 2].isalnum()
            if before != after:
                characters[at] = (CLOSING if before else OPENING)[kind]
    return "".join(characters)
