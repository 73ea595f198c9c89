"""Joining the lines of a paragraph, and mending the words that their ends broke."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from fleetocr.core.scripts import is_cjk

HYPHENS, SOFT_HYPHEN = "-‐", "\xad"
WORD = re.compile(r"\w+(?:-\w+)*")
# These keep their hyphen in nearly every word that they begin.
HYPHENATED_PREFIXES = frozenset({"self", "non", "well", "cross", "half", "high", "low", "long", "short"})
# These are no words, so no compound ends in one.
SUFFIX = re.compile(
    r"(?:\w{0,2}(?:[st]ion|[st]ive|ness|ally)|[^krsw]?ing|\w?(?:ity|ous)|[ae]nce|ment|ly|ble)s?"
)
# A text with this many long lines shows whether words are broken in it. If not, hardly any end in a hyphen.
LONG_LINE, ENOUGH_LINES, FEW_BREAKS, RARE_BREAKS = 30, 10, 2, 0.04
# In letters: "fine-tune" vouches for "fine-tuning".
STEM = 3
# "pre- and post-war"
CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})
ADDRESS = re.compile(r"(?:https?:|\bwww\.)\S*$")
REST_OF_ADDRESS = re.compile(r"(?!www\.|\w+://|and/or)[\w~%-]*(?:/|[.=_-]\w{2})")
SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)\]」]*(?:(?<=[^\d\s].)[\d,]{1,5})?$")


def ends_sentence(text: str) -> bool:
    """A closing quote or a footnote's number may follow the stop."""
    return SENTENCE_END.search(text[-12:]) is not None


def is_broken(text: str) -> bool:
    return text[-1:] == SOFT_HYPHEN or (text[-2:-1].isalnum() and text[-1] in HYPHENS)


def splits_address(text: str, following: str) -> bool:
    """An address on the web is broken after one of its signs, and what follows looks like more of one."""
    return (
        text[-1:] in "/.:_-=?&"
        and ADDRESS.search(text[-200:]) is not None
        and REST_OF_ADDRESS.match(following) is not None
    )


def _halves(text: str, following: str) -> tuple[str, str]:
    """Of the word that is broken between two lines."""
    start, rest = text[-80:-1].split() or [""], WORD.match(following)
    return start[-1].lstrip("(\"'“‘["), rest[0] if rest else ""


class Joiner:
    """It learns from the text around how a broken word is spelled."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(WORD.findall(" ".join(set(" ".join(self._lines).lower().split()))))

    def before(self, text: str, following: str) -> str:
        """The text as it stands when the following one is put straight after it."""
        if text.endswith(SOFT_HYPHEN):
            return text[:-1]
        if splits_address(text, following):
            return text
        if not is_broken(text):
            unspaced = is_cjk(text[-1:]) and is_cjk(following[:1])
            dashed = text.endswith("—") and not text.endswith(" —")
            return text if unspaced or dashed else text + " "
        start, rest = _halves(text, following)
        if rest in CONJUNCTIONS and start.lower() + rest not in self._known:
            return text + " "
        is_one_word = self._is_one_word(start, rest)
        return text[:-1] if is_one_word or (is_one_word is None and self._breaks_words) else text

    def _is_one_word(self, start: str, rest: str) -> bool | None:
        """None if nothing tells."""
        if not (start[-1:].isalpha() and rest[:1].isalpha()) or "://" in start or "@" in start:
            return False
        first, second = start.lower(), rest.lower()
        if first + second in self._known:
            return True
        if "-" in start + rest or start[-1].isupper() != rest[0].isupper():
            return False
        if (first, second[:STEM]) in self._compounds:
            return False
        if SUFFIX.fullmatch(second):
            return True
        # A hyphen parts two words that also stand alone, but for the shortest, which are syllables too.
        stands_alone = len(first) > 3 < len(second) and first in self._whole and second in self._whole
        return False if stands_alone or (first in HYPHENATED_PREFIXES and len(second) > 3) else None

    @cached_property
    def _breaks_words(self) -> bool:
        """Much text is set with no hyphenation, and its lines end in a hyphen only within a compound."""
        long = sum(len(line) > LONG_LINE for line in self._lines)
        breaks = [self._is_one_word(*_halves(*pair)) for pair in pairwise(self._lines) if is_broken(pair[0])]
        return long < ENOUGH_LINES or any(breaks) or breaks.count(None) > max(FEW_BREAKS, RARE_BREAKS * long)

    @cached_property
    def _compounds(self) -> frozenset[tuple[str, str]]:
        pairs = (pair for word in self._known for pair in pairwise(word.split("-")))
        return frozenset((first, second[:STEM]) for first, second in pairs)

    @cached_property
    def _whole(self) -> frozenset[str]:
        """Not the first or the last of a line, which may be parts."""
        return frozenset(word for text in self._lines for word in WORD.findall(text.lower())[1:-1])
