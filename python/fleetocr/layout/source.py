"""Source code on a screen. The detector learnt from words, and drops the signs between them."""

import re

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.geometry import Box, bounds
from fleetocr.core.protocols import Padding, Reading, Recognizer
from fleetocr.layout.initials import unrivalled

# What programs are full of, and prose, forms and receipts are not.
SYNTAX = re.compile(
    r"""
    [{}]$ | \);$ | \w\(\) | => | -> | :: | && | </\w | [a-z]_[a-z]
    | [a-z]\w [(\[] [\w"'\[(*&] \S* [,)\]]                 # a call or an index
    | [a-z\])] [ ]? [-+*/|:=!<>]? = [ ]? [\w"'\[({-]       # an assignment or a comparison
    | "\w+":[ ]                                            # a key
    | ^(?:\d+[ ])? (?: import[ ]\w | from[ ][\w.]+[ ]import[ ] | return\b | \#include | \$[ ]\w
                     | (?:def|class|elif|else|while|for|if|with|try|except)\b.*:$ )
    """,
    re.VERBOSE,
)
# This share of a listing's lines show syntax.
SOME_SYNTAX = 0.3
# Most lines of code have one of these or a keyword's colon, which is far quicker to check.
_SIGNS = re.compile(r"[=_{}(\[<>]|:$")
# In steps of a character: the widest blank that one space leaves, and the least growth worth reading.
WIDEST_SPACE, LEAST_GROWTH = 1.85, 0.5
# In line heights: how far a row's ink reaches above its middle, and below it, where underscores lie.
ABOVE, BELOW = 0.42, 0.6
LEAST_CONTRAST = 40
# A whole row that is read less surely than this leaves its pieces standing.
SURE = 0.8
BRACKET_LOOKALIKES = frozenset(["", *"1lIjJ|[]"])


def has_syntax(text: str) -> bool:
    return (
        text.startswith(("import ", "from ", "return", "#i", "$ ")) or bool(_SIGNS.search(text))
    ) and bool(SYNTAX.search(text))


def join_source_rows(
    recognizer: Recognizer,
    pixels: Pixels,
    quads: Quads,
    readings: list[Reading],
    allowed: Mask | None,
    padding: Padding,
) -> tuple[Quads, list[Reading]]:
    """On a picture of code, read again each row whose ink reaches beyond its box."""
    long = [at for at, reading in enumerate(readings) if len(reading.text) > 5]
    if sum(has_syntax(readings[at].text) for at in long) < max(2, SOME_SYNTAX * len(long)):
        return quads, readings
    lengths, heights = geometry.sizes(quads)
    height = float(np.median(heights[long]))
    pitch = float(np.median([lengths[at] / (len(readings[at].text) + 1) for at in long]))
    if np.median(np.abs(geometry.directions(quads[long])[:, 1])) > height / 10:
        return quads, readings
    centres, boxes = quads.mean(axis=1), [Box.around(quad) for quad in quads.tolist()]
    is_number = np.array([reading.text.isdigit() for reading in readings]) & (heights > height / 2)
    free = np.ones(len(quads), bool)
    rows: list[tuple[Box[float], Mask]] = []
    for at in np.argsort(-lengths).tolist():
        if not free[at] or is_number[at] or not 0.7 * height < heights[at] < 1.4 * height:
            continue
        level = np.abs(centres[:, 1] - centres[at, 1]) < height / 2
        first = int(np.where(level, centres[:, 0], np.inf).argmin())
        # A line's number stays apart from it.
        ink = _row_ink(pixels, boxes[at], boxes[first].right if is_number[first] else 0, height, pitch)
        parts = free & level & (ink.left < centres[:, 0]) & (centres[:, 0] < ink.right)
        free &= ~parts
        box, growth = boxes[at], LEAST_GROWTH * pitch
        if parts[at] and (
            parts.sum() > 1
            or ink.left < box.left - growth
            or ink.right > box.right + growth
            or ink.bottom > box.bottom - 1
        ):
            ends, edges = padding.ends * height, padding.edges * height
            rows.append(
                (
                    Box(
                        ink.left - ends,
                        min(box.top, ink.top - edges),
                        ink.right + ends,
                        max(box.bottom, ink.bottom + edges),
                    ),
                    parts,
                )
            )
    readings = readings.copy()
    if allowed is None or ("]" in recognizer.alphabet and allowed[recognizer.alphabet.index("]")]):
        for at in np.flatnonzero((lengths < 2.5 * pitch) & (heights > height / 2)).tolist():
            if readings[at].text in BRACKET_LOOKALIKES and _is_closing_bracket(pixels, boxes[at]):
                readings[at] = Reading.of("]", unrivalled("]", SURE, [(0, 1)]))
    if not rows:
        return quads, readings
    wholes = np.array([box.corners for box, _ in rows], np.float32)
    again = recognizer.recognize(pixels, wholes, allowed)
    better = [at for at, reading in enumerate(again) if reading.confidence > SURE]
    kept = np.flatnonzero(~np.any([np.zeros(len(quads), bool), *(rows[at][1] for at in better)], axis=0))
    return np.concatenate([quads[kept], wholes[better]]), [readings[at] for at in kept] + [
        again[at] for at in better
    ]


def _is_closing_bracket(pixels: Pixels, box: Box[float]) -> bool:
    """A stem at the right, with an arm to the left at each end. With no letters beside it, it reads as 1."""
    patch = box.outwards().within(bounds(pixels)).of(pixels)
    if not patch.size or not (ink := _ink(patch, patch)).any():
        return False
    y, x = np.nonzero(ink)
    ink = ink[y.min() : y.max() + 1, x.min() : x.max() + 1]
    rows, columns = ink.shape
    waist = ink[rows // 4 : rows - rows // 4]
    has_arms = ink[: rows // 6 + 1, 0].any() and ink[-(rows // 6 + 1) :, 0].any()
    return bool(rows > 2.5 * columns and has_arms and waist[:, -1].all() and not waist[:, 0].any())


def _ink(pixels: Pixels, sample: Pixels) -> Mask:
    """Most of the sample is paper."""
    paper = np.median(sample, axis=(0, 1)).astype(np.int16)
    return np.asarray((np.abs(pixels - paper) > LEAST_CONTRAST).any(axis=2))


def _row_ink(pixels: Pixels, box: Box[float], leftmost: float, height: float, pitch: float) -> Box[float]:
    """The box of the ink that runs on from this line, across single spaces."""
    band = Box(
        min(leftmost, box.left), box.middle - ABOVE * height, pixels.shape[1], box.middle + BELOW * height
    )
    area = band.outwards().within(bounds(pixels))
    strip = area.of(pixels)
    start, stop = max(int(box.left) - area.left, 0), int(box.right) - area.left
    if not strip[:, start:stop].size:
        return box
    ink = _ink(strip, strip[:, start:stop])
    # Guides, borders and the cursor run through the whole band.
    ink[:, ink.all(axis=0)] = False
    inked = np.flatnonzero(ink.any(axis=0))
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > WIDEST_SPACE * pitch) + 1)
    if not (own := [run for run in runs if len(run) and run[0] < stop and run[-1] >= start]):
        return box
    left, right = int(own[0][0]), int(own[-1][-1]) + 1
    down = np.flatnonzero(ink[:, left:right].any(axis=1))
    return Box(area.left + left, area.top + int(down[0]), area.left + right, area.top + int(down[-1]) + 1)
