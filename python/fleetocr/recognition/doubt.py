"""Which words of a draft must be read again. A page's lines are judged at once, as one text."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import CJK
from fleetocr.recognition import spaces

# How sure each character must be. A misread word shows, but nobody can tell a misread figure or identifier.
SURE_IN_WORDS, SURE_IN_FIGURES, SURE_IN_CHINESE, SURE_SPACE = 0.9, 0.98, 0.95, 0.75
# A draft that is unsure of this share of a page's words, and of more than a few, is also wrong where it is
# fairly sure. That happens on faxes and poor copies.
DEGRADED_SHARE, SOME_WORDS, SURE_IF_DEGRADED = 0.15, 4, 0.985
# From this probability on, a space that was not emitted may be put back.
LIKELY_SPACE = spaces.LEAST_PROBABILITY
# In heights. In a line this short, a draft drops the point of a number without a trace.
SHORT_LINE, DIGITS = 2, re.compile(r"\d\d")
# A character that was not emitted, or an unfamiliar runner-up, is seldom even this likely.
TRACE = 0.01
# In frames from one character to the next. Closer than this on average, some find no frame.
CROWDED = 1.25
# A character that lasts this many frames may be two. A thin one is suspect a frame sooner.
SMEARED, THIN = 3, "fl"
# Two of these in a row often touch, and are read as one with only a slight doubt.
TWINS = "r"
# In heights. So long a stretch with no character may hold some that the draft lacks.
WIDEST_GAP = 1.6
# A draft reads letters that it lacks, such as the schwa, and s and t with a comma below, as these.
STAND_INS = "aeostAEOST"
# The audit takes this many of the words that passed, and one more in so many.
AUDITED, AUDITED_ONE_IN = 2, 200

# Like characters in a row are easily miscounted.
RUN = re.compile(r"(\S)\1\1|[Iil1|]{3}|ii")


class Passage(NamedTuple):
    """Some neighbouring words of a line, as indices into its text."""

    start: int
    stop: int
    # Whether it passed every rule, and is read again only to audit the draft.
    audited: bool = False


class _Characters:
    """All the lines' characters. Places are in heights from the start of their line."""

    def __init__(self, readings: Sequence[Reading], aspects: Floats) -> None:
        page = Reading.end_to_end(readings)
        self.text = page.text
        self._ascii = np.frombuffer(self.text.encode("ascii", "replace"), np.uint8)
        self.space = self._ascii == ord(" ")
        lengths = np.array([len(reading.text) for reading in readings])
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts - lengths + 1
        self.sure, self.missed, self.missed_probability = (
            page.char_confidences,
            page.missed_before,
            page.missed_probability,
        )
        self.runner_up, self.runner_up_probability = page.runner_up, page.runner_up_probability
        starts, ends = page.char_spans.T * aspects.repeat(lengths)
        self.centres, self.widths = (starts + ends) / 2, ends - starts

    def are_among(self, letters: str) -> Mask:
        flags = np.zeros(128, bool)
        flags[list(letters.encode())] = True
        among: Mask = flags[self._ascii]
        return among


def doubtful_passages(
    readings: Sequence[Reading], aspects: Floats, frames_per_height: float, unfamiliar: Mask
) -> dict[int, list[Passage]]:
    """For each line that has any. `unfamiliar` flags the code points that the draft knows poorly or not."""
    lines = [at for at, reading in enumerate(readings) if reading.text]
    if not lines:
        return {}
    readings, aspects = [readings[at] for at in lines], aspects[lines]
    page = _Characters(readings, aspects)
    find_words = _word_pattern(page.text.isascii()).finditer
    words = [
        (row, word.start(), word.end(), word.lastindex or 0)
        for row, reading in enumerate(readings)
        for word in find_words(reading.text)
    ]
    rows, starts, stops, kinds = np.fromiter(chain.from_iterable(words), np.intp).reshape(-1, 4).T
    firsts, lasts = page.firsts[rows] + starts, page.firsts[rows] + stops - 1

    suspect = _miscounted(page, frames_per_height) | _beside_doubtful_gaps(page, readings, aspects)
    suspect |= unfamiliar[page.runner_up.view(np.uint32)] & (page.runner_up_probability > TRACE)
    doubtful = np.logical_or.reduceat(suspect & ~page.space, firsts)
    least = np.minimum.reduceat(np.where(page.space, 1, page.sure), firsts)
    plain = least[kinds == 2]
    degraded = (plain < SURE_IN_WORDS).sum() > max(SOME_WORDS, DEGRADED_SHARE * len(plain))
    doubtful |= (
        least
        < np.array([SURE_IN_FIGURES, SURE_IN_CHINESE, SURE_IF_DEGRADED if degraded else SURE_IN_WORDS])[kinds]
    )
    frames = (page.centres[lasts] - page.centres[firsts]) * frames_per_height
    doubtful |= (lasts - firsts > 1) & (frames < CROWDED * (lasts - firsts))
    for row in np.flatnonzero(aspects < SHORT_LINE).tolist():
        if DIGITS.search(readings[row].text):
            doubtful[slice(*rows.searchsorted([row, row + 1]))] = True

    passages: dict[int, list[Passage]] = {}
    chosen = np.sort(np.concatenate([np.flatnonzero(doubtful), _audited(page, firsts, doubtful)]))
    previous = -1
    for word, passed in zip(chosen.tolist(), (~doubtful[chosen]).tolist(), strict=True):
        row, start, stop, _ = words[word]
        found = passages.setdefault(lines[row], [])
        if found and word == previous + 1:
            found[-1] = Passage(found[-1].start, stop, found[-1].audited and passed)
        else:
            found.append(Passage(start, stop, passed))
        previous = word
    return passages


def _word_pattern(only_ascii: bool) -> re.Pattern[str]:
    """Its groups are a Chinese character and a plain word: letters in one case, and outer punctuation."""
    # Compiling all of the Chinese ranges takes as long as reading a line.
    chinese = CJK[0] if only_ascii else CJK
    letters, other = "[A-Z]?[a-z]+|[A-Z]+", f"[^\\s{chinese}]"
    plain = f'[("\u201c\u2018]?(?:{letters})[)"\u201d\u2019.,;:!?-]*(?!{other})'
    return re.compile(f"([{chinese}])|({plain})|{other}+")


def _miscounted(page: _Characters, frames_per_height: float) -> Mask:
    """Characters in runs, and those that may be two."""
    frames = np.rint(page.widths * frames_per_height)
    suspect: Mask = frames + page.are_among(THIN) >= SMEARED
    suspect |= page.are_among(TWINS) & (page.sure < SURE_IN_FIGURES)
    for run in RUN.finditer(page.text):
        suspect[run.start() : run.end()] = True
    return suspect


def _beside_doubtful_gaps(page: _Characters, readings: Sequence[Reading], aspects: Floats) -> Mask:
    """Characters next to one that may be missing, or next to a space that may be false."""
    steps = page.centres.copy()
    steps[1:] -= page.centres[:-1]
    steps[page.firsts] = page.centres[page.firsts]
    limits = np.where(page.missed == " ", LIKELY_SPACE, TRACE)
    weak_space = page.space & (page.sure < SURE_SPACE)
    before: Mask = (page.missed_probability > limits) | (steps > WIDEST_GAP) | weak_space
    after = np.concatenate([before[1:], before[:1]])
    after[page.lasts] = np.array([reading.missed_at_end for reading in readings]) > TRACE
    after[page.lasts] |= aspects - page.centres[page.lasts] > WIDEST_GAP
    suspect: Mask = before | after
    suspect[1:] |= weak_space[:-1]
    return suspect


def _audited(page: _Characters, firsts: NDArray[np.intp], doubtful: Mask) -> NDArray[np.intp]:
    """Of the words that passed, those whose possible stand-ins are least sure."""
    suspicion = np.maximum.reduceat(np.where(page.are_among(STAND_INS), 1 - page.sure, 0), firsts)
    suspicion[doubtful] = 0
    words = np.argsort(-suspicion, kind="stable")[: AUDITED + len(firsts) // AUDITED_ONE_IN]
    return words[suspicion[words] > TRACE]
