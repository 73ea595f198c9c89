"""Chinese characters and full-width punctuation that a recogniser sees in other print."""

import unicodedata
from collections.abc import Callable

from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import cjk_places
from fleetocr.recognition.editing import disbelieved, with_characters

# What else has each one's shape.
TWINS = dict(zip("日曰回口〇一ー二丨十。、【】〈〉《》", "00000--=|+.,[]<>«»", strict=True))
STROKES = "一二丨"
# A character that is this sure, and has no twin, is there. So is a line that is this sure on average.
SURE_CHARACTER, SURE_LINE = 0.9, 0.65
# A page with this share of such characters is Chinese or Japanese.
LEAST_SHARE = 0.1
# A true character's runner-up is another of its script, or has next to no chance.
TORN = 0.05
# The most that a changed character keeps of its confidence.
CHANGED = 0.75


def in_page_script(readings: list[Reading], permits: Callable[[str], bool], cjk: bool) -> list[Reading]:
    """Without `cjk`, not even true ones stay."""
    places = {at: found for at, reading in enumerate(readings) if (found := cjk_places(reading.text))}
    true = {at: sum(_is_sure(readings[at], place) for place in places[at]) * cjk for at in places}
    if not places or sum(true.values()) > LEAST_SHARE * sum(len(reading.text) for reading in readings):
        return readings
    kept = readings.copy()
    for at in places:
        if not true[at]:
            kept[at] = _without_strays(readings[at], places[at], permits, cjk)
    return kept


def _is_sure(reading: Reading, at: int) -> bool:
    return bool(reading.char_confidences[at] > SURE_CHARACTER) and not _twin(reading.text[at])


def _twin(character: str) -> str:
    narrow = unicodedata.normalize("NFKC", character)
    return narrow if narrow.isascii() else TWINS.get(character, "")


def _without_strays(
    reading: Reading, places: list[int], permits: Callable[[str], bool], cjk: bool
) -> Reading:
    changes = {}
    for at in places:
        other = _stands_for(reading, at, cjk)
        if (other and permits(other)) or not cjk:
            changes[at] = other * permits(other), min(CHANGED, float(reading.char_confidences[at]))
    unexplained = sum(not changes.get(at, ("",))[0] for at in places)
    edited = with_characters(reading, changes)
    is_junk = 2 * unexplained > len(reading.text) and (reading.confidence < SURE_LINE or not cjk)
    return disbelieved(edited) if is_junk else edited


def _stands_for(reading: Reading, at: int, cjk: bool) -> str:
    """The character that was mistaken for this one, or ""."""
    text, rival = reading.text, str(reading.runner_up[at])
    if rival.strip() and not cjk_places(rival) and reading.runner_up_probability[at] >= TORN:
        return rival
    word = text[:at].rpartition(" ")[2] + text[at:].partition(" ")[0]
    among_others = len(cjk_places(word)) < len(word)
    is_ideograph = unicodedata.category(text[at]) == "Lo"
    # A lone character may be meant. But bare strokes are seldom doubled, and when meant are read surely.
    is_stroke = text[at] in STROKES and (len(word) > 1 or reading.char_confidences[at] < SURE_CHARACTER)
    return _twin(text[at]) if among_others or is_stroke or not is_ideograph or not cjk else ""
