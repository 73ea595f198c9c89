"""The signs of symbol fonts, which a file gives as letters or as characters for private use."""

import re
from collections.abc import Sequence

import numpy as np

from fleetocr.core.arrays import Indices
from fleetocr.sources.pdf.contents import Font
from fleetocr.text_layer.setting import Setting

# A symbol font's own codes stand from here, if not from 0.
PRIVATE = 0xF000
# Where the Symbol and Wingdings fonts keep the dots, squares and arrows that word processors list with.
BULLETS = PRIVATE + np.array([0x6C, 0x6E, 0x76, 0x9F, 0xA7, 0xB7, 0xD8])
# These fonts have no letters.
DINGBATS = re.compile("wingdings|webdings|dingbats", re.IGNORECASE)
WINGDINGS = re.compile(r"wingdings(?![\W_]?[23])", re.IGNORECASE)
# Its ticks and boxes are a form's or a table's data.
ANSWERS = {0x6F: "☐", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
UNKNOWN = "\ufffd"


def name_symbols(setting: Setting, numbers: Indices, fonts: Sequence[Font]) -> None:
    """A sign that stands alone before the words of a row is a bullet. `numbers` has each letter's font."""
    letters, codes = setting.letters, setting.letters.codes
    leads = setting.begins_line & np.roll(letters.spaced | setting.begins_line, -1)
    codes[leads & np.isin(codes, BULLETS)] = ord("•")
    for number, font in enumerate(fonts):
        if DINGBATS.search(font.name):
            answers = ANSWERS if WINGDINGS.search(font.name) else {}
            opens = leads | (setting.begins_line & (np.roll(numbers, -1) != number))
            is_unnamed = (numbers == number) & np.isin(codes & ~0xFF, (0, PRIVATE))
            for at in np.flatnonzero(is_unnamed).tolist():
                codes[at] = ord(answers.get(codes[at] & 0xFF, "•" if opens[at] else UNKNOWN))
                # A dingbat has room of its own around it, so the words may follow with no space.
                letters.spaced[at + 1 : at + 2] |= opens[at] & ~setting.begins_line[at + 1 : at + 2]
