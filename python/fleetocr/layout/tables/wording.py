"""What some text looks like, whatever its place."""

import re
from collections.abc import Callable, Iterable

# A figure with its sign, unit or mark, or what stands in for a missing one.
VALUE = re.compile(
    r"[^\w(]{0,3}\(?(?:[A-Z]{1,3} ?)?[^\w(]{0,2}\d[\d\W]*(?:[^\W\d]{1,3}\W{0,2})?|[-–—−†‡.…]{1,3}"
)
AMOUNT = re.compile(r"\d[.,]\d\d(?!\d)")
COUNT = re.compile(r"[$€£¥x×]? ?\d")
CAPTION = re.compile(
    r"(?:table|tab\.|tabl\w+|tabel\w*|figure|fig\.|exhibit|chart|表|图) ?[A-Z]{0,2}[-.]?[\dIVX]+\b"
    r"|(?:table|sources?|notes?) ?[:.]",
    re.IGNORECASE,
)
SUBSECTION = re.compile(r"[1-9]\d?(?:\.\d{1,2})+\.? [^\W\d]{2}")
BULLET = r"[^\w\s(\[]|[oe]"
MARKER = re.compile(rf"{BULLET}|[(\[]?(?:\d{{1,3}}(?:\.\d{{1,2}})*|[A-Za-z]|[ivxIVX]{{1,5}})[.)\]]?")
FIELD = re.compile(r"[^:：]{1,25}(?<!\d)[:：]|[:：]")
CODE = re.compile(r"^(?:# |//|/\*|:?= |-- )|[;{}]$|\w\(.*\):$|\w = \S|\w_\w+\(")
LEADER = re.compile(r"(?: ?[.·…]){4,} ?")


def is_value(text: str) -> bool:
    return len(text) < 24 and VALUE.fullmatch(text) is not None


def share(texts: Iterable[str], test: Callable[[str], object]) -> float:
    """Of those that are not empty."""
    passed = [bool(test(text)) for text in texts if text]
    return sum(passed) / max(1, len(passed))


def is_wordy(text: str) -> bool:
    """Long enough to be a line of a paragraph."""
    return len(text) >= 30 and text.count(" ") >= 4 if text[0] < "⺀" else len(text) >= 14


def carries_on(before: str, after: str) -> bool:
    """Whether the words themselves show that one line is wrapped onto the next."""
    return after[0].islower() or after[0] == "(" or (before[-1] in ",-/&" and len(before) > 1)
