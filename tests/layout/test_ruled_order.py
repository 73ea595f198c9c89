"""The order of lines in and around ruled tables. No model runs here."""

import random

import pytest

from fleetocr.core.appearance import NO_GRAPHICS
from fleetocr.layout.ruling import may_be_misread
from fleetocr.pipeline import assemble
from tables import PADDING, drawn

LONG_CELLS = """
+---------------------------------------+---------------------------------------+
| The river carried the winter market   | People who watched from the station   |
| past the narrow bridge in the morning | counted every window of the harbour   |
+---------------------------------------+---------------------------------------+
| Another question came to the village  | The teacher measured the old garden   |
| school before the early train arrived | and painted the kitchen of the house  |
+---------------------------------------+---------------------------------------+
| A letter crossed the distant mountain | Several people followed the journey   |
| and brought an answer to the forest   | through the history of their street   |
+---------------------------------------+---------------------------------------+
"""
BY_CELL = "The past People counted Another school The and A and Several through"

SIDE_BY_SIDE = """
Ships of the year              Trains of the year
+---------+-------+-----+      +---------+-------+-----+
| Harbour | Ships | Age |      | Station | Count | Age |
+---------+-------+-----+      +---------+-------+-----+
| Leith   | 120   | 14  |      | Crewe   | 310   | 21  |
+---------+-------+-----+      +---------+-------+-----+
| Poole   | 75    | 32  |      | York    | 288   | 17  |
+---------+-------+-----+      +---------+-------+-----+
"""


def page_of(text, degrees=0, *, ruled=True):
    lines, graphics = drawn(text, degrees)
    random.Random(0).shuffle(lines)
    return assemble(lines, 4000, 4000, 0, PADDING, 0.5, graphics if ruled else NO_GRAPHICS)


def openings(page):
    return " ".join(line.text.split()[0] for line in page.lines)


def without_walls(text):
    return text.replace("|", " ")


def is_left_alone(text):
    return page_of(text).text == page_of(text, ruled=False).text


@pytest.mark.parametrize("degrees", [0, 4, -9, 90, 180])
@pytest.mark.parametrize("text", [LONG_CELLS, without_walls(LONG_CELLS)], ids=["grid", "rows"])
def test_long_cells_are_read_one_by_one(text, degrees):
    page = page_of(text, degrees)
    assert openings(page) == BY_CELL
    assert [len(lines) for lines in page.paragraphs] == [2] * 6
    [table] = page.tables
    assert " ".join(cell.text for cell in table.cells) == " ".join(page.text.split())


def test_without_its_rules_the_same_text_is_columns():
    assert openings(page_of(LONG_CELLS, ruled=False)).startswith("The past Another school")


@pytest.mark.parametrize("degrees", [0, -5])
@pytest.mark.parametrize("text", [SIDE_BY_SIDE, without_walls(SIDE_BY_SIDE)], ids=["grid", "rows"])
def test_tables_side_by_side_come_one_after_the_other_with_their_titles(text, degrees):
    assert list(filter(None, page_of(text, degrees).text.splitlines())) == [
        *("Ships of the year", "Harbour Ships Age", "Leith 120 14", "Poole 75 32"),
        *("Trains of the year", "Station Count Age", "Crewe 310 21", "York 288 17"),
    ]


def test_the_text_above_and_below_keeps_its_place():
    page = page_of(f"Opening words\n{LONG_CELLS}\nClosing words")
    assert openings(page) == f"Opening {BY_CELL} Closing"


def test_a_cell_that_spans_rows_is_read_whole_in_its_first():
    text = """
+------------------+---------------------------------------+
| Place            | Account                               |
+------------------+---------------------------------------+
| Northern coast   | The river carried the winter market   |
| with its islands | past the narrow bridge in the morning |
| and all of its   +---------------------------------------+
| harbours         | Another question came to the village  |
|                  | school before the early train arrived |
+------------------+---------------------------------------+
| South            | A letter crossed the distant mountain |
+------------------+---------------------------------------+
""".replace("| and all of its   +", "                   +")
    assert openings(page_of(text)) == "Place Account Northern with harbours The past Another school South A"


def test_an_item_keeps_its_amount_on_its_first_line():
    text = """
+------------------------------+---------+--------+
| Item                         | Maker   | Price  |
+------------------------------+---------+--------+
| Rope for the harbour crane,  | Smith   | 12.50  |
| tarred and twisted           |         |        |
+------------------------------+---------+--------+
| Nails                        | Jones   | 3.25   |
+------------------------------+---------+--------+
"""
    assert "crane, Smith 12.50\ntarred" in page_of(text).text
    assert "crane,\ntarred" in page_of(text.replace("12.50", "Leith")).text


def test_rows_that_no_rule_parts_are_read_across():
    text = """
+---------+---------+      +---------+---------+
| Name    | Town    |      | Ship    | Port    |
+---------+---------+      +---------+---------+
| Ada     | Leith   |      | Swan    | Hull    |
| Ben     | Poole   |      | Tern    | Cork    |
| Cora    | Dover   |      | Wren    | Oban    |
+---------+---------+      +---------+---------+
"""
    rows = list(filter(None, page_of(text).text.splitlines()))
    assert rows[:5] == ["Name Town", "Ada Leith", "Ben Poole", "Cora Dover", "Ship Port"]


def test_columns_of_prose_in_a_frame_stay_columns():
    top, *rest = LONG_CELLS.strip().splitlines()
    prose = [row for row in rest if row != top]
    title = "| Morning paper                         | Page one                              |"
    page = page_of("\n".join([top, title, top, *prose, *prose, top]))
    assert "The past Another school A and The past Another school A and People" in openings(page)


def test_the_rules_of_a_sidebar_do_not_cut_the_prose_beside_it():
    text = """
+------------+--------------------------------------------+
| Harbours   | The river carried the winter market past   |
| Leith      | the narrow bridge, and the people who had  |
+------------+
| Stations   | watched it from the station counted every  |
| Crewe      | window that opened on the harbour before   |
+------------+
| Airports   | the early morning brought another question |
| Luton      | to the teacher of the old village school.  |
+------------+--------------------------------------------+
"""
    assert is_left_alone(text)


FIGURES = """
+---------+--------+--------+
| Harbour | Ships  | Mean   |
|         | seen   | age    |
+---------+--------+--------+
| Leith   | 120    | 14     |
| Poole   | 75     | 32     |
| Dover   | 48     | 19     |
+---------+--------+--------+
"""


def test_a_wrapped_head_is_read_by_cell_and_the_figures_under_it_across():
    rows = list(filter(None, page_of(FIGURES).text.splitlines()))
    assert rows == ["Harbour", "Ships", "seen", "Mean", "age", "Leith 120 14", "Poole 75 32", "Dover 48 19"]


def is_searched(text, degrees=0):
    lines = page_of(text, degrees, ruled=False).lines
    return may_be_misread(lines, drawn(text, degrees)[1].rules)


@pytest.mark.parametrize("degrees", [0, 7, 90, 180])
def test_only_a_page_with_two_ruled_rows_of_cells_is_searched(degrees):
    rows = LONG_CELLS.strip().splitlines()
    assert is_searched("\n".join(rows[:7]), degrees)
    assert not is_searched("\n".join(row for at, row in enumerate(rows) if at not in (3, 6)), degrees)
    assert not is_searched("\n".join(row[:41] for row in rows), degrees)


def test_a_table_that_is_in_order_and_wraps_nothing_is_not_searched():
    assert is_searched(FIGURES)
    assert not is_searched(FIGURES.replace("|         | seen   | age    |\n", ""))


def test_rows_that_share_no_gap_are_not_searched():
    text = """
---------------------------------------
Harbour office of the north   Open
and its islands               daily
---------------------------------------
Tel.   Ask for the master of the port
Fax    None since the last winter storm
---------------------------------------
"""
    assert not is_searched(text)
    assert is_searched(
        text.replace(" office of the north", " " * 20).replace("and its islands", "and" + " " * 12)
    )


def test_rules_of_very_different_widths_hold_no_rows():
    rows = LONG_CELLS.strip().splitlines()[:7]
    rows[3] = rows[3][:30]
    assert not is_searched("\n".join(rows))
