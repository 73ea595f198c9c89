"""A table as CSV or HTML, in which its text stays text."""

import csv
import io
import re
from html import escape

from fleetocr.results import Cell, Table

# What makes a spreadsheet compute a cell. Some take the full-width forms too.
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# A signed amount, or dashes that stand for none. Neither can name a cell or a function.
HARMLESS = re.compile(r"[+-] ?[$€£¥]?(?:\d+(?:[.,' ]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?(?: ?[%$€£¥])?|-+|\+")


def to_csv(table: Table) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in table.rows)
    return out.getvalue()


def to_html(table: Table) -> str:
    """A row to a line. It has no blank line, which would end it within Markdown."""
    rows = ["" for _ in table.rows]
    for cell in table.cells:
        rows[cell.row] += _element(cell)
    return "\n".join(["<table>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])


def _inert(text: str) -> str:
    return "'" + text if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def _element(cell: Cell) -> str:
    spans = ("rowspan", cell.row_span), ("colspan", cell.column_span)
    attributes = "".join(f' {name}="{span}"' for name, span in spans if span > 1)
    return f"<td{attributes}>{escape(' '.join(cell.text.split()), quote=False)}</td>"
