"""The writing that the tiny recogniser cannot be trusted with, however sure it is."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Mask

LATIN_EXTENDED, KANA, CHINESE = np.s_[0x100:0x2B0], np.s_[0x3040:0x3100], np.s_[0x3400:0xA000]


@cache
def unfamiliar() -> Mask:
    """A flag for each code point.

    It lacks kana, many traditional characters and some accented letters, and reads them as their nearest kin.
    So these kin, which it also confuses with each other, betray a language that it reads badly.
    """
    flags = np.zeros(0x110000, bool)
    flags[LATIN_EXTENDED] = flags[KANA] = flags[CHINESE] = True
    rows, cells = np.mgrid[0xB0:0xF8, 0xA1:0xFF].astype(np.uint8)
    # GB 2312 lists the simplified characters in common use. Five of its cells are empty.
    simplified = np.delete(np.stack([rows, cells], axis=-1).reshape(-1, 2), np.s_[3755:3760], axis=0)
    flags[_code_points(simplified.tobytes().decode("gb2312") + "Œœ")] = False
    return flags


def is_unfamiliar(text: str) -> bool:
    return not text.isascii() and bool(unfamiliar()[_code_points(text)].any())


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.array([text]).view(np.uint32)
