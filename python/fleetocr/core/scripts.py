"""Which characters are written without spaces, in square cells, across or down."""

import re
from functools import cache

CJK = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff"


def is_cjk(text: str) -> bool:
    """Whether most of the text is Chinese or Japanese."""
    return not text.isascii() and 2 * len(_cjk_character().findall(text)) > len(text)


@cache
def _cjk_character() -> re.Pattern[str]:
    return re.compile(f"[{CJK}]")
