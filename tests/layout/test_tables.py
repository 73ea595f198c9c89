import random
import sys
from dataclasses import replace

import numpy as np
import pytest

from fleetocr.core.appearance import Graphics
from fleetocr.core.geometry import Box
from fleetocr.layout.tables import find_tables
from fleetocr.results import Table
from tables import PADDING, drawn, rows_in, spans_in, tables_in

FRAMED = """
+-----------+-------+--------+
| Substance | Air   | Water  |
+-----------+-------+--------+
| Diuron    |       | 1      |
+-----------+-------+--------+
| Benzene   | 1 000 | -      |
+-----------+-------+--------+
| Ethylene  | -0.5  | 10     |
+-----------+-------+--------+
"""
PARTLY_RULED = """
------------------------------
  Substance   Air     Water
------------------------------
  Diuron              1
  Benzene     1 000   -
  Ethylene    -0.5    10
------------------------------
"""
ALIGNED = PARTLY_RULED.replace("-" * 30 + "\n", "")
ROWS = ["Substance|Air|Water", "Diuron||1", "Benzene|1 000|-", "Ethylene|-0.5|10"]
PROSE = """
The harbour was built over many years by people who
had little money and less time, and it shows in the
walls, which lean a little towards the sea, and in
the steps, of which no two are of the same height.
"""


@pytest.mark.parametrize("degrees", [0, 1, -12, 90])
@pytest.mark.parametrize("table", [FRAMED, PARTLY_RULED, ALIGNED])
def test_a_table_among_paragraphs(table, degrees):
    assert rows_in(PROSE + "\nTable 1: Limits" + table + "Source: the port\n" + PROSE, degrees) == [ROWS]


@pytest.mark.parametrize("table", [FRAMED, PARTLY_RULED, ALIGNED])
def test_lines_come_in_any_order_and_lie_in_their_cells(table):
    lines, graphics = drawn(PROSE + table, 3)
    random.Random(0).shuffle(lines)
    [found] = find_tables(lines, graphics, PADDING)
    assert len(found.taken) == 11
    for line in (lines[at] for at in found.taken):
        x, y = np.mean(line.quad, axis=0)
        boxes = [cell.box for cell in found.cells if cell.text == line.text]
        assert any(box.left < x < box.right and box.top < y < box.bottom for box in boxes)


def test_missing_rules_make_spans():
    table = """
+--------+---------------+
| Region | Sales         |
|        +-------+-------+
|        | 2020  | 2021  |
+--------+-------+-------+
| North  | 1     | 2     |
|        +-------+-------+
|        | 3     | 4     |
+--------+-------+-------+
| South  | 5     | 6     |
+--------+-------+-------+
"""
    assert spans_in(table) == {"Region": (2, 1), "Sales": (1, 2), "North": (2, 1)}


def test_a_heading_spans_what_is_underlined_with_it():
    table = """
-------------------------------------------
           Men                Women
           ---------------    -------------
 Year      Old   Mid   New    Old       New
-------------------------------------------
 2020      1.5   2.5   3.5    4.5       5.5
 2021      6.5   7.5   8.5    9.5       0.5
-------------------------------------------
"""
    assert spans_in(table) == {"Year": (2, 1), "Men": (1, 3), "Women": (1, 2)}


def test_a_heading_spans_what_it_is_centred_on():
    table = """
                          Tonnes shipped
 Port                 2019     2020     2021
 Leith                 120      130      140
 Hull                  220      230      240
 Poole                 320      330      340
"""
    assert spans_in(table) == {"Tonnes shipped": (1, 3)}


def test_a_ruled_cell_has_several_lines():
    table = """
+----------+---------------------+
| Term     | Meaning             |
+----------+---------------------+
| Spring   | The highest tide.   |
| tide     | Comes twice monthly |
+----------+---------------------+
| Ebb      | •  Water falls      |
|          | •  Boats ground     |
+----------+---------------------+
"""
    assert rows_in(table) == [
        [
            "Term|Meaning",
            "Spring tide|The highest tide. Comes twice monthly",
            "Ebb|• Water falls • Boats ground",
        ]
    ]


def test_an_unruled_cell_wraps_and_a_section_does_not():
    table = """
Item                  Notes             Price
                                        (net)
Rope                  Sold by the        4.50
                      metre
Anchor with a long    Heavy             80.00
chain
Paint                 Red                9.00
Spares
Shackle               Steel              2.25
"""
    assert rows_in(table) == [
        [
            "Item|Notes|Price (net)",
            "Rope|Sold by the metre|4.50",
            "Anchor with a long chain|Heavy|80.00",
            "Paint|Red|9.00",
            "Spares||",
            "Shackle|Steel|2.25",
        ]
    ]


def test_wordy_cells_are_no_paragraph():
    table = """
Stage      Owner     What happens
Survey     Anne      The bed of the harbour is sounded
                     from a boat at the lowest tide of
                     the month, and then a chart of it
                     is drawn for the use of the pilots
Dredging   Bill      Mud is lifted out of the channel
Review     Carl      The depths are all measured again
"""
    [table] = tables_in(table)
    assert [row[0] for row in table.rows] == ["Stage", "Survey", "Dredging", "Review"]
    assert table.rows[1][2].endswith("use of the pilots")


def test_rules_between_groups_leave_the_rows_apart():
    table = """
+--------+-----+
| Port   | Ton |
+--------+-----+
| Leith  | 1   |
| Hull   | 2   |
+--------+-----+
| Poole  | 3   |
| Dover  | 4   |
+--------+-----+
"""
    assert rows_in(table) == [["Port|Ton", "Leith|1", "Hull|2", "Poole|3", "Dover|4"]]


def test_a_line_is_cut_at_a_rule():
    assert rows_in(FRAMED.replace("Substance | Air", "Substance~|~Air")) == [ROWS]


def test_a_line_is_cut_at_a_channel():
    assert rows_in(ALIGNED.replace("Substance   Air     Water", "Substance~~~Air~~~~~Water")) == [ROWS]


def test_figures_are_cut_apart_in_every_row():
    table = """
Leith    1.25 2.50    12~~~340
Hull     3.75 4.00    56~~~780
Poole    5.25 6.50    90~~~120
"""
    assert rows_in(table) == [["Leith|1.25|2.50|12|340", "Hull|3.75|4.00|56|780", "Poole|5.25|6.50|90|120"]]


def test_a_currency_sign_stays_with_its_amount():
    table = """
Rent      $   1,200     $     900
Wages     $      80     $   1,000
Fuel      $     300     $      20
"""
    assert rows_in(table) == [["Rent|$ 1,200|$ 900", "Wages|$ 80|$ 1,000", "Fuel|$ 300|$ 20"]]


@pytest.mark.parametrize("table", [FRAMED, PARTLY_RULED, ALIGNED])
def test_two_tables_side_by_side(table):
    assert rows_in("\n".join(f"{row:36}{row}" for row in table.split("\n"))) == [ROWS, ROWS]


def test_unlike_tables_side_by_side():
    table = """
Port     Ships                Cargo    Tonnes
Leith       12                Coal        300
Hull        34                Grain       150
Poole        5                Salt         75
"""
    assert [rows[1] for rows in rows_in(table)] == ["Leith|12", "Coal|300"]


def test_a_new_head_begins_a_new_table():
    assert rows_in(ALIGNED + ALIGNED) == [ROWS, ROWS]


def test_a_table_beside_a_paragraph():
    rows = zip(PROSE.split("\n"), ALIGNED.split("\n"), strict=True)
    assert rows_in("\n".join(f"{line:56}{row}" for line, row in rows)) == [ROWS]


def test_rows_beyond_the_rules_belong_to_it():
    assert rows_in(PARTLY_RULED.replace("-" * 30 + "\n", "", 1) + "  Total       999.5   11") == [
        [*ROWS, "Total|999.5|11"]
    ]


def test_a_caption_and_notes_within_the_frame_do_not():
    edge = "+" + "-" * 28 + "+"
    table = f"{edge}\n|{' Table 2. Limits':28}|{FRAMED}|{' Note: in kilograms':28}|\n{edge}"
    assert rows_in(table) == [ROWS]


def test_a_form_keeps_its_blank_rows():
    table = (
        "+------+------+\n| Name | Age  |\n" + "+------+------+\n|      |      |\n" * 2 + "+------+------+"
    )
    assert rows_in("Crew list\n\n" + table) == [["Name|Age", "|", "|"]]


def test_a_form_with_only_names():
    table = "-" * 30 + "\nTide     Height in metres\nSpring\nNeap\nMean\n" + "-" * 30
    assert rows_in(table) == [["Tide|Height in metres", "Spring|", "Neap|", "Mean|"]]


def test_one_ruled_column():
    names = ["Skills", "Rowing", "Sailing", "Splicing", "Sounding"]
    edge = "+" + "-" * 30 + "+\n"
    assert rows_in(edge + "".join(f"| {name:29}|\n{edge}" for name in names)) == [names]


def test_a_receipt_with_two_lines_to_an_item():
    receipt = """
Cashier: Anne       Till: 4
Flat white
  2 x       3.40       6.80
Almond croissant with jam
  1 x       2.95       2.95
Total                  9.75
"""
    assert rows_in(receipt) == [
        ["Flat white 2 x|3.40|6.80", "Almond croissant with jam 1 x|2.95|2.95", "Total||9.75"]
    ]


def test_a_bill_may_leave_most_columns_empty():
    bill = """
Tea      2    x    1.50    3.00
Soup     1    x    6.50    6.50
Subtotal                   9.50
Service                    1.00
Tax                        0.50
Rounding                   0.00
Total                     11.00
Cash                      20.00
Change                     9.00
"""
    [rows] = rows_in(bill)
    assert (rows[0], rows[-1]) == ("Tea|2|x|1.50|3.00", "Change||||9.00")


@pytest.mark.parametrize(("turned", "tables"), [(2, 1), (6, 0)])
def test_a_few_turned_headings_are_a_table_and_many_labels_are_not(turned, tables):
    lines, graphics = drawn("+---+---+---+\n" + "| A | B | C |\n+---+---+---+\n" * 5 + PROSE)
    for at, line in enumerate(lines[:turned]):
        lines[at] = replace(line, quad=np.roll(line.quad, 1, axis=0).tolist())
    assert len(find_tables(lines, graphics, PADDING)) == tables


def test_years_that_count_down_are_no_axis():
    table = "Year   Ships   Boats\n2022   12\n2021   15\n2020           7"
    assert rows_in(table) == [["Year|Ships|Boats", "2022|12|", "2021|15|", "2020||7"]]


IMPOSTORS = {
    "columns of prose": "\n".join(f"{line:56}{line}" for line in PROSE.split("\n")),
    "narrow columns of prose": """
The harbour was     walls, which lean    no two are of the
built over many     a little towards     same height, and
years, and it       the sea, and in      all are worn down
shows in the        the steps, where     by many feet.
""",
    "bullets": "•   Rope and chain\n•   Paint\n•   A spare anchor\n•   Flares",
    "numbered list": "1.   Rope and chain\n2.   Paint\n3.   A spare anchor\n4.   Flares",
    "two lists": "1.   Rope      4.   Oars\n2.   Paint     5.   Pump\n3.   Chain     6.   Lamp",
    "contents": """
Preface           v
1   The port      1
2   The ships    14
3   The crews    14
Index            90
""",
    "code": """
width    = 80      # in characters
height   = 24      # in lines
margin   = 2       # each side
""",
    "equations": "E = mc2       (1)\nF = ma        (2)\np + q         (3)",
    "fields": """
To:     Anne     Date:   Monday
From:   Bill     Ref:    Tides
Copy:   Carl     Room:   Four
""",
    "axis": """
80               71
60      55
40                       38
20      12       15      17
 0      2019     2020    2021
""",
    "bars": """
+------------------------------------+
|    |  71  |             |  64  |   |
+------------------------------------+
|    |  20  |   |  15  |  |  31  |   |
+------------------------------------+
|    |   9  |   |  85  |  |   5  |   |
+------------------------------------+
""",
    "fractions": """
rate      120 km     1000     = 33.3
speed     1 h        3600     = 0.01
factor    2 m        100      = 0.02
""",
    "prose beside a stamp": """
this page may hold matter that is not meant     8
for anyone but the person named above, and      2
if it has reached you by mistake then you       5
should tell us so and send it back to us        2
""",
    "scattered labels": """
+---------------------------+
| Valve       |             |
|             |             |
|             |  Vessel     |
+---------------------------+
|             |  Outlet     |
|             |             |
| Inlet       |             |
+---------------------------+
""",
    "legend": "2019      2020      2021\nChina     Japan     Korea\nPeru      Chile     Others",
    "boxed paragraph": "+"
    + "-" * 54
    + "+"
    + "".join(f"\n| {line:53}|" for line in PROSE.split("\n"))
    + "\n+"
    + "-" * 54
    + "+",
}


@pytest.mark.parametrize("name", IMPOSTORS)
def test_what_only_looks_like_a_table(name):
    assert rows_in(IMPOSTORS[name]) == []


def test_cells_cover_the_grid_once_and_lose_no_word():
    rng, found = random.Random(0), 0
    words = ["12", "3.5", "-", "Port", "of call", "a~~b", "", "", "•", "one very long name"]
    for _ in range(300):
        width, bar, rows = rng.randint(2, 5), rng.choice(" |"), []
        for _ in range(rng.randint(2, 7)):
            rows.append(
                "".join(f"{rng.choice([bar, bar, bar, ' '])} {rng.choice(words):9}" for _ in range(width))
            )
            rows += ["".join(rng.choice(["-" * 11] * 3 + [" " * 11]) for _ in range(width))] * rng.randint(
                0, 1
            )
        lines, graphics = drawn("\n".join(rows))
        tables = find_tables(lines, graphics, PADDING)
        assert len({at for table in tables for at in table.taken}) == sum(
            len(table.taken) for table in tables
        )
        for table in tables:
            found += 1
            places = [
                (cell.row + y, cell.column + x)
                for cell in table.cells
                for y, x in np.ndindex(cell.row_span, cell.column_span)
            ]
            assert sorted(places) == list(np.ndindex(*np.add(max(places), 1)))
            taken = " ".join(lines[at].text for at in table.taken)
            assert sorted(" ".join(cell.text for cell in table.cells).split()) == sorted(taken.split())
    assert found > 30


def calls_for(height, width, bar):
    edge = ["-" * (9 * width + 1)] * (bar == "|")
    rows = ("".join(f"{bar} {y * width + x:<7}" for x in range(width)) + bar for y in range(height))
    lines, graphics = drawn("\n".join([*edge, *(line for row in rows for line in (row, *edge))]))
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        [table] = find_tables(lines, graphics, PADDING)
    finally:
        sys.setprofile(None)
    assert len(table.cells) == height * width
    return len(calls)


@pytest.mark.parametrize("bar", "| ")
def test_work_grows_no_faster_than_the_cells(bar):
    small = calls_for(10, 10, bar)
    assert max(calls_for(200, 10, bar), calls_for(10, 200, bar)) < 1.3 * 20 * small


def test_too_few_lines():
    assert find_tables([], Graphics(), PADDING) == []


def test_rows_show_the_tilt_where_short_lines_seem_level():
    lines, graphics = drawn(ALIGNED, 4)
    level = [replace(line, quad=Box.around(line.quad).corners) for line in lines]
    [found] = find_tables(level, graphics, PADDING)
    assert ["|".join(row) for row in Table(found.cells).rows] == ROWS


def test_a_broken_word_is_mended():
    table = FRAMED.replace("| Diuron    |", "| Chloro-   |       |        |\n| form      |")
    assert rows_in(table)[0][1] == "Chloroform||1"


def test_the_rules_of_sums_do_not_part_figures_from_their_names():
    accounts = """
                      2026      2025
  Revenue           12,480    11,990
  Cost of sales     (7,310)   (7,402)
                  --------------------
  Gross profit       5,170     4,588
  Expenses          (2,045)   (1,870)
  Other income          12        35
                  --------------------
  Profit             3,137     2,753
"""
    [rows] = rows_in(accounts)
    assert (len(rows), rows[3]) == (7, "Gross profit|5,170|4,588")


def test_rows_that_fill_different_columns_are_of_one_table():
    statement = """
Date     Details        Paid out    Paid in    Balance
01 Mar   Salary                      900.00     900.00
02 Mar   Grocer            45.10
         Water             31.00                823.90
05 Mar   Refund                       10.00     833.90
09 Mar   Rent             500.00                333.90
"""
    [rows] = rows_in(statement)
    assert rows[3:5] == ["|Water|31.00||823.90", "05 Mar|Refund||10.00|833.90"]


@pytest.mark.parametrize(
    ("head", "tables"),
    [
        ("Flask DI~Water Glucose~Solution Yeast", [["Flask|DI Water|Glucose Solution|Yeast", "1|16|12|0"]]),
        ("Now mix these amounts in a clean flask", []),
    ],
)
def test_one_row_is_a_table_if_a_word_starts_over_each_figure(head, tables):
    assert rows_in(f"{head}\n1     16       12               0") == tables


def test_a_channel_that_only_the_head_shows():
    parcels = """
No.   Customer           Weight
1043~~Brown and Sons     559
1044~~Cobalt GmbH        572
1045~~Acme Ltd           585
"""
    assert rows_in(parcels)[0][:2] == ["No.|Customer|Weight", "1043|Brown and Sons|559"]
    assert rows_in(parcels.replace("1045~~Acme Ltd", "Old Acme~~ Ltd"))[0][0] == "No. Customer|Weight"


def test_a_blank_form_whose_headings_were_read_as_one_line():
    form = """
----------------------------------------
 Added ion~~Size and rate of settling
 Potassium
 Sodium
 Calcium
----------------------------------------
"""
    assert rows_in(form) == [["Added ion|Size and rate of settling", "Potassium|", "Sodium|", "Calcium|"]]
    assert rows_in(form.replace("~~", " ")) == []


def test_an_underlined_heading_is_not_cut_over_its_subheadings():
    depths = """
------------------------------
 Station    Depth (m)   Change
          -------------
            2019  2021
------------------------------
 North      4.2   3.9   -0.3
 South      3.1   3.6   0.5
------------------------------
"""
    assert spans_in(depths)["Depth (m)"] == (1, 2)


def test_a_span_reaches_the_next_rules_even_if_most_rows_have_spans():
    hours = """
+-------+-----+-----+-----+-----+-----+
| Desk  | Mon | Tue | Wed | Thu | Fri |
+-------+-----+-----+-----+-----+-----+
| Front |        9:00 to 17:00        |
+-------+-----------------------------+
| Phone |        8:00 to 20:00        |
+-------+-----------------------------+
"""
    assert spans_in(hours) == {"9:00 to 17:00": (1, 5), "8:00 to 20:00": (1, 5)}
