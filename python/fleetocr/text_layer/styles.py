"""Weight, slant and pitch, from what a font says of itself and from how it is drawn."""

import re
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Mask
from fleetocr.sources.pdf.contents import FILLED_AND_STROKED, Contents, Font

FIXED_PITCH, ITALIC, FORCE_BOLD = 1, 1 << 6, 1 << 18
BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi|-medi(?!um)|-bd)|CM(?:SS)?BX|CMB\d|SFBX|[TO]B$|\.B$")
ITALIC_NAME = re.compile(r"(?i:ital|oblique)|It$|CMTI|CMSL|SFTI|\.I$")
MONOSPACE_NAME = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|monaco|typewriter|code)|CMTT|SFTT|MonL")
# Of the em: how far a false italic leans.
LEAN = 0.1
# In a font of fixed pitch, these take nearly the room of the other letters. Fewer of either tell nothing.
NARROW, EVEN, LEAST_LETTERS = "fijlrt", 0.92, 3
_WIDTH_CLASSES = np.array([chr(code).isalpha() + (chr(code) in NARROW) for code in range(128)])


class Faces(NamedTuple):
    """For each object."""

    bold: Mask
    italic: Mask
    monospace: Mask


def faces(contents: Contents) -> Faces:
    objects = contents.objects
    bold, italic, monospace = np.array(list(map(_face, contents.fonts)))[objects.fonts].T
    monospace |= _is_evenly_spaced(contents)[objects.fonts]
    shear = objects.up * objects.along.conj()
    leans = np.abs(shear.real) > LEAN * np.abs(shear.imag)
    return Faces(bold | (objects.modes == FILLED_AND_STROKED), italic | leans, monospace)


def _is_evenly_spaced(contents: Contents) -> Mask:
    """For each font. Many say nothing of their pitch, and a Type 3 font has not even a name."""
    characters, objects, count = contents.characters, contents.objects, len(contents.fonts)
    # The Latin letters of a Chinese or Japanese font have one width too.
    if ((characters.codes >= 0x3040) & (characters.codes < 0xD800)).any():
        return np.zeros(count, bool)
    along = objects.along.real[characters.objects]
    is_level = np.abs(objects.along.imag[characters.objects]) < along / 100
    widths = (characters.cells[:, 2] - characters.cells[:, 0]) / np.where(is_level, along, 1)
    classes = (
        3 * objects.fonts[characters.objects] + _WIDTH_CLASSES[characters.codes.clip(max=127)] * is_level
    )
    counts, totals = (np.bincount(classes, each, 3 * count).reshape(-1, 3)[:, 1:] for each in (None, widths))
    wide, narrow = (totals / counts.clip(1)).T
    return np.asarray((counts >= LEAST_LETTERS).all(axis=1) & (narrow > EVEN * wide) & (EVEN * narrow < wide))


def _face(font: Font) -> tuple[bool, bool, bool]:
    name = font.name.rpartition("+")[2]
    return (
        bool(font.flags & FORCE_BOLD or BOLD_NAME.search(name)),
        bool(font.flags & ITALIC or font.slant or ITALIC_NAME.search(name)),
        bool(font.flags & FIXED_PITCH or MONOSPACE_NAME.search(name)),
    )
