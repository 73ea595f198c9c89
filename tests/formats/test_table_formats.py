import csv
import io
from xml.etree import ElementTree

import pytest

from fleetocr.results import Cell, Table

QUAD = ((0, 0), (1, 0), (1, 1), (0, 1))


def row_of(*texts):
    return Table(tuple(Cell(text, 0, column, 1, 1, QUAD) for column, text in enumerate(texts)))


def parsed(table):
    return list(csv.reader(io.StringIO(table.to_csv())))


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+A1", "-A1", "@SUM(A1)", "-1+2", "-2-3", " =1", "\t=1", "＝1", "-1e3+A1", "- item", "--A1"],
)
def test_text_never_becomes_a_formula(text):
    assert parsed(row_of(text, "x")) == [["'" + text, "x"]]


@pytest.mark.parametrize(
    "text",
    ["-5", "-0.25", "-.5", "+3", "-1,234.50", "-12 345,6", "-7.5%", "-$4.00", "-1e-3", "-", "a=b", '"a", b'],
)
def test_numbers_dashes_and_plain_text_are_kept(text):
    assert parsed(row_of(text, "")) == [[text, ""]]


def test_text_never_becomes_a_tag():
    texts = ["<script>alert(1)</script>", "</td></table>", "a &amp; b"]
    html = row_of(*texts, "one\n\ntwo").to_html()
    assert [cell.text for cell in ElementTree.fromstring(html).iter("td")] == [*texts, "one two"]
    assert "\n\n" not in html


def test_spans():
    places = [("a", 0, 0, 2, 1), ("b", 0, 1, 1, 2), ("c", 1, 1, 1, 1), ("", 1, 2, 1, 1)]
    table = Table(tuple(Cell(*place, QUAD) for place in places))
    assert table.to_csv() == "a,b,\n,c,\n"
    assert table.to_html().splitlines() == [
        "<table>",
        '<tr><td rowspan="2">a</td><td colspan="2">b</td></tr>',
        "<tr><td>c</td><td></td></tr>",
        "</table>",
    ]
