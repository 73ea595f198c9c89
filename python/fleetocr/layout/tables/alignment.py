"""Where tables may be that have no rules: runs of rows with their gaps in the same places."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from fleetocr.layout.levelling import LEVEL
from fleetocr.layout.tables import wording
from fleetocr.layout.tables.chunks import Chunk, Row, around, ends_table, has_amount, in_rows, middle_of
from fleetocr.layout.tables.columns import WIDE_SPACE, gaps_in, parted, starts_words_over
from fleetocr.layout.tables.grid import Grid
from fleetocr.layout.tables.regions import LEAST_PARAGRAPH, WIDEST_PITCH, Evidence, Region
from fleetocr.layout.tables.rules import Rules

# A table may have this many lines running that fill only one column.
MOST_LONE_LINES = 4
# Three rows of two, or two of three.
FEWEST_CELLS = 6
# In characters. More than this across the columns is a paragraph.
LONGEST_HEADING = 60
# In lines. Wordy text that begins as a cell does is a paragraph if it goes on so long.
LONGEST_CELL = 9


def aligned(chunks: Sequence[Chunk], unit: float) -> Iterator[Region]:
    """A line that joins figures shows its gaps too, but lies in a region as a whole."""
    whole = {chunk.index: chunk for chunk in chunks}
    parts = (part for chunk in chunks for part in parted(chunk, Rules(), unit))
    for found in _runs(in_rows(parts, unit), unit):
        taken = [whole.pop(chunk.index) for chunk in found if chunk.index in whole]
        if len(taken) > 1:
            yield Region(taken, around(taken), Evidence.ALIGNMENT)


def _runs(rows: list[Row], unit: float) -> Iterator[list[Chunk]]:
    parted_rows = [row for row in rows if len(row) > 1 and not all(wording.is_wordy(p.text) for p in row)]
    if len(parted_rows) < 2 and not any(map(_is_record, parted_rows)):
        return
    prose = _paragraphs(rows, unit)
    run: list[Row] = []
    lone: list[Row] = []
    walls: list[Chunk] = []
    for whole in rows:
        row = [chunk for chunk in whole if chunk not in prose]
        if run:
            walls += (chunk for chunk in whole if chunk in prose)
        if not row:
            continue
        if run and not _follows(row, run, lone, walls, unit):
            yield from _closed(run, lone, walls, rows, unit)
            run, lone, walls = [], [], []
        if not gaps_in(row):
            lone += [row] if run else []
        elif run or not ends_table(row, unit):
            run += [*lone, row]
            lone = []
    yield from _closed(run, lone, walls, rows, unit)


def side_by_side(region: Region, grid: Grid) -> list[Region]:
    """Where the head repeats; or where names follow figures, and a side ends early or the gap is widest."""
    columns = [grid.column(x) for x in range(grid.width)]
    figures = [wording.share(column[1:], wording.is_value) > 0.6 for column in columns]
    gaps = [right[0] - left[1] for left, right in pairwise(grid.inked())]
    ends = [max((y for y, text in enumerate(column) if text), default=0) for column in columns]
    heads = [column[0] or None for column in columns]
    for x in range(2, grid.width - 1):
        repeats = heads[0] and heads[:2] == heads[x : x + 2]
        turns = figures[x - 1] and not figures[x] and not figures[0] and any(figures[x:])
        is_uneven = turns and abs(max(ends[:x]) - max(ends[x:])) > 1 and gaps[x - 1] > 1.5 * grid.unit
        is_widest = turns and gaps[x - 1] > 1.3 * max(gaps[: x - 1] + gaps[x:])
        if repeats or is_widest or is_uneven or (turns and columns[x - 1][0] in heads[x:]):
            sides = [
                [p for p in region.chunks if (p.centre > grid.xs[x]) == right] for right in (False, True)
            ]
            return [Region(side, around(side), region.evidence) for side in sides] if all(sides) else []
    return []


def _paragraphs(rows: list[Row], unit: float) -> set[Chunk]:
    """Running text. A wordy line is a cell's if a figure follows it, or a row's name leads it."""
    prose: set[Chunk] = set()
    cells: set[Chunk] = set()
    growing: list[list[Chunk]] = []
    for row in rows:
        growing = [lines for lines in growing if row[0].middle - lines[-1].middle < 2 * unit]
        is_named = (
            len(row) > 2
            and row[0].text[0].isalnum()
            and not row[0].text[0].islower()
            and not wording.is_wordy(row[0].text)
        )
        for chunk, beside in zip(row, [*row[1:], None], strict=True):
            if beside and wording.is_value(beside.text):
                continue
            lines = next((lines for lines in growing if abs(lines[-1].left - chunk.left) < 2 * unit), [])
            wordy = wording.is_wordy(chunk.text)
            if is_named and wordy and not chunk.text[0].islower():
                cells.add(chunk)
                lines.clear()
                growing = [*filter(None, growing), [chunk]]
            elif lines:
                lines.append(chunk)
                if len(lines) >= (LONGEST_CELL if lines[0] in cells else LEAST_PARAGRAPH):
                    prose.update(lines[-LONGEST_CELL : None if wordy or chunk.text[0].islower() else -1])
                if not wordy:
                    growing.remove(lines)
            elif wordy:
                growing.append([chunk])
    return prose


def _follows(row: Row, run: list[Row], lone: list[Row], walls: list[Chunk], unit: float) -> bool:
    pitch = middle_of(row) - middle_of((lone or run)[-1])
    if ends_table(row, unit) or pitch > WIDEST_PITCH * unit:
        return False
    known = gaps_in(run[-1])
    if any(wall.left < known[0][0] and wall.right > known[-1][1] for wall in walls[-2:]):
        return False
    if not (gaps := gaps_in(row)):
        # A paragraph runs across the columns.
        lines = (each[0] for each in (row, *lone[-1:]))
        crossing = (line.text for line in lines if line.left < known[0][0] and line.right > known[0][1])
        return len(lone) < MOST_LONE_LINES and sum(map(len, crossing)) < LONGEST_HEADING
    if _is_new_head(row, run, lone):
        return False
    if _share_channels(gaps, known):
        return True
    # Two rows may fill different columns, as payments and receipts do, and yet each fit the head.
    return len(row) < len(head := run[0]) and not _has_figure(head) and _share_channels(gaps, gaps_in(head))


def _share_channels(gaps: list[tuple[float, float]], known: list[tuple[float, float]]) -> bool:
    starts = [left for left, _ in known]
    shared = sum((at := bisect_left(starts, right)) > 0 and known[at - 1][1] > left for left, right in gaps)
    return 2 * shared > min(len(gaps), len(known))


def _is_new_head(row: Row, run: list[Row], lone: list[Row]) -> bool:
    """Words alone, after rows of figures and a wider step."""
    if len(run) < 3 or _has_figure(row) or not (_has_figure(run[-1]) and _has_figure(run[-2])):
        return False
    steps = [b - a for a, b in pairwise(map(middle_of, (*run[-3:], *lone, row)))]
    return max(steps[2:]) > 1.3 * max(steps[:2])


def _has_figure(row: Row) -> bool:
    return any(wording.is_value(chunk.text) for chunk in row[1:])


def _closed(
    run: list[Row], lone: list[Row], walls: list[Chunk], rows: list[Row], unit: float
) -> Iterator[list[Chunk]]:
    """Without what belongs to the column of a paragraph beside it."""
    run = _without_preamble(run)
    if len(run) < 2:
        yield from _under_close_headings(run, rows, unit)
        return
    chunks = [
        chunk for row in (*_headings(run, rows, unit), *run, *_last_lines(run, lone, unit)) for chunk in row
    ]
    for wall in walls:
        if run[0][0].middle < wall.middle < run[-1][0].middle:
            sides = [p for p in chunks if p.right < wall.left], [p for p in chunks if p.left > wall.right]
            chunks = max(sides, key=len)
    if len(chunks) >= FEWEST_CELLS:
        yield chunks


def _without_preamble(run: list[Row]) -> list[Row]:
    """That is the fields above a receipt's items, or a running head that stands apart with fewer columns."""
    items = next((at for at, row in enumerate(run) if has_amount(row)), 0)
    fields = [at for at in range(items) if any(wording.FIELD.search(chunk.text) for chunk in run[at])]
    run = run[max(fields, default=-1) + 1 :]
    if len(run) < 3:
        return run
    pitches = [middle_of(lower) - middle_of(upper) for upper, lower in pairwise(run)]
    has_blank_corner = run[0][0].left > run[-1][0].right
    is_apart = pitches[0] > 1.5 * median(pitches) and len(run[0]) + has_blank_corner < median(map(len, run))
    return run[is_apart:]


def _is_record(row: Row) -> bool:
    return len(row) > 2 and all(wording.is_value(chunk.text) for chunk in row[1:])


def _under_close_headings(run: list[Row], rows: list[Row], unit: float) -> Iterator[list[Chunk]]:
    """One row of figures, as where a page cuts a table short."""
    for row in run:
        if _heads_closely(above := _just_above(row, rows, unit), row, unit):
            yield above + row


def _heads_closely(above: Row, row: Row, unit: float) -> bool:
    """Headings that stand as close as words are one line, with a word at the start of each column."""
    if len(above) != 1 or not _is_record(row) or above[0].text[0].islower():
        return False
    return starts_words_over(above[0], row, unit)


def _just_above(row: Row, rows: list[Row], unit: float) -> Row:
    at = bisect_left(rows, row[0].middle - LEVEL * unit, key=middle_of)
    return rows[at - 1] if at and middle_of(row) - middle_of(rows[at - 1]) <= 1.6 * unit else []


def _headings(run: list[Row], rows: list[Row], unit: float) -> list[Row]:
    """A line just above that has their gaps, or keeps to the later columns, as no title does."""
    if len(last := run[-1]) < 3 or not (above := _just_above(run[0], rows, unit)):
        return []
    wide = [space for space in above[0].spaces if space.width > 2 * WIDE_SPACE * unit]
    if len(above) == 1 and (len(wide) >= len(last) - 2 or _heads_closely(above, run[0], unit)):
        return [above]
    if above[0].text[0].islower() or ends_table(above, unit):
        return []
    left, right = above[0].left, above[-1].right
    is_title = abs(left + right - last[0].left - last[-1].right) < 2 * unit
    return [above] if left > last[0].right and right < last[-1].right + unit and not is_title else []


def _last_lines(run: list[Row], lone: list[Row], unit: float) -> Iterator[Row]:
    """The further lines of the last row's cells."""
    wraps = any(len(row) == 1 for row in run)
    for upper, row in pairwise([run[-1], *lone]):
        above = next((chunk for chunk in upper if abs(chunk.left - row[0].left) < unit), None)
        if not above or row[0].middle - above.middle > 1.25 * unit or row[-1].right > above.right + 3 * unit:
            return
        if ends_table(row, unit) or not (wraps or wording.carries_on(above.text, row[0].text)):
            return
        yield row
