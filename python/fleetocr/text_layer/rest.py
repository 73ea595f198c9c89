"""What a page's own text leaves for OCR: pictures, outlines, annotations and form fields."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from fleetocr.core.arrays import Indices, Reals
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import Ink, outline
from fleetocr.results import Line
from fleetocr.sources.pdf.contents import INVISIBLE, PATH, PICTURE, TEXT, Contents
from fleetocr.text_layer.graphics import clusters, is_drawing
from fleetocr.text_layer.overlaps import touching
from fleetocr.text_layer.visibility import Sight

# In points. Anything thinner holds no letter, and a detector needs some paper around one.
THINNEST, MARGIN = 4, 8
# An OCR line repeats the page's own text if this share of it is found in the lines that it touches.
REPEATED = 0.7


def area_for_ocr(
    contents: Contents, sight: Sight, taken: Indices, page: Box[int], point: float
) -> Box[int] | None:
    objects = contents.objects
    is_left = (objects.kinds == TEXT) & (objects.modes != INVISIBLE)
    is_left[taken] = False
    # A picture may be stored in strips.
    pictures = clusters(objects.boxes[objects.kinds == PICTURE], point)
    boxes = np.vstack(
        [pictures, objects.boxes[is_left], contents.annotations, _outlines(contents, sight, point)]
    )
    boxes = boxes.clip(0, page[2:] * 2)
    boxes = boxes[(boxes[:, 2:] - boxes[:, :2] >= THINNEST * point).all(axis=1)]
    return outline(boxes).grown(round(MARGIN * point)).within(page) if len(boxes) else None


def _outlines(contents: Contents, sight: Sight, point: float) -> Reals:
    """Shapes that may be letters: any that stand together as in a word, and curved ones."""
    objects = contents.objects
    sides = objects.boxes[:, 2:] - objects.boxes[:, :2]
    is_rule = (sides.min(axis=1) < THINNEST * point) & (sides.max(axis=1) > 4 * THINNEST * point)
    if not ((objects.kinds == PATH) & ~is_rule).any():
        return np.empty((0, 4))
    ink = Ink(sight.without_text, 1)
    boxes = ink.boxes.astype(float) / sight.scale
    lettered = ~ink.is_rule & ~ink.ruled & (ink.letters > 0)
    chosen = lettered & (ink.in_words | touching(boxes, objects.boxes[is_drawing(contents, point)]))
    return np.asarray(boxes[chosen], float)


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
        blocks = SequenceMatcher(None, text, other, autojunk=False).get_matching_blocks()
        return bool(there) and sum(block.size for block in blocks) >= REPEATED * len(text)

    return [line for line in read if not repeats(line)]
