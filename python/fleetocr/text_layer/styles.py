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


class Faces(NamedTuple):
    """For each object."""

    bold: Mask
    italic: Mask
    monospace: Mask


def faces(contents: Contents) -> Faces:
    objects = contents.objects
    bold, italic, monospace = np.array(list(map(_face, contents.fonts)))[objects.fonts].T
    shear = objects.up * objects.along.conj()
    leans = np.abs(shear.real) > LEAN * np.abs(shear.imag)
    return Faces(bold | (objects.modes == FILLED_AND_STROKED), italic | leans, monospace)


def _face(font: Font) -> tuple[bool, bool, bool]:
    name = font.name.rpartition("+")[2]
    return (
        bool(font.flags & FORCE_BOLD or BOLD_NAME.search(name)),
        bool(font.flags & ITALIC or font.slant or ITALIC_NAME.search(name)),
        bool(font.flags & FIXED_PITCH or MONOSPACE_NAME.search(name)),
    )
