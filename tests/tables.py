"""Pages of lines and rules, written as plain text: a character is a place, and two spaces part lines."""

import cmath
import re

import numpy as np

from fleetocr.core.appearance import Graphics
from fleetocr.core.protocols import Padding
from fleetocr.layout.tables import find_tables
from fleetocr.results import Line, Table, Word

PADDING = Padding(0.2, 0.1)
STEP, PITCH, HEIGHT = 14, 36, 30
RULED = re.compile(r" *[-+][-+| ]*[-+] *|[| ]*\+-[-+| ]*")


def drawn(text, degrees=0):
    """`|` runs down, a row of `-` and `+` runs across, and `~` is a space that the detector read across."""
    turn = cmath.rect(1, np.radians(degrees))

    def point(x, y):
        place = complex(x, y) * turn + 2000 + 2000j
        return place.real, place.imag

    def quad(start, end, y, margin=0):
        left, right = start * STEP - margin, end * STEP + margin
        return point(left, y), point(right, y), point(right, y + HEIGHT), point(left, y + HEIGHT)

    lines, rules, y = [], [], 0
    for row in text.strip("\n").split("\n"):
        if RULED.fullmatch(row) and "--" in row:
            for run in re.finditer(r"[-+]+", row):
                rules.append(
                    point((run.start() + 0.5) * STEP, y - 3) + point((run.end() - 0.5) * STEP, y - 3)
                )
            continue
        for bar in re.finditer(r"\|", row):
            x = (bar.start() + 0.5) * STEP
            rules.append(point(x, y - 3) + point(x, y - 3 + PITCH))
        for run in re.finditer(r"[^\s|]+(?:(?: |(?<=~)\|(?=~))[^\s|]+)*", row):
            found = re.finditer(r"[^\s~|]+", run[0])
            words = [Word(w[0], 1, quad(run.start() + w.start(), run.start() + w.end(), y)) for w in found]
            corners = quad(*run.span(), y, PADDING.ends * HEIGHT)
            lines.append(Line(" ".join(word.text for word in words), 1, corners, detail=tuple(words)))
        y += PITCH
    return lines, Graphics(np.float32(rules).reshape(-1, 4))


def tables_in(text, degrees=0):
    return [Table(found.cells) for found in find_tables(*drawn(text, degrees), PADDING)]


def rows_in(text, degrees=0):
    """Each table, as rows with `|` between their cells."""
    return [["|".join(row) for row in table.rows] for table in tables_in(text, degrees)]


def spans_in(text):
    [table] = tables_in(text)
    spans = {cell.text: (cell.row_span, cell.column_span) for cell in table.cells}
    return {text: span for text, span in spans.items() if span != (1, 1)}
