"""Where a recogniser is torn between characters of one shape, their neighbours in the word settle it."""

import re

from fleetocr.core.protocols import Reading
from fleetocr.recognition.editing import with_characters

SHAPES = ("0Oo", "1lI", "Cc", "Kk", "Pp", "Ss", "Uu", "Vv", "Ww", "Xx", "Zz")
ALIKE = {one + other for shape in SHAPES for one in shape for other in shape}
# The probability that the runner-up needs, with a neighbour of its kind on both sides or on one.
BETWEEN_ITS_KIND, BESIDE_ITS_KIND = 0.1, 0.25
# And for an I, as an l seldom stands alone.
ALONE = 0.02
LEADS_INTO_FIGURE = re.compile(r"[x.]?\d")
# Longer than a unit, and no hexadecimal number.
REST_OF_A_WORD = re.compile(r"(?![a-fx]+\b)[a-z]{4,}\b")
# A hexadecimal number mixes letters and digits, but has no times sign, l or O.
HEXADECIMAL = re.compile(r"(?<![\w#.])(?:[0O][x\xd7]|#)(?=[a-flO]*\d)[\da-flO]{6,}\b")
IN_HEXADECIMAL = {"\xd7": "x", "l": "1", "O": "0"}
# Each has a degree sign of its own, so after another it is a letter.
WITH_DEGREE = {"°℃": "C", "°℉": "F"}
DIGIT, CAPITAL, SMALL = "digit", "capital", "small"


def settled(reading: Reading) -> Reading:
    text, probabilities = reading.text, reading.runner_up_probability
    changes = {}
    likely = (probabilities >= ALONE).nonzero()[0]
    for at, rival in zip(likely.tolist(), reading.runner_up[likely].tolist(), strict=True):
        is_outvoted = text[at] + rival in ALIKE and probabilities[at] >= _needed(text, at, rival)
        if is_outvoted or WITH_DEGREE.get(text[at - 1 : at + 1]) == rival:
            changes[at] = rival, float(probabilities[at])
    for number in HEXADECIMAL.finditer(text):
        for at in range(*number.span()):
            changes.pop(at, None)
            if IN_HEXADECIMAL.get(text[at]) == reading.runner_up[at]:
                changes[at] = IN_HEXADECIMAL[text[at]], float(probabilities[at])
    return with_characters(reading, changes)


def _needed(text: str, at: int, rival: str) -> float:
    """The probability at which the rival wins."""
    before, read, after = _kind(text[max(0, at - 1) : at]), _kind(text[at]), _kind(text[at + 1 : at + 2])
    wanted = _kind(rival)
    # A letter that leads into a figure, as in 0x1f or v11, may be part of it.
    if wanted == DIGIT and not (before and after == before) and LEADS_INTO_FIGURE.match(text, at + 1):
        return BESIDE_ITS_KIND
    if rival == "O" and not before and REST_OF_A_WORD.match(text, at + 1) and read == DIGIT:
        return BETWEEN_ITS_KIND
    # A word may start with a capital or not, so that one says nothing of the next letter, nor the next of it.
    if before == CAPITAL and after == SMALL and not _kind(text[max(0, at - 2) : at - 1]):
        before = SMALL
    if not before and after == SMALL and read != DIGIT:
        return 1
    if rival == "I" and f" {text} "[at : at + 3] == " l ":
        return ALONE
    if before == after == wanted:
        return BETWEEN_ITS_KIND
    if read == DIGIT and _is_in_code(text, at):
        return 1
    return BESIDE_ITS_KIND if wanted in (before, after) and read not in (before, after) else 1


def _is_in_code(text: str, at: int) -> bool:
    """Beside a single letter, in a word with other digits, as in v1.8 or 6e:f1."""
    before, after = text[:at].rpartition(" ")[2], text[at + 1 :].partition(" ")[0]
    in_word = (len(before) > 1 and before[-2:].isalpha()) or (len(after) > 1 and after[:2].isalpha())
    return not in_word and any(map(str.isdigit, before + after))


def _kind(character: str) -> str:
    return DIGIT if character.isdigit() else CAPITAL if character.isupper() else SMALL * character.islower()
