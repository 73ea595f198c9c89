"""A speaker's dash, found by its shape. A detector may leave it out, and a recogniser the space after it."""

from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fleetocr.core.arrays import Mask
from fleetocr.core.geometry import Box
from fleetocr.results import Line

# As shares of the fullest row of pixels: the ink of one that crosses the text, and of one that crosses an x.
IN_ROW, IN_BODY = 0.15, 0.4
# All that follows is in heights of an x.
CAPITAL = 1.3
# The least and the most: a dash's length, and how far its middle lies above the baseline.
LENGTH, RAISED = (0.3, 2.3), (0.3, 0.8)
THICKEST, EM_DASH = 0.4, 1.4
# What a space adds to the usual gap between letters, and the widest gap after a dash.
SPACE, APART = 0.3, 2
# The share of its own box that it fills.
SOLID = 0.7

DASHES = "-–—"


class Dash(NamedTuple):
    mark: str
    space: str
    # How the row goes on.
    before: str

    def put_into(self, text: str) -> str:
        """A reading keeps its own kind of dash. One that starts elsewhere in the row gets none."""
        mark, space, rest = _parts(text)
        return (mark or self.mark) + (space or self.space) + rest if rest.startswith(self.before) else text


def dash_before(ink: Mask, line: Line) -> Dash | None:
    """The line is the first of its row."""
    rest, box = _parts(line.text)[2], line.box.outwards().within(Box(0, 0, *ink.shape[::-1]))
    ink = ink[box.top : box.bottom]
    if not (rest and line.words and (body := _body_of(ink[:, box.left : box.right]))):
        return None
    first = [char for word in line.words for char in word.chars][-len(rest.replace(" ", ""))]
    height = len(body)
    ink = ink[max(0, body.stop - round(CAPITAL * height)) : body.stop]
    pieces = _runs(ink[:-1, : box.right].any(axis=0))
    gaps = [(after.start - before.stop) / height for before, after in pairwise(pieces)]
    # The first letter may be in two pieces, where a hairline is lost.
    letter = sum(piece.start < first.box.centre + height / 4 for piece in pieces) - 1
    for at in range(max(0, letter - 2), letter):
        if gaps[at] < APART and _is_dash(ink[:, pieces[at]], height):
            is_spaced = gaps[at] > median_low(gaps[at + 1 :] or [0]) + SPACE
            return Dash("—" if len(pieces[at]) > EM_DASH * height else "-", " " * is_spaced, rest[:2])
    return None


def _body_of(ink: Mask) -> range | None:
    """The rows from the top of an x to the baseline. The rows of a cue reach into each other's boxes."""
    counts = ink.sum(axis=1)
    if not counts.any():
        return None
    own = max(_runs(counts > IN_ROW * counts.max()), key=len)
    full = np.flatnonzero(counts[own] >= IN_BODY * counts[own].max())
    return own[full[0] : full[-1] + 1]


def _runs(chosen: ArrayLike) -> list[range]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def _is_dash(piece: Mask, height: float) -> bool:
    """Its last row of pixels stands on the baseline."""
    rows = np.flatnonzero(piece.any(axis=1))
    thickness, length = np.ptp(rows) + 1, piece.shape[1]
    return bool(
        thickness < min(THICKEST * height, length / 1.3)
        and LENGTH[0] < length / height < LENGTH[1]
        and RAISED[0] < (len(piece) - 0.5 - rows.mean()) / height < RAISED[1]
        and piece.sum() > SOLID * thickness * length
    )


def _parts(text: str) -> tuple[str, str, str]:
    """Its dash, the space after that, and the rest."""
    spaced = text.lstrip(DASHES)
    rest = spaced.lstrip()
    return text.removesuffix(spaced), spaced.removesuffix(rest), rest
