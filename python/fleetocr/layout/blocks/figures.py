"""Pictures, with the labels in and around them."""

from collections.abc import Iterator

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.blocks.drafts import Draft, holds
from fleetocr.layout.blocks.labels import CAPTION, SOURCE
from fleetocr.layout.sheet import Piece, rows_of

# In ems: the parts of one picture lie this close, and so do its labels; and a picture's least side.
NEAR, LABEL_REACH, LEAST_SIDE = 1.5, 1.6, 4
# Of the page. A larger picture is its background.
BACKGROUND = 0.7
# A frame whose lines of prose cover more than this share of it is a box of text.
MOST_PROSE = 0.08
# In ems of the body. A label is no longer, and its type is no larger.
LONGEST_LABEL, LARGEST_LABEL = 16, 1.15
# Only the largest outlines are looked at, so that the time stays in step with the page's text.
MOST_OUTLINES = 64


def find_figures(
    pieces: list[Piece], outlines: list[Box[float]], paper: Box[float], body: Style
) -> Iterator[Draft]:
    outlines = sorted(
        (box for box in outlines if box.area < BACKGROUND * paper.area), key=lambda box: -box.area
    )
    if not outlines:
        return
    prose = [piece for piece in pieces if _is_prose(piece)]
    centres = np.array([(piece.box.centre, piece.box.middle, piece.box.area) for piece in prose]).reshape(
        -1, 3
    )

    def is_text_box(box: Box[float]) -> bool:
        inside = ((centres[:, :2] > box[:2]) & (centres[:, :2] < box[2:])).all(axis=1)
        return bool(centres[inside, 2].sum() > MOST_PROSE * box.area)

    parts = [box for box in outlines[:MOST_OUTLINES] if not is_text_box(box)]
    free = [
        piece for piece in pieces if not (CAPTION.match(piece.line.text) or SOURCE.match(piece.line.text))
    ]
    in_prose = {piece.line.paragraph for piece in prose}
    for picture in _merged(parts, NEAR * body.size):
        if min(picture.width, picture.height) < LEAST_SIDE * body.size or is_text_box(picture):
            continue
        labels = {piece for piece in free if holds(picture, piece.box) and not _is_title(piece, picture)}
        nearby = [piece for piece in free if piece not in labels and _may_label(piece, body, in_prose)]
        box = geometry.union([picture, *(piece.box for piece in labels)])
        # The numbers of an axis, then its title, then a legend.
        for _ in range(3):
            reach = box.grown(LABEL_REACH * body.size)
            labels.update(piece for piece in nearby if _touch(reach, piece.box))
            box = geometry.union([box, *(piece.box for piece in labels)])
        rows = rows_of(piece for piece in free if piece in labels)
        free = [piece for piece in free if piece not in labels]
        yield Draft("figure", rows, box, "\n".join(row.text for row in rows))


def _is_prose(piece: Piece) -> bool:
    return not piece.is_turned and piece.line.text.count(" ") >= 5 and piece.line.text[1:].lower().islower()


def _is_title(piece: Piece, picture: Box[float]) -> bool:
    """Text on a banner, or in letters so large that their own outlines made the picture."""
    return not piece.is_turned and piece.box.height > picture.height / 5


def _may_label(piece: Piece, body: Style, in_prose: set[int]) -> bool:
    if piece.is_turned or not any(map(str.isalpha, piece.line.text)):
        return True
    return (
        piece.box.width < LONGEST_LABEL * body.size
        and piece.style.size < LARGEST_LABEL * body.size
        and not piece.style.bold
        and piece.line.paragraph not in in_prose
    )


def _merged(boxes: list[Box[float]], gap: float) -> list[Box[float]]:
    merged: list[Box[float]] = []
    for box in boxes:
        while near := [other for other in merged if _touch(other, box.grown(gap))]:
            merged = [other for other in merged if other not in near]
            box = geometry.union([box, *near])
        merged.append(box)
    return merged


def _touch(one: Box[float], other: Box[float]) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.top < other.bottom
        and other.top < one.bottom
    )
