"""Fonts whose characters map to nonsense, caught by reading a sample of each from the pixels."""

from collections.abc import Container
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Indices, Mask
from fleetocr.core.protocols import Reading
from fleetocr.text_layer.letters import text_of
from fleetocr.text_layer.setting import Setting
from fleetocr.text_layer.witness import Witness, plain

# In letters: a glance at a font, and a closer look at those that fail it.
GLANCE, CLOSE_LOOK, SHORTEST_SAMPLE = 10, 30, 2
# The share of a sample that must be read as the file spells it, unless the reading is less sure than this.
AGREEMENT, SURE = 0.7, 0.9
# A script that the model lacks reads as anything, so only a long and very sure reading overrules it.
SURE_OF_OTHER_SCRIPT, LONG_SAMPLE = 0.97, 6
# Latin letters that are this many pixels high and hardly read at all are no Latin letters.
LEGIBLE, HARDLY = 14, 0.3


def is_unmapped(codes: Indices) -> Mask:
    """Control characters, those for private use, halves of pairs, and the sign for an unknown one."""
    unmapped: Mask = (
        (codes < 32) | ((codes >= 0x7F) & (codes < 0xA0)) | ((codes >= 0xD800) & (codes < 0xF900))
    )
    return unmapped | ((codes >= 0xFFFC) & (codes <= 0xFFFF)) | (codes >= 0xF0000)


def in_false_fonts(setting: Setting, fonts: Indices, is_true: Mask, witness: Witness) -> Mask:
    """For each letter, whose font is given. A font's figures are sampled too, as they alone may be false.

    One whose letters are mostly known to be true needs no sample.
    """
    codes = setting.letters.codes
    parts = 2 * fonts + ((codes >= ord("0")) & (codes <= ord("9")))
    in_doubt = np.bincount(parts, is_true) < AGREEMENT * np.bincount(parts)
    suspects: list[int] = np.flatnonzero(in_doubt).tolist()
    looks = (GLANCE, witness.glance, _is_suspect), (CLOSE_LOOK, witness.look_closely, _is_false)
    for length, read, is_false in looks:
        if not (suspects and (samples := _samples(setting, parts, suspects, length))):
            return np.zeros(len(codes), bool)
        quads = witness.frames(setting.letters, samples).quads
        heights = geometry.sizes(quads)[1].tolist()
        suspects = [
            parts[sample[0]]
            for sample, reading, height in zip(samples, read(quads), heights, strict=True)
            if is_false(_Trial.of(text_of(codes[sample]), reading, height, witness.known))
        ]
    return np.isin(parts, suspects) | np.isin(2 * fonts, suspects)


class _Trial(NamedTuple):
    length: int
    height: float
    is_latin: bool
    # Whether the model has most of its characters.
    is_known: bool
    confidence: float
    read: int
    agreeing: int

    @staticmethod
    def of(text: str, reading: Reading, height: float, known: Container[str]) -> _Trial:
        is_known = 4 * sum(character in known for character in text) > 3 * len(text)
        stated, read = plain(text), plain(reading.text)
        is_latin = max(text) <= "ÿ"
        return _Trial(
            len(stated), height, is_latin, is_known, reading.confidence, len(read), agreeing(stated, read)
        )


def _is_suspect(trial: _Trial) -> bool:
    return trial.agreeing < AGREEMENT * trial.length and (trial.is_known or trial.confidence >= AGREEMENT)


def _is_false(trial: _Trial) -> bool:
    # One slip in a short sample proves nothing.
    if trial.agreeing >= min(AGREEMENT * trial.length, trial.length - 1):
        return False
    if trial.is_latin and trial.length >= LONG_SAMPLE and trial.height >= LEGIBLE:
        return trial.confidence >= SURE or trial.agreeing < HARDLY * trial.length
    if trial.is_known:
        return trial.confidence >= SURE and trial.read >= AGREEMENT * trial.length
    return trial.confidence >= SURE_OF_OTHER_SCRIPT and trial.read >= max(LONG_SAMPLE, 0.9 * trial.length)


def agreeing(text: str, other: str) -> int:
    """How many characters two texts share, in order."""
    return sum(block.size for block in SequenceMatcher(None, text, other, False).get_matching_blocks())


def _samples(setting: Setting, fonts: Indices, wanted: list[int], length: int) -> list[Indices]:
    """For each font, the stretch of a line that has the most different characters."""
    codes = setting.letters.codes
    usable = ~is_unmapped(codes) & np.isin(fonts, wanted)
    begins = setting.begins_line | (np.diff(fonts, prepend=-1) != 0) | ~np.roll(usable, 1) | ~usable
    each = np.arange(len(codes))
    begins |= (each - np.maximum.accumulate(each * begins)) % length == 0
    stretches = np.cumsum(begins) - 1
    firsts = np.flatnonzero(begins)
    pairs = np.sort((stretches << 32 | codes)[usable])
    variety = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=len(firsts))
    samples = []
    for font in dict.fromkeys(wanted):
        scores = variety * (fonts[firsts] == font)
        if scores[best := scores.argmax()] >= SHORTEST_SAMPLE:
            samples.append(np.flatnonzero(stretches == best))
    return samples
