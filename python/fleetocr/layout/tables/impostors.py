"""What lines up like a table and is none."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from statistics import median

from fleetocr.layout.levelling import LEVEL
from fleetocr.layout.tables import wording
from fleetocr.layout.tables.grid import Grid
from fleetocr.layout.tables.regions import Evidence
from fleetocr.layout.tables.rules import Rules, covered
from fleetocr.layout.tables.wording import is_value, is_wordy, share

PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}", re.IGNORECASE)
EQUATION_NUMBER = re.compile(r"\(.{1,5}\)")
EQUALS = re.compile(r"^=| =$")
TICK = re.compile(r"[$€£¥]?(-?\d[\d,]*\.?\d*) ?%?")

# In characters.
TERSE = 24

Columns = list[list[str]]


def is_table(grid: Grid, evidence: Evidence, down: Rules) -> bool:
    columns = [grid.column(x) for x in range(grid.width)]
    if grid.width == 1:
        return evidence is Evidence.FRAME and is_ruled_list(grid) and not has_axis(columns)
    if evidence is Evidence.RULES and is_blank_form(columns):
        return True
    if (
        (is_sparse(grid, evidence) and not is_bill(columns))
        or has_axis(columns)
        or is_scattered(grid)
        or has_bars(grid, down)
        or is_askew(grid)
    ):
        return False
    if evidence is Evidence.FRAME:
        return True
    columns = [column[max(0, grid.head - 1) :] for column in columns]
    if is_contents(columns) or is_code(columns) or is_form(columns):
        return False
    if is_prose(columns) and not (evidence is Evidence.RULES and rules_every_row(grid)):
        return False
    if evidence is Evidence.RULES and grid.head:
        return len(columns[0]) > 2 or share([column[0] for column in columns], is_value) < 1
    return not (
        is_list(columns)
        or runs_on(columns)
        or is_equation(columns)
        or (is_slight(columns) and not is_bill(columns))
    )


def is_ruled_list(grid: Grid) -> bool:
    """One column is a table if it is wider than a diagram's boxes, and has several rows."""
    is_wide = grid.xs[-1] - grid.xs[0] > 10 * grid.unit
    return is_wide and len(grid.cells) > 4 and all(cell.text for cell in grid.cells)


def is_bill(columns: Columns) -> bool:
    """Most rows have a name and an amount, however few of the columns between they fill."""
    priced = sum(
        bool(name)
        and not is_value(name)
        and any(is_value(text) and wording.AMOUNT.search(text) for text in rest)
        for name, *rest in zip(*columns, strict=True)
    )
    return priced >= max(3, 0.6 * len(columns[0]))


def is_blank_form(columns: Columns) -> bool:
    """It has its headings and the names of its rows, and nothing else."""
    names, *others = columns
    return len(names) > 3 and all(names) and all(column[0] and not any(column[1:]) for column in others)


def is_askew(grid: Grid) -> bool:
    """A table may turn its headings, but a chart or a diagram turns many of its labels."""
    chunks = [chunk for cell in grid.cells for chunk in cell.chunks]
    return sum(chunk.is_slanted for chunk in chunks) > len(chunks) / 3


def is_equation(columns: Columns) -> bool:
    return len(columns[0]) < 6 and any(EQUALS.search(text) for column in columns for text in column)


def is_sparse(grid: Grid, evidence: Evidence) -> bool:
    """A drawing's labels fill few places of their grid. A blank form still has its head and its names."""
    filled = [cell for cell in grid.cells if cell.text]
    per_row = Counter(y for cell in filled for y in range(cell.top, cell.bottom))
    if grid.height < 3 and all(is_value(cell.text) for cell in filled):
        return True
    headings = sum(cell.top < 2 and not is_value(cell.text) for cell in filled)
    if evidence is Evidence.FRAME and grid.height > 2 and headings >= max(2, grid.width - 1):
        return False
    is_named = all(grid.column(0)[1:]) and headings >= grid.width - 1
    if evidence is Evidence.RULES and grid.head and grid.height > 3 and is_named:
        return False
    full_rows = sum(count > 1 for count in per_row.values())
    return full_rows < max(2, 0.4 * grid.height) or len(filled) < 0.5 * len(grid.cells)


def is_scattered(grid: Grid) -> bool:
    """The cells of a row line up by their first, middle or last lines. A drawing's labels do not."""
    rows: list[list[tuple[float, float, float]]] = [[] for _ in range(grid.height)]
    for cell in grid.cells:
        if cell.chunks and cell.bottom - cell.top == 1:
            first, last = min(p.middle for p in cell.chunks), max(p.middle for p in cell.chunks)
            rows[cell.top].append((first, (first + last) / 2, last))
    pairs = [pair for row in rows for pair in pairwise(row)]
    level = sum(any(abs(a - b) < LEVEL * grid.unit for a, b in zip(*pair, strict=True)) for pair in pairs)
    return level <= 0.7 * len(pairs)


def has_bars(grid: Grid, down: Rules) -> bool:
    """Much of what runs down a chart or a map parts no columns."""
    top, bottom, lengths = grid.ys[0], grid.ys[-1], {True: 0.0, False: 0.0}
    for rule in down.near(grid.xs[0] + 2 * grid.unit, grid.xs[-1] - 2 * grid.unit, top, bottom, grid.unit):
        beyond = bisect_left(grid.xs, rule.at)
        is_stray = min(grid.xs[beyond] - rule.at, rule.at - grid.xs[beyond - 1]) > 0.8 * grid.unit
        lengths[is_stray] += min(rule.end, bottom) - max(rule.start, top)
    return lengths[True] > 0.4 * max(lengths[False], bottom - top)


def has_axis(columns: Columns) -> bool:
    """Its ticks count down in even steps, and the rows that they suggest are not full."""
    filled = sum(bool(text) for column in columns for text in column[1:])
    is_full = len(columns) > 1 and filled >= 0.85 * len(columns) * (len(columns[0]) - 1)
    for column in (columns[0], columns[-1]):
        words = " ".join(column).replace("−", "-").split()
        ticks = [float(tick[1].replace(",", "")) for tick in map(TICK.fullmatch, words) if tick]
        steps = [round(upper - lower, 6) for upper, lower in pairwise(ticks)]
        # Years and ranks count down too, by ones.
        if len(steps) > 1 and (step := steps[-1]) > 0 and (step != 1 or ticks[-1] <= 0):
            is_even = steps.count(step) >= max(2, 0.8 * len(steps))
            if is_even and (not is_full or len(ticks) > len(column)):
                return True
    return False


def is_contents(columns: Columns) -> bool:
    """Titles, perhaps numbered, and page numbers that never fall."""
    *titles, last = columns
    pages = " ".join(last).split()
    if len(titles) > 2 or share(pages, PAGE_NUMBER.fullmatch) < 0.8 or share(titles[-1], is_value) > 0.5:
        return False
    numbers = [int(page) for page in pages if PAGE_NUMBER.fullmatch(page) and page.isdecimal()]
    is_headed = bool(last[0]) and not PAGE_NUMBER.fullmatch(pages[0]) and pages[0].lower() != "page"
    return not is_headed and sum(b < a for a, b in pairwise(numbers)) <= len(numbers) // 8


def is_code(columns: Columns) -> bool:
    rows = list(zip(*columns, strict=True))
    return sum(any(map(wording.CODE.search, row)) for row in rows) > 0.4 * len(rows)


def is_list(columns: Columns) -> bool:
    """Bullets or numbers, each before a column of text; or the numbers of equations after one."""
    if len(columns) == 2 and share(columns[1], EQUATION_NUMBER.fullmatch) > 0.7:
        return True
    marked = all(share(column, wording.MARKER.fullmatch) > 0.7 for column in columns[::2])
    return marked and len(columns) % 2 == 0 and all(share(column, is_value) < 0.5 for column in columns[1::2])


def is_prose(columns: Columns) -> bool:
    """Every column is running text."""
    return all(
        2 * sum(map(len, filter(_is_running, column))) > sum(map(len, column))
        for column in (whole[1:] for whole in columns)
    )


def rules_every_row(grid: Grid) -> bool:
    """Columns of prose are not ruled off every few lines."""
    sides = grid.xs[0], grid.xs[-1]
    return grid.height > 2 and all(covered(tier.rules, *sides) > 0.9 for tier in grid.tiers[1:])


def _is_running(text: str) -> bool:
    return " " in text and (text[0].islower() or is_wordy(text)) if text.isascii() else is_wordy(text)


def runs_on(columns: Columns) -> bool:
    """The first column's sentences go on from row to row, past whatever stands beside them."""
    return share(columns[0], lambda text: is_wordy(text) and text[0].islower()) > 0.5


def is_form(columns: Columns) -> bool:
    """Labels with a colon, and no column of amounts."""
    rows = list(zip(*columns, strict=True))
    fields = sum(any(map(wording.FIELD.match, row)) for row in rows)
    return 2 * fields > len(rows) and sum(map(is_value, columns[-1])) < len(rows) / 2 and not is_bill(columns)


def is_slight(columns: Columns) -> bool:
    """With no rules, it takes a column of figures, or else three full columns of which one is terse."""
    filled = [sum(map(bool, row)) for row in zip(*columns, strict=True)]
    figures = [share(column[1:], is_value) > 0.6 for column in columns[1:]]
    if len(filled) == 2:
        return min(filled) < max(3, len(columns)) or not all(figures) or any(is_value(c[0]) for c in columns)
    if any(figures):
        return sum(count >= max(2, len(columns) / 2) for count in filled) < max(3, 0.4 * len(filled))
    is_terse = any(median(map(len, filter(None, column))) <= TERSE for column in columns if any(column))
    if any(is_value(column[0]) for column in columns):
        return True
    return not is_terse or len(columns) < 3 or sum(filled) < 0.75 * len(filled) * len(columns)
