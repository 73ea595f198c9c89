"""Stretches of set letters, as the lines that a user gets."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fleetocr.core import words
from fleetocr.core.appearance import Style
from fleetocr.core.arrays import Floats, Indices, Quads, Reals
from fleetocr.core.protocols import Padding
from fleetocr.results import Line
from fleetocr.text_layer import bidi
from fleetocr.text_layer.letters import ASCENT, DESCENT, Letters, text_of
from fleetocr.text_layer.styles import Faces

# Ligatures, Hebrew and Arabic presentation forms, and the radicals that stand in for Chinese characters.
LOOK_ONLY = "\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5\u0132\u0133"
NEEDS_SPELLING = re.compile(f"[{LOOK_ONLY}\u0590-\u08ff]")
# A line has a style if this share of its letters do.
MOST = 0.7


class Frames(NamedTuple):
    """For each stretch of letters, its padded quad, where that starts and ends, and its usual em."""

    quads: Quads
    starts: Reals
    ends: Reals
    ems: Reals


def frames(letters: Letters, firsts: Indices, padding: Padding) -> Frames:
    counts = np.diff(firsts, append=len(letters))
    # The letter of the middle size stands for all, so that no superscript does.
    usual = np.lexsort((letters.ems, np.repeat(firsts, counts)))[firsts + counts // 2]
    ems, baselines = letters.ems[usual], letters.baselines[usual]
    top = np.minimum(baselines - ASCENT * ems, np.minimum.reduceat(letters.tops, firsts))
    bottom = np.maximum(baselines + DESCENT * ems, np.maximum.reduceat(letters.bottoms, firsts))
    height = (bottom - top) / (1 - 2 * padding.edges)
    upper, lower = 1j * (top - padding.edges * height), 1j * (bottom + padding.edges * height)
    starts = np.minimum.reduceat(letters.starts, firsts) - padding.ends * height
    ends = np.maximum.reduceat(letters.ends, firsts) + padding.ends * height
    corners = (
        np.stack([starts + upper, ends + upper, ends + lower, starts + lower]) * letters.directions[firsts]
    ).T
    return Frames(np.stack([corners.real, corners.imag], axis=-1).astype(np.float32), starts, ends, ems)


def as_lines(
    letters: Letters, firsts: Indices, faces: Faces, padding: Padding, barred: re.Pattern[str] | None
) -> Iterator[Line]:
    frame, counts = frames(letters, firsts, padding), np.diff(firsts, append=len(letters))
    looks = np.array(faces)[:, letters.objects]
    looks[0] |= letters.overprinted
    styles = map(
        Style,
        frame.ems.tolist(),
        *(np.add.reduceat(looks, firsts, 1, int) >= MOST * counts).tolist(),
        strict=True,
    )
    edges = np.stack([letters.starts, letters.ends], axis=1) - np.repeat(frame.starts, counts)[:, None]
    edges /= np.repeat(frame.ends - frame.starts, counts)[:, None]
    spaced = letters.spaced.copy()
    spaced[firsts] = False
    spaces = np.flatnonzero(spaced)
    edges = np.insert(edges, spaces, np.stack([edges[spaces - 1, 1], edges[spaces, 0]], axis=1), axis=0)
    whole = text_of(np.insert(letters.codes, spaces, ord(" ")))
    bounds = [*(firsts + np.cumsum(spaced)[firsts]).tolist(), len(whole)]
    for start, end, quad, style in zip(bounds, bounds[1:], frame.quads.tolist(), styles, strict=False):
        text, spans = whole[start:end], edges[start:end].astype(np.float32)
        if NEEDS_SPELLING.search(text):
            text, spans = _spelled(text, spans)
        if barred:
            text, spans = _without(barred, text, spans)
        if text:
            yield Line(text, 1.0, quad, detail=words.pack_exact(spans, padding), origin="pdf", style=style)


def _spelled(text: str, spans: Floats) -> tuple[str, Floats]:
    """In plain letters, in the order of reading. The letters of one glyph share a span, and stay together."""
    glyphs: list[str] = []
    places: list[int] = []
    for _, together in groupby(range(len(text)), lambda at: spans[at].tobytes()):
        first, *others = together
        glyph = bidi.within_glyph(text[first : first + 1 + len(others)])
        glyphs.append(re.sub(f"[{LOOK_ONLY}]", lambda form: unicodedata.normalize("NFKC", form[0]), glyph))
        places.append(first)
    order = bidi.logical_order(glyphs)
    spelled = "".join(glyphs[at] for at in order)
    spans = spans[[places[at] for at in order for _ in glyphs[at]]]
    return spelled if order == sorted(order) else bidi.with_brackets_paired(spelled), spans


def _without(barred: re.Pattern[str], text: str, spans: Floats) -> tuple[str, Floats]:
    kept: list[int] = []
    for at, character in enumerate(text):
        if not barred.match(character) and (character != " " or (kept and text[kept[-1]] != " ")):
            kept.append(at)
    text = "".join(text[at] for at in kept).rstrip(" ")
    return text, spans[kept[: len(text)]]
