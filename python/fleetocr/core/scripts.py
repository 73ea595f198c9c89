"""Which characters are written without spaces, in square cells, across or down."""

import re
from collections.abc import Collection
from functools import cache
from unicodedata import bidirectional

CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff"
IDEOGRAPHS = range(0x3400, 0xA000)


def is_cjk(text: str) -> bool:
    """Whether most of the text is Chinese or Japanese."""
    return not text.isascii() and 2 * len(_cjk_character().findall(text)) > len(text)


def reads_leftwards(text: str) -> bool:
    """Whether its first letter is of a script such as Arabic or Hebrew."""
    return not text.isascii() and bidirectional(next(filter(str.isalpha, text), "a")) in ("R", "AL")


def cjk_places(text: str) -> list[int]:
    return [] if text.isascii() else [match.start() for match in _cjk_character().finditer(text)]


def may_hold_cjk(languages: Collection[str]) -> bool:
    """No codes at all stand for any language. Korean print has Chinese characters too."""
    return not languages or not {"zh", "zh-hant", "ja", "ko"}.isdisjoint(languages)


@cache
def _cjk_character() -> re.Pattern[str]:
    return re.compile(f"[{CJK}]")
