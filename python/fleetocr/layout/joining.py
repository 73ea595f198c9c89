"""Joining the lines of a paragraph, and mending the words that their ends broke."""

import re
from collections.abc import Iterable
from functools import cached_property

from fleetocr.core.scripts import is_cjk

HYPHENS, SOFT_HYPHEN = "-‐", "\xad"
WORD = re.compile(r"\w+(?:-\w+)*")
# These keep their hyphen in nearly every word that they begin.
HYPHENATED_PREFIXES = frozenset({"self", "non", "well", "cross", "half", "high", "low", "long", "short"})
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


class Joiner:
    """It learns from the text around how a broken word is spelled."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(WORD.findall(" ".join(set(" ".join(self._texts).lower().split()))))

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
        start, rest = text[-80:-1].rsplit(None, 1)[-1], WORD.match(following)
        if rest and rest[0] in CONJUNCTIONS and start.lower() + rest[0] not in self._known:
            return text + " "
        return text[:-1] if rest and self._is_one_word(start.lstrip("(\"'“‘["), rest[0]) else text

    def _is_one_word(self, start: str, rest: str) -> bool:
        if not (start[-1:].isalpha() and rest[0].isalpha()) or "://" in start or "@" in start:
            return False
        first, second = start.lower(), rest.lower()
        if first + second in self._known:
            return True
        if f"{first}-{second}" in self._known or "-" in start or start[-1].isupper() != rest[0].isupper():
            return False
        # A hyphen parts two words that also stand alone, but for the shortest, which are syllables too.
        stands_alone = len(first) > 3 < len(second) and self._is_whole(first) and self._is_whole(second)
        return not (first in HYPHENATED_PREFIXES and len(second) > 3) and not stands_alone

    def _is_whole(self, word: str) -> bool:
        return word in self._whole

    @cached_property
    def _whole(self) -> frozenset[str]:
        """Not the first or the last of a line, which may be parts."""
        return frozenset(word for text in self._texts for word in WORD.findall(text.lower())[1:-1])
