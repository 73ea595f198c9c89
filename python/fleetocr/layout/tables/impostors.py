"""What lines up like a table and is none."""

import re
from bisect import bisect_left
from itertools import pairwise
from statistics import median

from fleetocr.layout.tables import wording
from fleetocr.layout.tables.grid import Grid
from fleetocr.layout.tables.pieces import LEVEL
from fleetocr.layout.tables.regions import Evidence
from fleetocr.layout.tables.rules import Rules

PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}", re.IGNORECASE)
TICK = re.compile(r"\W?(-?\d[\d,]*\.?\d*) ?%?")

# In characters.
TERSE = 16

Columns = list[list[str]]


def is_table(grid: Grid, evidence: Evidence, down: Rules) -> bool:
    columns = [grid.column(x) for x in range(grid.width)]
    if grid.width == 1:
        return evidence is Evidence.FRAME and grid.height > 3 and not is_chart(columns)
    if (
        grid.height < 2
        or is_chart(columns)
        or is_sparse(grid, evidence)
        or is_scattered(grid)
        or has_bars(grid, down)
    ):
        return False
    if evidence is Evidence.FRAME:
        return True
    if is_contents(columns) or is_code(columns):
        return False
    if evidence is Evidence.RULES and grid.head:
        return not is_prose(columns)
    return not (is_list(columns) or is_prose(columns) or is_form(columns) or is_slight(columns))


def _share(texts: list[str], test: "re.Pattern[str]") -> float:
    filled = list(filter(None, texts))
    return sum(bool(test.fullmatch(text)) for text in filled) / max(1, len(filled))


def is_sparse(grid: Grid, evidence: Evidence) -> bool:
    """A drawing's labels fill few places of the grid that they suggest. A blank form still has its head."""
    filled = [cell for cell in grid.cells if cell.text]
    per_row = [0] * grid.height
    for cell in filled:
        for y in range(cell.top, cell.bottom):
            per_row[y] += 1
    if evidence is Evidence.FRAME and max(per_row[:2]) >= max(2, grid.width - 1):
        return len(filled) < 3
    return sum(count > 1 for count in per_row) < max(2, 0.4 * grid.height) or len(filled) < 0.5 * len(
        grid.cells
    )


def is_scattered(grid: Grid) -> bool:
    """The cells of a row line up by their first, middle or last lines. A drawing's labels do not."""
    rows: list[list[tuple[float, float, float]]] = [[] for _ in range(grid.height)]
    for cell in grid.cells:
        if cell.pieces and cell.bottom - cell.top == 1:
            first, last = min(p.middle for p in cell.pieces), max(p.middle for p in cell.pieces)
            rows[cell.top].append((first, (first + last) / 2, last))
    pairs = [pair for row in rows for pair in pairwise(row)]
    level = sum(any(abs(a - b) < LEVEL * grid.unit for a, b in zip(*pair, strict=True)) for pair in pairs)
    return level <= 0.7 * len(pairs)


def has_bars(grid: Grid, down: Rules) -> bool:
    """Much of what runs down a chart or a map parts no columns."""
    top, bottom, lengths = grid.ys[0], grid.ys[-1], {True: 0.0, False: 0.0}
    for rule in down.between(grid.xs[0] + grid.unit, grid.xs[-1] - grid.unit):
        beyond = bisect_left(grid.xs, rule.at)
        is_stray = min(grid.xs[beyond] - rule.at, rule.at - grid.xs[beyond - 1]) > 0.8 * grid.unit
        lengths[is_stray] += max(0, min(rule.end, bottom) - max(rule.start, top))
    return lengths[True] > 0.4 * max(lengths[False], bottom - top)


def is_chart(columns: Columns) -> bool:
    """An axis counts down in even steps, beside few other labels."""
    for column in (columns[0], columns[-1]):
        ticks = [float(tick[1].replace(",", "")) for tick in map(TICK.fullmatch, column) if tick]
        steps = {round(upper - lower, 6) for upper, lower in pairwise(ticks)}
        if (
            len(ticks) > 2
            and len(steps) == 1
            and min(steps) > 0
            and (ticks[-1] <= 0 or not all(map(all, columns)))
        ):
            return True
    return False


def is_contents(columns: Columns) -> bool:
    """Titles, perhaps numbered, and page numbers that never fall."""
    *titles, pages = columns
    if len(titles) > 2 or _share(pages, PAGE_NUMBER) < 0.8 or _share(titles[-1], wording.VALUE) > 0.5:
        return False
    numbers = [int(page) for page in pages if page.isdecimal()]
    is_headed = bool(pages[0]) and not PAGE_NUMBER.fullmatch(pages[0]) and pages[0].lower() != "page"
    return not is_headed and sum(b < a for a, b in pairwise(numbers)) <= len(numbers) // 8


def is_code(columns: Columns) -> bool:
    rows = list(zip(*columns, strict=True))
    return sum(any(map(wording.CODE.search, row)) for row in rows) > 0.4 * len(rows)


def is_list(columns: Columns) -> bool:
    """Bullets or numbers before one column of text, or the numbers of equations after it."""
    rest = [column for column in columns if _share(column, wording.MARKER) < 0.7]
    if len(columns) == 2 and _share(columns[1], re.compile(r"\(.{1,5}\)")) > 0.7:
        return True
    return (
        _share(columns[0], wording.MARKER) >= 0.7
        and len(rest) <= len(columns) / 2
        and all(_share(c, wording.VALUE) < 0.5 for c in rest)
        and bool(rest)
    )


def is_prose(columns: Columns) -> bool:
    """Every column is running text."""
    return all(2 * sum(map(len, filter(_is_running, column))) > sum(map(len, column)) for column in columns)


def _is_running(text: str) -> bool:
    return (
        " " in text.strip() and text[0].islower()
        if len(text) < 14
        else wording.is_wordy(text) or text[0].islower()
    )


def is_form(columns: Columns) -> bool:
    """Labels with a colon, and no column of amounts."""
    rows = list(zip(*columns, strict=True))
    fields = sum(any(map(wording.FIELD.match, row)) for row in rows)
    return 2 * fields > len(rows) and _share(columns[-1], wording.VALUE) < 0.8


def is_slight(columns: Columns) -> bool:
    """With no rules, it takes a column of figures, or else three columns of which one has short cells."""
    filled = [sum(map(bool, row)) for row in zip(*columns, strict=True)]
    figures = [_share(column[1:], wording.VALUE) > 0.6 for column in columns[1:]]
    if len(filled) == 2:
        return (
            len(columns) < 3
            or not all(figures)
            or min(filled) < len(columns)
            or any(wording.is_value(column[0]) for column in columns)
        )
    if any(figures):
        return sum(count >= max(2, len(columns) / 2) for count in filled) < 3
    is_terse = any(median(map(len, column)) <= TERSE for column in columns)
    return not is_terse or sum(count > 2 for count in filled) < max(3, len(filled) / 2)
