"""Characters measured along their own lines, each once, and spelled as a reader would type them."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Points, Reals
from fleetocr.core.scripts import is_cjk
from fleetocr.sources.pdf.contents import Characters, Contents

# In ems, above and below the baseline.
ASCENT, DESCENT = 0.78, 0.22
TALL_LETTER = 0.72
# No glyph is wider or taller, or stands further from its origin.
MOST_EMS = 10
# In sizes of the text beside it.
DROP_CAPITAL, MOST_DROP_CAPITALS = 1.8, 50
# The shape of a letter that is set in its line otherwise than it is drawn.
OUT_OF_PLACE = -1
# Directions are rounded to this many in a turn.
DIRECTIONS = 3600
# PDFium's code for a hyphen that ends a line, and the soft hyphen. Both are drawn.
HYPHENS = 2, 0xAD
# Accents that TeX and others draw as characters of their own.
ACCENTS = {"`": "\u0300", "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "ˇ": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¨¯˘˙˚˝¸˛"
}


@dataclass(frozen=True, slots=True)
class Letters:
    """Lengths are in pixels, on the page turned so that the letter's line runs to the right."""

    codes: Indices
    objects: Indices
    # Glyphs that a font maps to one character differ in this.
    shapes: Indices
    # Its place in the file's order.
    places: Indices
    spaced: Mask
    overprinted: Mask
    doubtful: Mask
    directions: Points
    ems: Reals
    starts: Reals
    ends: Reals
    baselines: Reals
    tops: Reals
    bottoms: Reals

    def __getitem__(self, chosen: Indices | Mask) -> Letters:
        return Letters(*(getattr(self, name)[chosen] for name in self.__slots__))

    def __len__(self) -> int:
        return len(self.codes)


def measure(contents: Contents, characters: Characters, doubtful: Mask) -> Letters:
    objects, owners = contents.objects, characters.objects
    steps = np.round(np.angle(objects.along) * DIRECTIONS / (2 * np.pi)) % DIRECTIONS
    directions = np.exp(2j * np.pi * steps / DIRECTIONS).round(12)[owners]
    origins = characters.origins / directions
    is_level = directions.real * directions.imag == 0
    cell_centres, cell_reaches = _turned(characters.cells, directions)
    ink_centres, ink_reaches = _turned(characters.inks, directions)
    ems = np.abs((objects.up[owners] / directions).imag)
    ems = _true_ems(contents, objects.fonts[owners], ems, 2 * ink_reaches.imag)
    ends = np.where(is_level, (cell_centres + cell_reaches).real, 2 * cell_centres.real - origins.real)
    stretches = np.abs(objects.along[owners]), np.abs(objects.up[owners])
    shapes = _shapes(ink_centres - origins, ink_reaches, *stretches) * is_level
    # The upright box of a tilted glyph says little of its height.
    top, bottom = (
        np.where(is_level, (ink_centres + side * ink_reaches).imag, origins.imag) for side in (-1, 1)
    )
    letters = Letters(
        np.where(np.isin(characters.codes, HYPHENS), ord("-"), characters.codes),
        owners,
        shapes,
        np.arange(len(owners)),
        characters.spaced,
        np.zeros(len(owners), bool),
        doubtful,
        directions,
        ems,
        origins.real,
        np.maximum(ends, origins.real),
        origins.imag,
        top,
        bottom,
    )
    letters = _with_accents_on(_each_once(_with_surrogates_joined(letters)))
    _set_drop_capitals(letters)
    return _with_columns_turned(replace(letters, places=np.arange(len(letters))))


def _turned(boxes: Reals, directions: Points) -> tuple[Points, Points]:
    """Centres, and the way from there to a corner."""
    low, high = boxes[:, 0] + 1j * boxes[:, 1], boxes[:, 2] + 1j * boxes[:, 3]
    reaches = (high - low) / 2 / directions
    return (low + high) / 2 / directions, np.abs(reaches.real) + 1j * np.abs(reaches.imag)


def _shapes(centres: Points, reaches: Points, along: Reals, up: Reals) -> Indices:
    """A digest of each glyph's box, which PDFium knows in whole thousandths of an em."""
    digests = np.zeros(len(centres), np.intp)
    for corners in centres - reaches, centres + reaches:
        for lengths, ems in (corners.real, along), (corners.imag, up):
            digests = 211 * digests + np.rint(1000 * lengths / np.maximum(ems, 1e-3)).astype(np.intp)
    return digests & 0xFFFFFFFF


def _true_ems(contents: Contents, fonts: Indices, ems: Reals, heights: Reals) -> Reals:
    """A Type 3 font, which has no name, may draw its letters at any multiple of its stated size."""
    ems = np.maximum(ems, 1e-6)
    for font in np.unique(fonts):
        if not contents.fonts[font].name:
            its = fonts == font
            if not 0.4 < (tall := np.quantile(heights[its] / ems[its], 0.8)) < 1.3:
                ems[its] *= max(tall, 1e-3) / TALL_LETTER
    return ems


def _with_surrogates_joined(letters: Letters) -> Letters:
    codes = letters.codes
    firsts = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))
    if not len(firsts):
        return letters
    codes[firsts] = 0x10000 + (codes[firsts] % 1024 << 10) + codes[firsts + 1] % 1024
    return letters[np.delete(np.arange(len(codes)), firsts + 1)]


def _each_once(letters: Letters) -> Letters:
    """Fake bold draws a character again, a little aside. The two letters of "ff" are not that."""
    by_level = np.argsort(letters.baselines, kind="stable")
    rows = np.empty(len(letters), int)
    rows[by_level] = np.cumsum(np.diff(letters.baselines[by_level], prepend=0) > 0.15 * letters.ems[by_level])
    order = np.lexsort((letters.starts, rows << 32 | letters.codes))
    one, other = order[:-1], order[1:]
    apart = np.abs(letters.starts[other] - letters.starts[one])
    again = (letters.codes[one] == letters.codes[other]) & (
        apart < 0.4 * (letters.ends - letters.starts)[one]
    )
    one, other, apart = one[again], other[again], apart[again]
    again = np.abs(letters.baselines[one] - letters.baselines[other]) < 0.15 * letters.ems[one]
    again &= letters.directions[one] == letters.directions[other]
    again &= (apart > 0) | (other - one != 1) | (letters.objects[one] != letters.objects[other])
    if not again.any():
        return letters
    letters.overprinted[one[again]] = True
    return letters[np.delete(np.arange(len(letters)), other[again])]


def _with_accents_on(letters: Letters) -> Letters:
    """An accent that is drawn over the letter before or after it becomes part of that letter."""
    codes, merged = letters.codes, []
    marks = np.isin(codes, list(map(ord, ACCENTS))) | ((codes >= 0x300) & (codes < 0x370))
    for at in np.flatnonzero(marks).tolist():
        mark, centre = chr(codes[at]), (letters.starts[at] + letters.ends[at]) / 2
        for base in (at - 1, at + 1) if mark not in ACCENTS else (at + 1, at - 1):
            if not 0 <= base < len(codes) or codes[base] > 0xFFFF:
                continue
            over = letters.starts[base] < centre < letters.ends[base] or mark not in ACCENTS
            joined = unicodedata.normalize(
                "NFC", chr(codes[base]).replace("ı", "i") + ACCENTS.get(mark, mark)
            )
            if (
                over
                and len(joined) == 1
                and abs(letters.baselines[base] - letters.baselines[at]) < letters.ems[at] / 2
            ):
                codes[base] = ord(joined)
                letters.spaced[base] = letters.spaced[min(at, base)]
                merged.append(at)
                break
    return letters[np.delete(np.arange(len(codes)), merged)] if merged else letters


def _set_drop_capitals(letters: Letters) -> None:
    """A large capital that hangs down beside the lines after it goes in the first of them."""
    ems, codes = letters.ems, letters.codes
    is_large = ems > DROP_CAPITAL * np.median(ems)
    is_alone = is_large & ~np.r_[False, is_large[:-1]] & ~np.r_[is_large[1:], False]
    for at in np.flatnonzero(is_alone)[:MOST_DROP_CAPITALS].tolist():
        beside = (np.abs(letters.starts - letters.ends[at]) < 1.5 * ems) & (DROP_CAPITAL * ems < ems[at])
        beside &= (letters.tops[at] < letters.baselines) & (
            letters.baselines < letters.baselines[at] + ems / 2
        )
        lines = np.flatnonzero(beside)[np.lexsort((letters.starts[beside], letters.baselines[beside]))]
        if not (text_of(codes[at : at + 1]).isupper() and len(lines)):
            continue
        first = lines[0]
        if letters.baselines[first] + ems[first] / 2 < letters.baselines[at]:
            for column in ems, letters.baselines, letters.tops, letters.bottoms:
                column[at] = column[first]
            letters.shapes[at] = OUT_OF_PLACE
            # After a word of one letter, a space indents the first line.
            indent = letters.starts[first] - letters.starts[lines].min()
            letters.ends[at] = letters.starts[first] - indent * (chr(codes[at]) in "AIO")


def text_of(codes: Indices) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "replace")


def _with_columns_turned(letters: Letters) -> Letters:
    """Chinese and Japanese that is written downwards makes lines that run downwards."""
    if len(letters) < 2 or letters.codes.max() < 0x3000:
        return letters
    ems, across, down = letters.ems, np.diff(letters.starts), np.diff(letters.baselines)
    below = (np.abs(across) < 0.7 * ems[1:]) & (down > 0.3 * ems[1:]) & (down < 1.4 * ems[1:])
    beside = (np.abs(down) < 0.3 * ems[1:]) & (np.abs(across) < 1.4 * ems[1:])
    stacked = (np.r_[below, False] | np.r_[False, below]) & ~(np.r_[beside, False] | np.r_[False, beside])
    if not is_cjk(text_of(letters.codes[stacked])):
        return letters
    starts, baselines = letters.baselines - 0.88 * ems, -(letters.starts + letters.ends) / 2 + 0.28 * ems
    turned = {"starts": starts, "ends": starts + ems, "directions": letters.directions * 1j}
    turned |= dict.fromkeys(("baselines", "tops", "bottoms"), baselines)
    turned["shapes"] = np.full(len(letters), OUT_OF_PLACE)
    return replace(
        letters, **{name: np.where(stacked, new, getattr(letters, name)) for name, new in turned.items()}
    )


def on_a_curve(letters: Letters) -> Mask:
    """Letters that each have a direction of their own. OCR follows a curve better."""
    turn = np.abs(np.angle(letters.directions[1:] / letters.directions[:-1]))
    bends = (turn > 0) & (turn < 0.6)
    is_alone = np.bincount(letters.objects)[letters.objects] == 1
    return np.asarray((np.r_[bends, False] | np.r_[False, bends]) & is_alone)


def misshapen(letters: Letters, width: int, height: int) -> Mask:
    """Letters that a file flattens, or gives a place or a width far beyond the page and their own size."""
    origins, reach = (letters.starts + 1j * letters.baselines) * letters.directions, MOST_EMS * letters.ems
    is_off = np.abs(origins.real - width / 2) > width / 2 + reach
    is_off |= np.abs(origins.imag - height / 2) > height / 2 + reach
    is_vast = (letters.ends - letters.starts > reach) | (letters.bottoms - letters.tops > reach)
    return np.asarray(is_off | is_vast | (letters.ems > MOST_EMS * max(width, height)))
