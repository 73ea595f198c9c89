"""A finished page turned level: where each line stands, and in what type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box, Quad
from fleetocr.core.protocols import Padding
from fleetocr.layout.levelling import Levelling, quads_of
from fleetocr.layout.lines import STEEP
from fleetocr.results import Line, Page

# A page does not say which detector read it, and they all leave about this much.
PADDING = Padding(ends=0.2, edges=0.1)
# In heights of a line's quad, for a line whose style is not known.
USUAL_EM = 0.8


@dataclass(slots=True, eq=False)
class Piece:
    """Line number `index` of the page. Its box ends where its ink does."""

    index: int
    line: Line
    box: Box[float]
    style: Style
    # Whether it runs across the page's direction, as the title of an axis does.
    is_turned: bool


class Row:
    """Pieces that are read across. Its style is that of the longest."""

    __slots__ = ("box", "pieces", "style", "text")

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        first = pieces[0]
        self.box, self.style, self.text = first.box, first.style, first.line.text
        if len(pieces) > 1:
            self.box = geometry.union(piece.box for piece in pieces)
            self.style = max(pieces, key=lambda piece: len(piece.line.text)).style
            self.text = " ".join(piece.line.text for piece in pieces)

    @property
    def widest_gap(self) -> float:
        """In ems."""
        pieces = self.pieces
        gaps = (pieces[at].box.left - pieces[at - 1].box.right for at in range(1, len(pieces)))
        return max(gaps, default=0) / self.style.size


def rows_of(pieces: Iterable[Piece]) -> list[Row]:
    """The page's own rows."""
    return [Row(list(row)) for _, row in groupby(pieces, lambda piece: piece.line.row)]


def usual_style(pieces: Sequence[Piece]) -> Style:
    """That of most of the characters."""
    by_size = sorted(pieces, key=lambda piece: piece.style.size)
    counts = [len(piece.line.text) for piece in by_size]
    half, reached, size = sum(counts) / 2, 0, 0.0
    totals = [0, 0, 0]
    for piece, count in zip(by_size, counts, strict=True):
        style = piece.style
        if reached <= half:
            size, reached = style.size, reached + count
        totals[0] += count * style.bold
        totals[1] += count * style.italic
        totals[2] += count * style.monospace
    return Style(size, *(total > half for total in totals))


class Sheet:
    def __init__(self, page: Page) -> None:
        lines = page.lines
        self._quads = quads = quads_of(lines)
        self.levelling = levelling = Levelling(quads, page.graphics.rules)
        lengths, heights = geometry.sizes(quads)
        turned = np.abs(np.angle(levelling.points(geometry.directions(quads)))) > STEEP
        centres = levelling.points(quads.mean(axis=1))
        x, y, reach = (
            centres.real,
            centres.imag,
            np.maximum(lengths / 2 - PADDING.ends * heights, lengths / 4),
        )
        boxes = np.array([x - reach, y - heights / 2, x + reach, y + heights / 2]).T
        if turned.any():
            boxes[turned] = levelling.boxes(quads[turned])
        measured = list(zip(lines, heights.tolist(), strict=True))
        ems = [line.style.size / height for line, height in measured if line.style]
        # Without styles, sizes come from the quads, which are rough.
        self.has_styles = bool(ems)
        em = median(ems) if ems else USUAL_EM
        self.pieces = [
            Piece(at, line, Box(*box), line.style or Style(em * height), is_turned)
            for at, ((line, height), box, is_turned) in enumerate(
                zip(measured, boxes.tolist(), turned.tolist(), strict=True)
            )
        ]
        upright = np.concatenate([[[0, 0, page.width, page.height]], page.graphics.pictures])
        self.paper, *self.pictures = levelling.boxes(upright[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))
        self.rules = levelling.boxes(page.graphics.rules.reshape(-1, 2, 2))

    def box_of(self, quad: Quad) -> Box[float]:
        return self.levelling.boxes(np.array([quad], np.float32))[0]

    def outlines(self) -> list[Box[float]]:
        """The level box around each line's whole quad."""
        return self.levelling.boxes(self._quads)
