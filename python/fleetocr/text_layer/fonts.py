"""Fonts whose characters map to nonsense, caught by reading a sample of each from the pixels."""

import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Quads
from fleetocr.core.protocols import Padding, Reading
from fleetocr.text_layer.lines import frames, text_of
from fleetocr.text_layer.setting import Setting

# In letters: a glance at every font, and a closer look at those that fail it.
GLANCE, CLOSE_LOOK, SHORTEST_SAMPLE = 10, 30, 2
# A sample passes if this share of it is read as the file spells it.
AGREEMENT = 0.7
# A reading must be this sure to overrule the file, and surer if the file names a script that the model lacks.
SURE, SURE_OF_OTHER_SCRIPT, LEAST_OF_OTHER_SCRIPT = 0.8, 0.97, 6
LOOK_ALIKES = str.maketrans("0o1i|", "oolll")


def is_unmapped(codes: Indices) -> Mask:
    """Control characters, those for private use, halves of pairs, and the sign for an unknown one."""
    unmapped: Mask = (
        (codes < 32) | ((codes >= 0x7F) & (codes < 0xA0)) | ((codes >= 0xD800) & (codes < 0xF900))
    )
    return unmapped | ((codes >= 0xFFFC) & (codes <= 0xFFFF)) | (codes >= 0xF0000)


def false_fonts(
    setting: Setting,
    fonts: Indices,
    padding: Padding,
    can_read: Callable[[str], bool],
    glance: Callable[[Quads], list[Reading]],
    look_closely: Callable[[Quads], list[Reading]],
) -> list[int]:
    """`fonts` has one for each letter."""
    suspects: list[int] = np.unique(fonts).tolist()
    for length, read, is_false in (GLANCE, glance, _is_suspect), (CLOSE_LOOK, look_closely, _is_false):
        if not (samples := _samples(setting, fonts, suspects, length)):
            return []
        letters = setting.letters[np.concatenate(samples)]
        firsts = np.cumsum([0, *map(len, samples[:-1])])
        readings = read(frames(letters, firsts, padding._replace(ends=0.05)).quads)
        texts = (_plain(text_of(setting.letters.codes[sample])) for sample in samples)
        suspects = [
            fonts[sample[0]]
            for sample, text, reading in zip(samples, texts, readings, strict=True)
            if is_false(text, reading, can_read)
        ]
    return suspects


def _is_suspect(text: str, reading: Reading, can_read: Callable[[str], bool]) -> bool:
    if not can_read(text) and reading.confidence < SURE:
        return False
    return _agreement(text, reading) < AGREEMENT


def _is_false(text: str, reading: Reading, can_read: Callable[[str], bool]) -> bool:
    if _agreement(text, reading) >= AGREEMENT:
        return False
    if can_read(text):
        return reading.confidence >= SURE
    is_whole = len(_plain(reading.text)) >= max(LEAST_OF_OTHER_SCRIPT, 0.9 * len(text))
    return is_whole and reading.confidence >= SURE_OF_OTHER_SCRIPT


def _agreement(text: str, reading: Reading) -> float:
    blocks = SequenceMatcher(None, text, _plain(reading.text), autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) / max(1, len(text))


def _plain(text: str) -> str:
    """Without what OCR may rightly read otherwise: case, accents, spaces and look-alikes."""
    parts = unicodedata.normalize("NFKD", text).casefold().translate(LOOK_ALIKES)
    return "".join(part for part in parts if not (part.isspace() or unicodedata.combining(part)))


def _samples(setting: Setting, fonts: Indices, wanted: list[int], length: int) -> list[Indices]:
    """For each font, the stretch of a line that has the most different characters."""
    codes = setting.letters.codes
    usable = ~is_unmapped(codes) & np.isin(fonts, wanted)
    begins = setting.begins_line | (np.diff(fonts, prepend=-1) != 0) | ~np.roll(usable, 1) | ~usable
    each = np.arange(len(codes))
    begins |= (each - np.maximum.accumulate(each * begins)) % length == 0
    stretches = np.cumsum(begins) - 1
    firsts = np.flatnonzero(begins)
    variety = np.bincount(np.unique((stretches << 32 | codes)[usable]) >> 32, minlength=len(firsts))
    samples = []
    for font in dict.fromkeys(wanted):
        scores = variety * (fonts[firsts] == font)
        if scores[best := scores.argmax()] >= SHORTEST_SAMPLE:
            samples.append(np.flatnonzero(stretches == best))
    return samples
