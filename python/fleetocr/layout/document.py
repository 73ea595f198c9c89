"""The blocks of several pages as one document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from fleetocr.layout.blocks.headings import ranks
from fleetocr.layout.blocks.labels import PAGE_NUMBER
from fleetocr.layout.joining import Joiner, ends_sentence, is_broken
from fleetocr.results import Block, Cell, Page, Table

MARGINS = frozenset({"header", "footer"})
# Text may run on past these.
ASIDES = MARGINS | {"footnote", "figure", "caption", "table"}
# A shorter block that lacks its full stop is a label, not a sentence that was cut.
SHORTEST_CUT = 30
# A lone number in a margin that is larger than this may be a year or a sum, unless it counts the pages.
LARGEST_PAGE_NUMBER = 999
# Of a table's width: how far the walls of its columns may shift from one page to the next.
SAME_WALL = 0.08
_NUMBER = re.compile(r"(?<![\d.,:/-])\d{1,4}(?![.,:-]?\d)")


def as_one_document(pages: Sequence[Page]) -> Iterator[Block]:
    blocks = _without_running_margins(pages)
    _rank_headings(blocks, pages)
    _join_tables(blocks)
    return with_whole_paragraphs(blocks)


def _without_running_margins(pages: Sequence[Page]) -> list[list[Block]]:
    counts = Counter(
        likeness
        for place, page in enumerate(pages)
        for likeness in {each for block in page.blocks for each in _likenesses(block, place)}
    )
    return [
        [
            block
            for block in page.blocks
            if not (_is_page_number(block) or any(counts[each] > 1 for each in _likenesses(block, place)))
        ]
        for place, page in enumerate(pages)
    ]


def _likenesses(block: Block, place: int) -> Iterator[tuple[object, ...]]:
    """A margin repeats if its words and numbers do, but for one number that counts the pages."""
    if block.kind not in MARGINS:
        return
    text = block.text.casefold()
    yield block.kind, _bare(text)
    for number in _NUMBER.finditer(text[:200]):
        before, after = _bare(text[: number.start()]), _bare(text[number.end() :])
        if int(number[0]) <= LARGEST_PAGE_NUMBER or not before + after:
            # It stands at an end or after "page", where an invoice's number does not stand alone.
            is_apart = not before or text[: number.start()].rstrip().endswith(
                ("|", "page", "p.", "-", "–", "—", "·")
            )
            if is_apart or (not after and int(number[0]) >= place and " " in text[: number.start()].strip()):
                yield block.kind, before + after, int(number[0]) - place


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_page_number(block: Block) -> bool:
    match = PAGE_NUMBER.fullmatch(block.text) if block.kind in MARGINS else None
    return match is not None and not (
        match["number"].isdecimal() and int(match["number"]) > LARGEST_PAGE_NUMBER
    )


def _rank_headings(blocks: list[list[Block]], pages: Sequence[Page]) -> None:
    """Against those of all the pages, which may have been read at different resolutions."""
    places, headings = [], []
    for own, page in zip(blocks, pages, strict=True):
        for at, block in enumerate(own):
            if block.kind == "heading" and block.style:
                size = block.style.size / (page.dpi or min(page.width, page.height) / 8.5)
                places.append((own, at))
                headings.append((block.text, block.style._replace(size=size)))
    for (own, at), level in zip(places, ranks(headings), strict=True):
        own[at] = replace(own[at], level=level)


def _join_tables(pages: list[list[Block]]) -> None:
    """A table that ends a page goes on in one with the same columns that begins the next."""
    chains: list[tuple[list[Block], int, list[Table]]] = []
    parts: list[Table] = []
    for blocks in pages:
        body = [at for at, block in enumerate(blocks) if block.kind not in MARGINS | {"footnote"}]
        if parts and body and (table := blocks[body[0]].table) and _has_same_columns(parts[-1], table):
            parts.append(table)
            del blocks[body.pop(0)]
            body = [at - 1 for at in body]
            if not body:
                continue
        last = blocks[body[-1]].table if body else None
        parts = [last] if last else []
        if last:
            chains.append((blocks, body[-1], parts))
    for blocks, at, parts in chains:
        if len(parts) > 1:
            blocks[at] = replace(blocks[at], table=_stacked(parts))


def _has_same_columns(one: Table, other: Table) -> bool:
    above, below = one.rows, other.rows
    if len(above[0]) != len(below[0]):
        return False
    if above[0] == below[0]:
        return True
    # Over figures, a first row of words that is not the same heads a table of its own.
    if _has_digits(above[-1]) and _has_digits(below[-1]) and not _has_digits(below[0]):
        return False
    walls, others = _walls(one), _walls(other)
    return all(abs(walls[column] - others[column]) < SAME_WALL for column in walls.keys() & others.keys())


def _has_digits(row: Iterable[str]) -> bool:
    return any(map(str.isdigit, "".join(row)))


def _walls(table: Table) -> dict[int, float]:
    """Where each column starts, as a share of the table's width."""
    (x0, y0), (x1, y1), _, _ = table.cells[0].quad
    along = complex(x1 - x0, y0 - y1)
    starts = {cell.column: (complex(*cell.quad[0]) * along).real for cell in table.cells}
    left, right = starts[0], (complex(*table.cells[-1].quad[1]) * along).real
    return {column: (start - left) / (right - left or 1) for column, start in starts.items()}


def _stacked(parts: list[Table]) -> Table:
    """Without the heading rows that each part repeats."""
    head = parts[0].rows
    cells: list[Cell] = []
    height = 0
    for part in parts:
        rows, repeated = part.rows, 0
        while height and repeated < min(len(head), len(rows)) - 1 and rows[repeated] == head[repeated]:
            repeated += 1
        if any(cell.row < repeated < cell.row + cell.row_span for cell in part.cells):
            repeated = 0
        cells += (
            replace(cell, row=cell.row - repeated + height) for cell in part.cells if cell.row >= repeated
        )
        height += len(rows) - repeated
    return Table(tuple(cells))


def with_whole_paragraphs(pages: Sequence[Sequence[Block]]) -> Iterator[Block]:
    """A sentence that the end of a column or of a page cut is put together, ahead of what came between."""
    joiner = Joiner([line.text for blocks in pages for block in blocks for line in block.lines])
    chains: list[list[Block]] = []
    cut: list[Block] | None = None
    cut_on = 0
    for place, blocks in enumerate(pages):
        for block in blocks:
            if (
                cut
                and place <= cut_on + 1
                and block.kind == "paragraph"
                and _carries_on(cut[-1], block, place > cut_on)
            ):
                cut.append(block)
                cut_on = place
                continue
            chains.append([block])
            if block.kind not in ASIDES:
                cut, cut_on = chains[-1] if block.kind in ("paragraph", "list_item") else None, place
    for chain in chains:
        if len(chain) == 1:
            yield chain[0]
        else:
            starts = (joiner.before(one.text, following.text) for one, following in pairwise(chain))
            yield replace(chain[0], text="".join(starts) + chain[-1].text)


def _carries_on(one: Block, following: Block, is_on_next_page: bool) -> bool:
    text = one.text
    if not (is_on_next_page or _is_in_next_column(one, following)) or ends_sentence(text):
        return False
    if is_broken(text) or following.text[:1].islower():
        return len(text) >= SHORTEST_CUT
    # Before a capital, or in a script that has none, only a paragraph whose last line is full was cut.
    lengths = [len(line.text) for line in one.lines]
    return (
        len(lengths) > 1
        and "\n" not in text
        and lengths[-1] >= max(SHORTEST_CUT / 2, 0.85 * lengths[-2])
        and len(following.text) >= SHORTEST_CUT / 2
    )


def _is_in_next_column(one: Block, following: Block) -> bool:
    """It starts beyond where the other starts, and no lower than the other ends."""
    (x0, y0), (x1, y1), _, foot = one.quad
    step = (complex(*following.quad[0]) - complex(*foot)) * complex(x1 - x0, y0 - y1)
    return step.real > abs(complex(x1 - x0, y1 - y0)) ** 2 / 2 and step.imag < 0
