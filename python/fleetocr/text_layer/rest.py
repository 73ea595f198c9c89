"""What a page's own text leaves for OCR: pictures, outlines, annotations and form fields."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fleetocr.core.appearance import Graphics
from fleetocr.core.arrays import Floats, Mask, Reals
from fleetocr.core.geometry import Box
from fleetocr.core.scripts import cjk_places, is_cjk
from fleetocr.detection.ink import outline
from fleetocr.results import Line
from fleetocr.sources.pdf.contents import INVISIBLE, PICTURE, TEXT, Contents
from fleetocr.text_layer.fonts import agreeing
from fleetocr.text_layer.graphics import clusters
from fleetocr.text_layer.overlaps import touching
from fleetocr.text_layer.visibility import Sight

# In points. Anything thinner holds no letter, and a detector needs some paper around one.
THINNEST, MARGIN = 4, 8
# An OCR line repeats the page's own text if this share of it is found in the lines that it touches.
REPEATED = 0.7
# Lines cover this share of a picture that is print, and no figure.
PRINT = 0.2


def area_for_ocr(
    contents: Contents, lettering: Reals, taken: Mask, page: Box[int], point: float
) -> Box[int] | None:
    objects = contents.objects
    is_left = (objects.kinds == TEXT) & (objects.modes != INVISIBLE) & ~taken
    # A picture may be stored in strips.
    pictures = clusters(objects.boxes[objects.kinds == PICTURE], point)
    boxes = np.vstack([pictures, objects.boxes[is_left], contents.annotations, lettering])
    boxes = boxes.clip(0, page[2:] * 2)
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2] >= THINNEST * point).all(axis=1)]
    return outline(boxes).grown(round(MARGIN * point)).within(page) if len(boxes) else None


def left_out(sight: Sight, taken: Mask) -> list[int]:
    """The objects that OCR need not see. Blocks and symbols stay, as they may black out part of a picture."""
    codes, chosen = sight.shown.codes, taken.copy()
    is_block = ((codes >= 0x2580) & (codes < 0x2600)) | (codes >> 8 == 0x2B) | (codes >> 8 == 0xF0)
    chosen[sight.shown.objects[is_block]] = False
    places: list[int] = np.flatnonzero(chosen).tolist()
    return places


def on_pictures(lines: Sequence[Line], pictures: Floats) -> list[Line]:
    """A slide may have its table's rules in a picture, and the table's text over that."""
    if not (len(pictures) and lines):
        return []
    centres = np.tile(np.array([line.quad for line in lines]).mean(axis=1), 2)
    return list(compress(lines, touching(centres, pictures.astype(float))))


def unless_only_marks(read: list[Line]) -> list[Line]:
    """Dashes and dots with no letter or figure anywhere near are the edges of a picture."""
    return read if any(character.isalnum() for line in read for character in line.text) else []


def with_lone_squares_unread(read: list[Line], own: Sequence[Line]) -> list[Line]:
    """An icon may look like one Chinese character. It is one only if its page has others."""
    is_lone = [len(line.text) == 1 and is_cjk(line.text) for line in read]
    others = (*own, *(line for line, lone in zip(read, is_lone, strict=True) if not lone))
    if not any(is_lone) or any(cjk_places(line.text) for line in others):
        return read
    return [
        replace(line, text="", detail=(), confidence=0) if lone else line
        for line, lone in zip(read, is_lone, strict=True)
    ]


def not_repeating(read: Sequence[Line], own: Sequence[Line]) -> list[Line]:
    """A picture may show the very words that are also set as text over it, as their shadow or their scan."""
    if not read:
        return []
    boxes = np.array([line.box for line in own]).reshape(-1, 4)

    def repeats(line: Line) -> bool:
        box = line.box
        core = np.array([box.grown(-min(box.width, box.height) / 3)])
        there = sorted(
            (own[at] for at in np.flatnonzero(touching(boxes, core)).tolist()), key=lambda other: other.box
        )
        text, other = ("".join(part.text for part in parts).replace(" ", "") for parts in ([line], there))
        return bool(there) and agreeing(text, other) >= REPEATED * len(text)

    return [line for line in read if not repeats(line)]


def with_printed_pictures(own: Graphics, seen: Graphics, lines: Sequence[Line]) -> Graphics:
    """A picture that is full of text, such as a pasted table, gives way to what its pixels show."""
    boxes, pictures = np.array([line.box for line in lines]).reshape(-1, 4), own.pictures.astype(float)

    def area(boxes: Reals) -> float:
        return float((boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum())

    def is_print(picture: Reals) -> bool:
        return area(boxes[touching(boxes, picture)]) > PRINT * area(picture)

    kept = pictures[[not is_print(picture[None]) for picture in pictures]]
    # Where the PDF has rules of its own, the pixels show those again.
    rules = seen.rules[~touching(_around(seen.rules), _around(own.rules))]
    inner = seen.pictures[~touching(_around(seen.pictures), kept) & touching(_around(seen.pictures), boxes)]
    return Graphics(np.vstack([own.rules, rules]), np.vstack([kept.astype(np.float32), inner]))


def _around(ends: Floats) -> Reals:
    return np.asarray(np.sort(ends.reshape(-1, 2, 2), axis=1).reshape(-1, 4) + np.array([-2.0, -2, 2, 2]))
