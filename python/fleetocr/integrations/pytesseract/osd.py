"""Tesseract's report of a page's orientation and script, from what was read on it."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any

from fleetocr.errors import InputError
from fleetocr.recognition.unread import is_largely_unread
from fleetocr.results import Page

# Each line of the report, with pytesseract's key and type for it.
_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "Page number": ("page_num", int),
    "Orientation in degrees": ("orientation", int),
    "Rotate": ("rotate", int),
    "Orientation confidence": ("orientation_conf", float),
    "Script": ("script", str),
    "Script confidence": ("script_conf", float),
}
# Where Tesseract's name for a script is not the first word of its letters' names in Unicode.
_SCRIPTS = {"Cjk": "Han", "Hiragana": "Japanese", "Katakana": "Japanese", "Hangul": "Korean"}
# Japanese may be mostly Han, but Chinese has no kana.
KANA_SHARE = 0.1


def report(page: Page, index: int, characters_to_try: int) -> str:
    """A confidence is the root of a count of characters, which gives Tesseract's 15 or so for a paragraph."""
    if is_largely_unread(page):
        raise InputError("Much of this page is in a script that the model lacks; name its language with lang")
    text = "".join(line.text for line in page.lines).replace(" ", "")
    if len(text) < max(1, characters_to_try // 2):
        raise InputError("Too few characters. Skipping this page")
    scripts = Counter(map(_script, filter(str.isalpha, text))) or Counter(Common=len(text))
    if scripts["Japanese"] > KANA_SHARE * scripts["Han"]:
        scripts["Japanese"] += scripts.pop("Han", 0)
    [(script, count)] = scripts.most_common(1)
    sure = sum(line.confidence * len(line.text.replace(" ", "")) for line in page.lines)
    lead = max(0, 2 * count - scripts.total())
    values = (
        index,
        page.rotation,
        -page.rotation % 360,
        f"{math.sqrt(sure):.2f}",
        script,
        f"{math.sqrt(lead):.2f}",
    )
    return "".join(f"{label}: {value}\n" for label, value in zip(_FIELDS, values, strict=True))


def fields(text: str) -> dict[str, Any]:
    """Of the last page."""
    lines = (line.partition(": ") for line in text.splitlines())
    return {_FIELDS[label][0]: _FIELDS[label][1](value) for label, _, value in lines}


def _script(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "Common").replace("-", " ")
    first = name.split()[0].capitalize()
    return _SCRIPTS.get(first, first)
