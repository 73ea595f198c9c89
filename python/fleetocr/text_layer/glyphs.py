"""Glyphs that a font maps to a wrong character, caught by reading each different one from the pixels."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Quads, Reals
from fleetocr.core.protocols import Reading
from fleetocr.text_layer.letters import OUT_OF_PLACE, Letters, text_of
from fleetocr.text_layer.setting import Setting
from fleetocr.text_layer.witness import Witness, plain

# Latin letters, figures and the signs of ASCII. An underscore cannot be told from an underline.
IS_CHECKED = np.array(
    [chr(code).isalnum() or (32 < code < 127 and chr(code) != "_") for code in range(0x250)] + [False]
)
# A page has about a hundred. Of more than this, the rarest are left to their fonts' samples.
MOST_GLYPHS = 2000
# In letters on each side: a suspect is read again amid its line, with this much of it each time.
GLANCES, CLOSE_LOOKS = (1,), (2, 4)
SURE = 0.9
# Fonts often map these to just one of their letters.
LIGATURES = frozenset({"ff", "fi", "fl", "ft", "ti", "tt", "ffi", "ffl", "tti"})


class Verdicts(NamedTuple):
    """For each letter. Neither holds where the pixels could not tell."""

    true: Mask
    false: Mask


def check_glyphs(setting: Setting, fonts: Indices, witness: Witness) -> Verdicts:
    """`fonts` has each letter's. A glyph is false only if every look at it finds another character."""
    letters = setting.letters
    glyphs, firsts = _glyphs(letters, fonts)
    if not len(firsts):
        return Verdicts(glyphs >= 0, glyphs >= 0)
    true = np.array(list(_agree_in_a_row(letters[firsts], witness)))
    suspects: list[int] = np.flatnonzero(~true).tolist()
    for reaches, read, least in (GLANCES, witness.glance, 0), (CLOSE_LOOKS, witness.look_closely, SURE):
        places = [
            (int(np.flatnonzero(glyphs == glyph)[-1 if reach == reaches[0] else 0]), reach)
            for glyph in suspects
            for reach in reaches
        ]
        doubts = np.reshape(list(_contradictions(setting, places, witness, read)), (-1, len(reaches)))
        suspects = [glyph for glyph, its in zip(suspects, doubts, strict=True) if its.min() > least]
    return Verdicts(np.r_[true, False][glyphs], np.isin(glyphs, suspects))


def _glyphs(letters: Letters, fonts: Indices) -> tuple[Indices, Indices]:
    """The number of each letter's glyph, or -1 if it is not checked, and the first letter of each glyph."""
    is_checked = IS_CHECKED.take(letters.codes, mode="clip") & ~letters.doubtful
    checked = np.flatnonzero(is_checked & (letters.shapes != OUT_OF_PLACE))
    keys = fonts[checked].astype(np.intp) << 42 | letters.codes[checked] << 32 | letters.shapes[checked]
    _, firsts, owners, counts = np.unique(keys, True, True, True)
    kept = np.argsort(-counts, kind="stable")[:MOST_GLYPHS]
    # In the order of the text, many stand by their own neighbours.
    kept = kept[np.lexsort((firsts[kept], fonts[checked[firsts[kept]]]))]
    numbers, glyphs = np.full(len(firsts), -1), np.full(len(letters), -1)
    numbers[kept] = np.arange(len(kept))
    glyphs[checked] = numbers[owners]
    return glyphs, checked[firsts[kept]]


def _agree_in_a_row(letters: Letters, witness: Witness) -> Iterator[bool]:
    stated = iter(text_of(letters.codes))
    for reading, cuts in witness.line_up(letters):
        for place in _places(reading, cuts[:-1], cuts[1:]):
            found = plain(reading.text[place])
            yield plain(next(stated)) in found and found not in LIGATURES


def _contradictions(
    setting: Setting, places: list[tuple[int, int]], witness: Witness, read: Callable[[Quads], list[Reading]]
) -> Iterator[float]:
    """For each letter, read with so many on each side, how surely something else stands there."""
    if not places:
        return
    letters, lines = setting.letters, np.cumsum(setting.begins_line)
    spans = (np.arange(max(at - reach, 0), min(at + reach + 1, len(lines))) for at, reach in places)
    samples = [span[lines[span] == lines[at]] for span, (at, _) in zip(spans, places, strict=True)]
    frames = witness.frames(letters, samples)
    for (at, _), sample, reading, start, end in zip(
        places, samples, read(frames.quads), frames.starts, frames.ends, strict=True
    ):
        cell = (np.array([[letters.starts[at]], [letters.ends[at]]]) - start) / (end - start)
        [place] = _places(reading, *cell)
        spelled = plain(text_of(letters.codes[sample]))
        is_false = _shows_other(chr(letters.codes[at]), spelled, reading, place, witness.known)
        yield _sureness(plain(chr(letters.codes[at])), reading, place) if is_false else 0


def _shows_other(character: str, sample: str, reading: Reading, place: slice, known: Container[str]) -> bool:
    stated, found, read = plain(character), plain(reading.text[place]), plain(reading.text)
    if found in LIGATURES and found not in sample:
        return True
    # A character may be read a little aside of its place, and a sample that is hardly read proves nothing.
    if not found or stated in found or sample in read or len(read) < len(sample) - 1:
        return False
    # A rare letter reads as the common one that it is like.
    is_rare = not (stated.isascii() and character in known)
    return not (is_rare and len(found) == 1 and found.isalnum())


def _sureness(stated: str, reading: Reading, place: slice) -> float:
    """The recogniser may be torn between two characters, neither of which is the stated one."""
    is_other = [plain(rival) not in ("", stated) for rival in reading.runner_up[place]]
    sureness = reading.char_confidences[place] + reading.runner_up_probability[place] * is_other
    return float(sureness[[each != " " for each in reading.text[place]]].min())


def _places(reading: Reading, starts: Reals, ends: Reals) -> list[slice]:
    """What was read in each of these stretches, which are in shares of the reading's length."""
    return list(
        map(slice, *reading.char_spans.mean(axis=1).searchsorted([starts, ends]).tolist(), strict=True)
    )
