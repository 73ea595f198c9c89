"""Reading order: columns one after another, and the rows of each from left to right."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Quads
from fleetocr.layout.boxes import level_boxes, stacked
from fleetocr.layout.columns import blocks
from fleetocr.layout.joins import split_at_gutters
from fleetocr.layout.rows import paragraphs

__all__ = ["Place", "overhung", "reading_order", "split_at_gutters"]

# A line that runs across the page's direction and is longer than this many heights is read apart.
LONGEST_LABEL = 3


class Place(NamedTuple):
    line: int
    row: int
    paragraph: int


def reading_order(quads: Quads, texts: Sequence[str] | None = None) -> Iterator[Place]:
    """Order lines by their places and, if they have been read, by their texts."""
    if len(quads) == 1:
        yield Place(0, 0, 0)
        return
    row_numbers, paragraph_numbers = count(), count()
    for indices in _by_direction(quads):
        for block in blocks(level_boxes(quads, texts, indices)):
            for rows, paragraph in zip(paragraphs(block), paragraph_numbers, strict=False):
                for boxes, row in zip(rows, row_numbers, strict=False):
                    for box in boxes:
                        yield Place(box.index, row, paragraph)


def overhung(quads: Quads) -> set[int]:
    """The lines that the box of the line above reaches into."""
    boxes = level_boxes(quads, None, _by_direction(quads)[0])
    return {lower.index for upper, lower in stacked(boxes) if upper.bottom > lower.top}


def _by_direction(quads: Quads) -> list[list[int]]:
    """The lines that run each of the four ways, the page's own way first."""
    lengths, heights = geometry.sizes(quads)
    x, y = geometry.directions(quads).T
    quarters = np.rint(np.arctan2(y, x) / (np.pi / 2)).astype(int) % 4
    ranking = np.argsort(-np.bincount(quarters, lengths, 4), kind="stable")
    quarters[lengths < LONGEST_LABEL * heights] = ranking[0]
    return [indices for quarter in ranking if (indices := np.flatnonzero(quarters == quarter).tolist())]
