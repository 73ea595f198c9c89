"""Reading order: columns one after another, and the rows of each from left to right."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Quads
from fleetocr.core.protocols import Padding
from fleetocr.layout.columns import split_columns
from fleetocr.layout.directions import by_direction
from fleetocr.layout.islands import Part, split_around
from fleetocr.layout.joins import split_at_gutters
from fleetocr.layout.lines import level_lines, stacked
from fleetocr.layout.overlays import overlays_last
from fleetocr.layout.rows import paragraphs

__all__ = ["Block", "find_blocks", "overhung", "reading_order", "split_at_gutters"]


class Block(NamedTuple):
    """Lines with no gutter between them, by their indices. A paragraph is a list of rows."""

    paragraphs: list[list[list[int]]]
    unsure: list[int]


def find_blocks(
    quads: Quads,
    padding: Padding,
    texts: Sequence[str] = (),
    unsure: Collection[int] = (),
    tables: Sequence[Sequence[Part]] = (),
) -> list[Block]:
    """In reading order. Unsure lines may be junk, so they shape nothing, and each joins its nearest block."""
    sure = [at for at in range(len(quads)) if at not in unsure]
    if len(sure) < 2:
        return [Block([[sure]] if sure else [], sorted(unsure))]
    groups = [
        group
        for indices in by_direction(quads, sure)
        for layer in overlays_last(level_lines(quads, indices, padding, texts))
        for group in (split_around(layer, tables) if tables else split_columns(layer))
    ]
    blocks = [Block(list(paragraphs(group)), []) for group in groups]
    if unsure:
        boxes = [line.box for line in level_lines(quads, range(len(quads)), padding)]
        bounds = np.array([geometry.union(boxes[line.index] for line in group) for group in groups])
        for at in sorted(unsure):
            point = boxes[at].centre, boxes[at].middle
            blocks[
                np.hypot(*(np.clip(point, bounds[:, :2], bounds[:, 2:]) - point).T).argmin()
            ].unsure.append(at)
    return blocks


def reading_order(blocks: list[Block]) -> Iterator[tuple[int, int, int]]:
    """Each sure line's index, with the numbers of its row and its paragraph in the page."""
    every_paragraph = (rows for block in blocks for rows in block.paragraphs)
    every_row = ((row, paragraph) for paragraph, rows in enumerate(every_paragraph) for row in rows)
    return ((at, number, paragraph) for number, (row, paragraph) in enumerate(every_row) for at in row)


def overhung(quads: Quads, padding: Padding) -> set[int]:
    """The lines that the box of the line above reaches into."""
    lines = level_lines(quads, by_direction(quads, range(len(quads)))[0], padding)
    return {lower.index for upper, lower in stacked(lines) if upper.box.bottom > lower.box.top}
