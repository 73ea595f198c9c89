"""Source code on a screen. The detector learnt from words, and drops the signs between them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.geometry import Box, bounds
from fleetocr.core.protocols import Padding, Reading, Recognizer, permits, warning_confidences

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
# Formulas have brackets and equals signs too.
_MATHEMATICS = re.compile("[×÷±−√∑∫≈≤≥]")
# In steps of a character: the widest blank that one space leaves, and the least growth worth reading.
WIDEST_SPACE, LEAST_GROWTH = 1.85, 0.5
# In line heights: how far a row's ink reaches above its middle, and below it, where underscores lie.
ABOVE, BELOW = 0.42, 0.6
LEAST_CONTRAST = 40
# A whole row that is read less surely than this leaves its pieces standing.
SURE = 0.8
# A row is in doubt if the chance that all of it is right is less than this.
DOUBTFUL, MISFIT = 0.5, 0.05
# With this chance, it needs no further reading.
SETTLED = 0.7
# The lines of monospace agree in their steps to within this factor.
EVEN = 1.03
# In line heights. Thin signs come and go with the crop, so a row is read with these margins in turn.
ROOM = 0.08, 0.16, 0.26
BRACKET_LOOKALIKES = frozenset(["", *"1lIjJ|[]"])


class Try(NamedTuple):
    sureness: float
    quad: Floats
    reading: Reading


def has_syntax(text: str) -> bool:
    return (
        text.startswith(("import ", "from ", "return", "#i", "$ ")) or bool(_SIGNS.search(text))
    ) and bool(SYNTAX.search(text) and not _MATHEMATICS.search(text))


def join_source_rows(
    recognizer: Recognizer,
    pixels: Pixels,
    quads: Quads,
    readings: list[Reading],
    allowed: Mask | None,
    padding: Padding,
    rest: Sequence[str] = (),
) -> tuple[Quads, list[Reading]]:
    """On a picture of code, read each broken row again, whole. `rest` is its text that is already read."""
    long = [at for at, reading in enumerate(readings) if len(reading.text) > 5]
    texts = [readings[at].text for at in long] + [text for text in rest if len(text) > 5]
    # A plain formula looks like code, so each that is surely one counts against it.
    votes = sum(has_syntax(text) - bool(_MATHEMATICS.search(text)) for text in texts)
    if not long or votes < max(2, SOME_SYNTAX * len(texts)):
        return quads, readings
    lengths, heights = geometry.sizes(quads)
    height = float(np.median(heights[long]))
    steps = [
        lengths[at] * np.ptp(readings[at].char_spans.mean(axis=1)) / (len(readings[at].text) - 1)
        for at in long
    ]
    least, pitch, most = np.percentile(steps, [25, 50, 75]).tolist()
    # Only in monospace does a row's width tell how many characters it holds.
    narrowest = pitch * (most < EVEN * least)
    if np.median(np.abs(geometry.directions(quads[long])[:, 1])) > height / 10:
        return quads, readings
    if permits(recognizer, allowed, "]"):
        readings = [
            Reading.unrivalled("]", SURE, [(0, 1)])
            if reading.text in BRACKET_LOOKALIKES and _is_closing_bracket(pixels, Box.around(quad))
            else reading
            for reading, quad in zip(readings, quads.tolist(), strict=True)
        ]
    if not (rows := list(_broken_rows(pixels, quads, readings, height, pitch, narrowest))):
        return quads, readings
    ends, tries = padding.ends * height, [list[Try]() for _ in rows]
    for room in ROOM:
        unsettled = [(ink, own) for (ink, _), own in zip(rows, tries, strict=True) if not is_settled(own)]
        if not unsettled:
            break
        boxes = [ink._replace(left=ink.left - ends, right=ink.right + ends) for ink, _ in unsettled]
        wholes = np.array([box.grown(room * height).corners for box in boxes], np.float32)
        again = recognizer.recognize(pixels, wholes, allowed)
        for (ink, own), quad, reading in zip(unsettled, wholes, again, strict=True):
            own.append(Try(_sureness(quad, reading, ink, pitch, narrowest), quad, reading))
    found = dict(enumerate(zip(quads, readings, strict=True)))
    for (_, parts), own in zip(rows, tries, strict=True):
        _, quad, reading = max(own, key=lambda each: each.sureness)
        if reading.confidence > SURE:
            for part in parts:
                del found[part]
            found[parts[0]] = quad, reading
    return np.array([quad for quad, _ in found.values()]), [reading for _, reading in found.values()]


def is_settled(tries: Sequence[Try]) -> bool:
    """One reading is beyond doubt, or two agree and one of them fits the ink."""
    best = max((each.sureness for each in tries), default=0)
    return best > SETTLED or (best > MISFIT and len({each.reading.text for each in tries}) < len(tries))


def _sureness(quad: Floats, reading: Reading, ink: Box[float], pitch: float, narrowest: float) -> float:
    """That every character is right. A sure reading may yet stop short of the ink, or add a character."""
    if not reading.text:
        return 0
    start, end = quad[0, 0] + reading.char_spans[[0, -1]].mean(axis=1) * (quad[1, 0] - quad[0, 0])
    reaches = max(start - ink.left, ink.right - end) < 1.2 * pitch
    fits = reaches and (len(reading.text) - 0.9) * narrowest < ink.width
    return float(warning_confidences([reading]).prod()) * (1 if fits else MISFIT)


def _broken_rows(
    pixels: Pixels, quads: Quads, readings: list[Reading], height: float, pitch: float, narrowest: float
) -> Iterator[tuple[Box[float], list[int]]]:
    """The box of each row that is in pieces, is cut short or is in doubt, and the indices of its pieces."""
    lengths, heights = geometry.sizes(quads)
    centres, boxes = quads.mean(axis=1), [Box.around(quad) for quad in quads.tolist()]
    is_number = np.array([reading.text.isdigit() for reading in readings]) & (heights > height / 2)
    free = np.ones(len(quads), bool)
    for at in np.argsort(-lengths).tolist():
        if (
            not free[at]
            or len(readings[at].text) < 2
            or is_number[at]
            or not 0.7 < heights[at] / height < 1.4
        ):
            continue
        box, level = boxes[at], np.abs(centres[:, 1] - centres[at, 1]) < height / 2
        first = int(np.where(level, centres[:, 0], np.inf).argmin())
        # A line's number stays apart from it.
        ink = _row_ink(pixels, box, boxes[first].right if is_number[first] else 0, height, pitch)
        parts = free & level & (ink.left < centres[:, 0]) & (centres[:, 0] < ink.right)
        free &= ~parts
        is_cut = (
            max(box.left - ink.left, ink.right - box.right) > LEAST_GROWTH * pitch
            or ink.bottom > box.bottom - 1
        )
        if parts[at] and (
            parts.sum() > 1 or is_cut or _sureness(quads[at], readings[at], ink, pitch, narrowest) < DOUBTFUL
        ):
            top, bottom = min(ink.top, box.middle - height / 3), max(ink.bottom, box.middle + height / 3)
            yield Box(ink.left, top, ink.right, bottom), np.flatnonzero(parts).tolist()


def _is_closing_bracket(pixels: Pixels, box: Box[float]) -> bool:
    """A stem at the right, with an arm to the left at each end. With no letters beside it, it reads as 1."""
    patch = box.outwards().within(bounds(pixels)).of(pixels)
    if not patch.size or not (ink := _ink(patch, patch)).any():
        return False
    left, top, right, bottom = geometry.around_mask(ink)
    ink = ink[top:bottom, left:right]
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
    # In tight type, the rows above and below reach in, as far as a blank row of pixels.
    blank = np.flatnonzero(~ink[:, start:stop].any(axis=1))
    if len(blank) and blank[0] < len(ink) / 4:
        ink[: blank[0]] = False
    if len(blank) and blank[-1] > len(ink) * 2 / 3:
        ink[blank[-1] :] = False
    inked = np.flatnonzero(ink.any(axis=0))
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > WIDEST_SPACE * pitch) + 1)
    if not (own := [run for run in runs if len(run) and run[0] < stop and run[-1] >= start]):
        return box
    left, right = int(own[0][0]), int(own[-1][-1]) + 1
    _, top, _, bottom = geometry.around_mask(ink[:, left:right])
    return Box(area.left + left, area.top + top, area.left + right, area.top + bottom)
