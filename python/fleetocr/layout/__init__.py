"""Reading order: columns one after another, and the rows of each from left to right."""

from collections.abc import Collection, Iterator, Sequence

from fleetocr.core.arrays import Quads
from fleetocr.core.protocols import Padding
from fleetocr.layout.columns import split_columns
from fleetocr.layout.islands import Part, split_around
from fleetocr.layout.joins import split_at_gutters
from fleetocr.layout.lines import level_flows, stacked
from fleetocr.layout.overlays import overlays_last
from fleetocr.layout.rows import paragraphs

__all__ = ["find_blocks", "overhung", "reading_order", "split_at_gutters"]

# Lines with no gutter between them, by their indices: a list of paragraphs, each a list of rows.
Block = list[list[list[int]]]


def find_blocks(
    quads: Quads,
    padding: Padding,
    texts: Sequence[str] = (),
    unsure: Collection[int] = (),
    tables: Sequence[Sequence[Part]] = (),
) -> list[Block]:
    """In reading order. Unsure lines may be junk, so they are left out."""
    sure = [at for at in range(len(quads)) if at not in unsure]
    if len(sure) < 2:
        return [[[sure]]] if sure else []
    return [
        list(paragraphs(group))
        for flow in level_flows(quads, sure, padding, texts)
        for layer in overlays_last(flow)
        for group in (split_around(layer, tables) if tables else split_columns(layer))
    ]


def reading_order(blocks: list[Block]) -> Iterator[tuple[int, int, int]]:
    """Each line's index, with the numbers of its row and its paragraph in the page."""
    every_paragraph = (rows for block in blocks for rows in block)
    every_row = ((row, paragraph) for paragraph, rows in enumerate(every_paragraph) for row in rows)
    return ((at, number, paragraph) for number, (row, paragraph) in enumerate(every_row) for at in row)


def overhung(quads: Quads, padding: Padding) -> set[int]:
    """The lines that the box of the line above reaches into."""
    lines = level_flows(quads, range(len(quads)), padding)[0]
    return {lower.index for upper, lower in stacked(lines) if upper.box.bottom > lower.box.top}
