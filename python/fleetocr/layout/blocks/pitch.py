"""Code among a scan's prose, told by its fixed pitch. A PDF names its fonts, but pixels must be measured."""

import re
from itertools import groupby

import numpy as np

from fleetocr.core import words
from fleetocr.core.arrays import Indices, Reals
from fleetocr.layout.sheet import Piece, Row, rows_of

# What programs and commands have, and what is typed into a form has not.
PROGRAM_SIGNS = re.compile(r"[={}<\\]|[a-z]\((?!s\))| --?[a-z]|^[$#>]+ ?[a-z]")
# A row in doubt that is written as one is prose.
SENTENCE = re.compile(r"[A-Z][a-z]+(?: .*)?[.:]")
# The wide, even spacing of a formula passes for a fixed pitch.
EQUATION = re.compile(r"=.* \(\d{1,2}(?:\.\d+)?\)$")
# In ems, the usual widths of proportional type.
WIDTHS = np.full(128, 0.5)
for _signs, _width in (" iljI.,:;'!|", 0.27), ("tfr()[]-/\\", 0.35), ("ABCDEFGHKLNOPQRSTUVXYZ&w", 0.68):
    WIDTHS[list(_signs.encode())] = _width
WIDTHS[list(b"mMW@%")] = 0.85
# How far a row's characters miss an even grid, over how far they miss those widths. Between is doubt.
FIXED, PROPORTIONAL = 0.55, 1.1
# In characters: a shorter line tells nothing, and a longer row of words is never in doubt.
SHORTEST, LONG = 10, 40
# In steps of a character. A wider step across a space is several spaces.
WIDE_STEP = 2.7
# Long rows. A page with fewer that are proportional is typewritten, as a receipt is, or all code.
LEAST_PROSE = 2


def mark_fixed_pitch(pieces: list[Piece]) -> None:
    read = [piece for piece in pieces if piece.line.origin == "ocr"]
    if not any(PROGRAM_SIGNS.search(piece.line.text) for piece in read):
        return
    rows = rows_of(read)
    verdicts = _verdicts(rows)
    prose = sum(each is False and _is_wordy(row.text) for row, each in zip(rows, verdicts, strict=True))
    if prose < LEAST_PROSE or not any(verdicts):
        return
    for is_fixed, group in groupby(zip(rows, _settled(rows, verdicts), strict=True), lambda pair: pair[1]):
        typed = [piece for row, _ in group if not EQUATION.search(row.text) for piece in row.pieces]
        if is_fixed and any(PROGRAM_SIGNS.search(piece.line.text) for piece in typed):
            for piece in typed:
                piece.style = piece.style._replace(monospace=True)


def are_close(upper: Row, lower: Row) -> bool:
    """With no space between them but their leading."""
    return 0.5 < (lower.box.middle - upper.box.middle) / max(upper.style.size, lower.style.size) < 1.45


def _is_wordy(text: str) -> bool:
    """A line of code is misjudged where OCR has lost or added a sign."""
    return (
        len(text) > LONG and text[0] not in "#/*" and len(PROGRAM_SIGNS.findall(text)) < 2 and "=" not in text
    )


def _settled(rows: list[Row], verdicts: list[bool | None]) -> list[bool]:
    """Rows in doubt go with those that are close to them. With none, their signs decide."""
    settled = list(map(bool, verdicts))
    start = 0
    for stop in range(1, len(rows) + 1):
        if stop < len(rows) and verdicts[stop] is verdicts[start] and are_close(*rows[stop - 1 : stop + 1]):
            continue
        if verdicts[start] is None:
            ends = (start - 1, start - 1), (stop - 1, stop)
            near = [
                verdicts[at] for up, at in ends if 0 <= up < len(rows) - 1 and are_close(*rows[up : up + 2])
            ]
            has_signs = all(PROGRAM_SIGNS.search(row.text) for row in rows[start:stop])
            settled[start:stop] = [all(near) if near else has_signs] * (stop - start)
        start = stop
    return settled


def _verdicts(rows: list[Row]) -> list[bool | None]:
    """Whether each is of fixed pitch, by its longest line."""
    lines = [max((piece.line for piece in row.pieces), key=lambda line: len(line.text)) for row in rows]
    centres = {
        at: words.centres(line.text, line.quad, line.detail)
        for at, line in enumerate(lines)
        if len(line.text) >= SHORTEST and isinstance(line.detail, bytes) and max(line.text) < "\u3000"
    }
    verdicts = [False if SENTENCE.fullmatch(row.text) else None for row in rows]
    if centres:
        misfits = _misfits([lines[at].text for at in centres], np.concatenate(list(centres.values())))
        for at, misfit in zip(centres, misfits.tolist(), strict=True):
            if misfit < FIXED or misfit > PROPORTIONAL or _is_wordy(lines[at].text):
                verdicts[at] = misfit < FIXED
    return verdicts


def _misfits(texts: list[str], centres: Reals) -> Reals:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    owners, widths = np.repeat(np.arange(len(texts)), list(map(len, texts))), WIDTHS[codes.clip(max=127)]
    places = np.flatnonzero(codes != ord(" "))
    owners, centres = owners[places], centres[places]
    cells, steps = np.diff(places, prepend=0), np.diff(centres, prepend=0)
    in_word = (cells == 1) & (np.diff(owners, prepend=-1) == 0)
    pitches = np.bincount(owners, steps * in_word) / np.bincount(owners, in_word).clip(1)
    steps /= np.where(pitches > 0, pitches, 1)[owners]
    even = np.cumsum(np.where((cells > 1) & (steps > WIDE_STEP), steps.round(), cells))
    uneven = (np.cumsum(widths) - widths / 2)[places]
    return np.sqrt(_miss(centres, even, owners) / _miss(centres, uneven, owners))


def _miss(centres: Reals, model: Reals, owners: Indices) -> Reals:
    """For each line, the squares that are left when the model is stretched and moved to fit."""
    counts = np.bincount(owners).clip(1)
    x, y = (values - (np.bincount(owners, values) / counts)[owners] for values in (model, centres))
    xx, xy, yy = (np.bincount(owners, product) for product in (x * x, x * y, y * y))
    return np.asarray((yy - xy**2 / xx.clip(1e-9)).clip(1e-12))
