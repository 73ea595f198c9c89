"""What pixels show besides text: the size and weight of type, rules and pictures. A page keeps no pixels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.appearance import NO_GRAPHICS, Graphics, Style
from fleetocr.core.arrays import Floats, Indices, Mask, Pixels, Quads, Reals
from fleetocr.core.scripts import is_cjk
from fleetocr.layout.levelling import usual_height
from fleetocr.layout.tracing import find_rules
from fleetocr.results import Line

# By the share of a line's letters that are tall, the height in ems of the band that most strokes cross.
BAND_BY_TALL_SHARE = (0.4, 0.8), (0.48, 0.66)
_LETTER, _SHORT_LETTER = re.compile(r"\w"), re.compile("[acegijm-su-zà-ÿα-ωа-я]")
# A square character fills this share of its em.
SQUARE_BAND = 0.85
# These take less room than the usual letter, and a capital takes more, by these shares of it.
NARROW, NARROWER, CAPITAL_WIDER = " iljtfrI.,:;'()", 0.45, 0.25
# A size may be this many times beyond what a line's length and height suggest.
DOUBT = 1.05
# Fewer characters tell nothing.
SHORTEST_LINE = 3
# Stems grow with this power of the type's size, and bold ones are this many times as wide.
STEM_GROWTH, BOLDER = 0.7, 1.21
# Pictures are looked for in this many samples to a line's height, and in no more than so many in all.
SAMPLES_A_LINE, MOST_SAMPLES = 6, 250_000
# A picture differs from the paper by this much, and is this many lines tall.
LEAST_CONTRAST, SHORTEST_PICTURE = 24, 1.5


def styled(pixels: Pixels, quads: Quads, lines: Sequence[Line]) -> list[Line]:
    styles = styles_in(pixels, quads, [line.text for line in lines])
    return [replace(line, style=style) for line, style in zip(lines, styles, strict=True)]


def graphics_in(pixels: Pixels, quads: Quads) -> Graphics:
    return Graphics(find_rules(pixels, quads), pictures_in(pixels, quads)) if len(quads) else NO_GRAPHICS


def styles_in(pixels: Pixels, quads: Quads, texts: Sequence[str]) -> list[Style | None]:
    """None for a line that is too short or too steep to tell. Bold means bolder than most of the page."""
    bands, stems = _native.measure_type(pixels, quads).T
    lengths = np.array(list(map(len, texts)))
    known = (bands > 0) & (lengths >= SHORTEST_LINE)
    if not known.any():
        return [None] * len(texts)
    letters, tall, widths = _totals(texts, lengths)
    shares = np.interp(tall / np.maximum(letters, 1), *BAND_BY_TALL_SHARE)
    sizes = bands / np.where(list(map(is_cjk, texts)), SQUARE_BAND, shares)
    sizes = _within_reason(sizes, known, quads, widths)
    weights = stems / np.maximum(sizes, 1) ** STEM_GROWTH
    usual = np.sort(np.repeat(weights[known], lengths[known]))[lengths[known].sum() // 2]
    measures = zip(known.tolist(), sizes.tolist(), (weights > BOLDER * usual).tolist(), strict=True)
    return [Style(size, bold) if is_known else None for is_known, size, bold in measures]


def _within_reason(sizes: Floats, known: Mask, quads: Quads, widths: Reals) -> Floats:
    """A size stands unless both the line's length and its box's height say otherwise."""
    lengths, heights = geometry.sizes(quads)
    others = np.array([lengths / np.maximum(widths, 1), heights])
    others *= np.sort(sizes[known] / others[:, known], axis=1)[:, known.sum() // 2, None]
    return sizes.clip(others.min(axis=0) / DOUBT, others.max(axis=0) * DOUBT)


def _totals(texts: Sequence[str], lengths: Indices) -> Reals:
    """The sum of each of `_traits` over each text."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    present = np.flatnonzero(np.bincount(codes))
    traits, places = np.array(list(map(_traits, present.tolist()))), present.searchsorted(codes)
    owners = np.repeat(np.arange(len(texts)), lengths)
    return np.array([np.bincount(owners, trait[places], len(texts)) for trait in traits.T])


@lru_cache(4096)
def _traits(code: int) -> tuple[bool, bool, float]:
    """Whether a character is a letter, whether a tall one, and its width in usual letters."""
    character = chr(code)
    is_letter = bool(_LETTER.match(character))
    width = 1 - NARROWER * (character in NARROW) + CAPITAL_WIDER * character.isupper()
    return is_letter, is_letter and not _SHORT_LETTER.match(character), width


def pictures_in(pixels: Pixels, quads: Quads) -> Floats:
    """The boxes of what is neither paper nor text. Frames and shaded cells are among them."""
    height = usual_height(quads)
    step = 1 + int(max(height / SAMPLES_A_LINE, (pixels.shape[0] * pixels.shape[1] / MOST_SAMPLES) ** 0.5))
    levels = pixels[::step, ::step, pixels.shape[2] // 2].astype(np.int16)
    marked = np.abs(levels - np.bincount(levels[::4, ::4].ravel()).argmax()) > LEAST_CONTRAST
    boxes = np.concatenate([quads.min(axis=1), quads.max(axis=1) + step], axis=1).clip(0) // step
    for left, top, right, bottom in boxes.astype(int).tolist():
        marked[top:bottom, left:right] = False
    outlines = _native.survey_ink(marked.view(np.uint8)[..., None] * np.uint8(255), 1)[1][:, :4] * step
    pictures: Floats = outlines[outlines[:, 3] - outlines[:, 1] > SHORTEST_PICTURE * height]
    return pictures
