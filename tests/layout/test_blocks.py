"""Each rule that finds blocks, on pages that are made to order."""

import pickle
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import corners, font
from fleetocr import Line, Page
from oracles import SEEDED
from pages import PROSE, Setter, kinds, report, scanned, texts

EVERY_KIND = (
    "header heading paragraph list_item list_item table code figure caption paragraph footnote footer"
)


@pytest.mark.parametrize("quarters", range(4))
def test_every_kind_however_the_page_is_turned(quarters):
    page = report().page(quarters)
    assert [block.kind for block in page.blocks] == EVERY_KIND.split()
    assert Counter(line for block in page.blocks for line in block.lines) == Counter(page.lines)
    assert page.tables[0].rows[2] == ("Rope", "", "-8.00")
    for block in page.blocks:
        around = block.box.grown(0.1)
        assert all(line.box.within(around) == line.box for line in block.lines)


def test_blocks_leave_a_page_equal_hashable_and_picklable():
    page, fresh = report().page(), report().page()
    assert page.known_blocks is None
    assert page.blocks is page.blocks
    assert (page, hash(page)) == (fresh, hash(fresh))
    for copy in (pickle.loads(pickle.dumps(each)) for each in (page, fresh)):
        assert set(copy.blocks) == set(page.blocks)


def test_a_page_with_other_lines_has_other_blocks():
    page = report().page()
    assert len(page.blocks) > 1
    assert [block.text for block in replace(page, lines=page.lines[1:2]).blocks] == ["Rivers"]
    assert replace(page, lines=()).blocks == ()


@SEEDED
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["", " ", "1", "• a", "x = f(y):", "}", "Figure 1", "Some words go on and on", "中"]
            ),
            *[st.integers(0, 400)] * 3,
            st.integers(0, 40),
            st.integers(0, 3),
        ),
        max_size=12,
    )
)
def test_any_lines_are_each_in_one_block(pieces):
    lines = tuple(
        Line(text, 1, corners((x, y, x + w, y + h)), row, row // 2) for text, x, y, w, h, row in pieces
    )
    page = Page(lines, 500, 500)
    assert Counter(line for block in page.blocks for line in block.lines) == Counter(lines)
    assert Page.from_json(page.to_json()).to_markdown() == page.to_markdown()
    page.to_text(layout=True), page.to_hocr()


@pytest.mark.parametrize("parting", [{"after": 20}, {"after": 0, "indent": 40}, {"after": 0}])
def test_space_an_indent_or_a_short_last_line_parts_paragraphs(parting):
    assert texts(Setter().prose(**parting).prose(**parting), "paragraph") == [PROSE, PROSE]


def test_a_paragraph_that_reads_leftwards_ends_at_the_left():
    setter, rows = (
        Setter(),
        ["שלום עולם " * count + "סוף" + stop for count, stop in [(6, ""), (6, ""), (2, ".")]],
    )
    for text in rows * 2:
        setter.line(text, x=1000 - sum(map(font(20).getlength, text)))
    assert texts(setter, "paragraph") == [" ".join(rows)] * 2


def test_an_address_keeps_its_lines():
    address = ["Ada Winter", "12 Harbour Road", "Bristol"]
    setter = Setter().prose()
    for line in address:
        setter.line(line)
    assert texts(setter, "paragraph") == [PROSE, "\n".join(address)]


def test_cards_are_read_one_after_another():
    setter = Setter().at(100, 250, "Rivers", 30).at(600, 250, "Roads", 30)
    setter.at(100, 300, "Wet and slow").at(600, 300, "Dry and quick")
    assert [block.text for block in setter.page().blocks] == [
        "Rivers",
        "Wet and slow",
        "Roads",
        "Dry and quick",
    ]


def test_items_wrap_and_nest():
    setter = Setter().prose().prose("1. " + PROSE, hang=30, after=0)
    setter.line("• Apples", x=140).line("• Pears", x=140).line("2. The end")
    items = [(block.text, block.level) for block in setter.page().blocks if block.kind == "list_item"]
    assert items == [("1. " + PROSE, 1), ("• Apples", 2), ("• Pears", 2), ("2. The end", 1)]


@pytest.mark.parametrize("opening", ["12. They", "Figure 3. They", "- and they"])
def test_a_marker_in_mid_sentence_opens_nothing(opening):
    setter = Setter().line("The people of the village counted the boats, as is shown in")
    assert kinds(setter.line(f"{opening} carried the market past the bridge.")) == ["paragraph"]


def test_a_title_beside_its_text_is_read_first():
    setter = Setter().at(100, 250, "Our", 44).at(100, 305, "Summary", 44).prose(x=500, width=500)
    assert [block.text for block in setter.page().blocks] == ["Our Summary", PROSE]


def test_a_label_stays_with_its_value():
    setter = Setter().at(100, 250, "Remarks").prose(x=500, width=500)
    assert setter.page().blocks[0].text.startswith("Remarks The river")


def test_monospace_is_code_among_other_type_but_not_on_a_typewritten_page():
    def commands(setter):
        return setter.line("make install", mono=True).line("make check", mono=True)

    assert texts(commands(Setter().prose()), "code") == ["make install\nmake check"]
    assert "code" not in kinds(commands(Setter().line("Dear Ada, please run these", mono=True).skip()))


def test_layout_text_keeps_columns_in_line():
    rows = [("Illicit little tills", "1", "3.50"), ("WOMEN", "", "12.00"), ("Rope", "3", "8.00")]
    page = Setter().table(rows).page()
    first, second, third = (line for line in page.to_text(layout=True).splitlines() if line)
    assert first.index("3.50") == second.index("12.00") == third.index("8.00") > 40
    assert first.index("1") == third.index("3")
    assert page.to_text() == page.text


def test_only_code_loses_its_line_numbers():
    def numbered(*rows):
        setter = Setter()
        for number, row in enumerate(rows, 8):
            setter.line(f"{number}  {row}".strip(), x=100 + 12 * (number < 10), mono=True)
        return setter.page().to_text(layout=True)

    code = ["for x in f(y):", "    z = g(x)", "", "print(z)"]
    assert numbered(*code).splitlines() == code
    assert numbered("apples", "pears", "plums").split() == ["8", "apples", "9", "pears", "10", "plums"]


def test_the_body_is_the_type_of_the_prose_and_not_of_listings():
    setter = Setter().prose().line("Each record has these fields:").skip()
    for number in range(20):
        setter.line(f"FIELD {number} HOLDS THE OFFSET OF THE NEXT RECORD", 16, mono=True).skip(30)
    assert "heading" not in kinds(setter)


def test_a_reference_manual_s_sentences_are_no_code():
    setter = Setter().line("make_node", 24, bold=True).skip(8).line("int make_node (char * source_name);")
    setter.line("source_name: the name of the type that the new node has")
    setter.line("Returns NOT_FOUND if source_name is not known to the parser")
    assert (texts(setter, "heading"), texts(setter, "code")) == (["make_node"], [])


def test_a_blank_line_ends_the_head_of_a_ruled_table():
    setter, xs = Setter(), (100, 500, 800)
    rows = [("Stage", "Work", "Gain"), *[("Loading", "Lift the crates", "Dry goods")] * 4]
    for y, row in zip((250, 320, 370, 420, 470), rows, strict=True):
        for x, text in zip(xs, row, strict=True):
            setter.at(x, y, text)
    setter.rules += [(90, y, 1000, y) for y in (240, 358, 408, 458, 508)]
    assert [list(row) for row in setter.page().tables[0].rows] == [list(row) for row in rows]


def test_formulas_are_no_code():
    setter = Setter().prose()
    for row in "area = width × height;", "side = √area;", "rest = area − side;":
        setter.line(row)
    assert "code" not in kinds(setter)


def test_rules_under_the_titles_of_sections_make_no_table():
    setter, titles = Setter(), ["Experience", "Education", "Service"]
    for title in titles:
        setter.line(title, 26, bold=True).rules.append((100, setter.y, 1000, setter.y))
        for post, years in ("Senior engineer", "since 2021"), ("Cobalt Systems", "Leeds"):
            setter.skip(6).at(850, setter.y, years).line(post)
        setter.skip()
    assert "table" not in kinds(setter)
    assert texts(setter, "heading") == titles


def test_two_lists_side_by_side_are_read_one_after_the_other():
    setter, left, right = Setter(), ["• Two releases", "• Faster start"], ["• Twelve hires", "• New office"]
    for one, other in zip(left, right, strict=True):
        setter.at(600, setter.y, other).line(one)
    assert texts(setter, "list_item") == left + right


def test_fields_beside_an_address_are_read_after_it():
    setter = Setter().at(700, 250, "Number: 114").at(700, 276, "Date: 3 March")
    setter.line("Hollis Plumbing").line("14 Mill Lane")
    assert texts(setter, "paragraph") == ["Hollis Plumbing\n14 Mill Lane", "Number: 114\nDate: 3 March"]


def test_entries_with_roman_page_numbers_keep_their_breaks():
    entries = ["Preface to the second edition ........ ix", "Notes on the maps and plans ........ xi"]
    assert texts(Setter().line(entries[0]).line(entries[1]), "paragraph") == ["\n".join(entries)]


def test_measured_code_is_parted_from_the_prose_that_touches_it():
    code = ["def smooth(values, width=5):", "for i in range(len(values)):", "yield mean(values, width)"]
    setter = Setter().line("The records of all the stations were filtered as follows:")
    for text in code:
        setter.line(text, mono=True)
    setter.line("This leaves the tides in, but it takes the little waves out.")
    assert texts(scanned(setter), "code") == ["\n".join(code)]


def test_a_numbered_title_ends_a_table():
    setter = Setter()
    for title in "Nails", "Ropes":
        setter.at(500, setter.y, title, 26, bold=True).line("2.6", 26, bold=True)
        for row in ("Item", "Count", "Price"), *[("Steel", "12", "3.50")] * 3:
            setter.at(500, setter.y, row[1]).at(800, setter.y, row[2]).line(row[0])
    assert [len(table.rows) for table in setter.page().tables] == [4, 4]


def test_a_term_s_description_wraps_under_itself():
    setter = Setter().prose()
    setter.at(300, setter.y, "the name of a function that is").line("width")
    setter.line("found and then used", x=300)
    assert texts(setter, "paragraph")[-1] == "width the name of a function that is found and then used"


def test_a_level_watermark_neither_cuts_the_columns_nor_heads_them():
    setter = Setter().prose(PROSE * 3, width=450)
    setter.y = 250
    setter.prose(PROSE * 3, x=620, width=450)
    columns = [line.text for line in setter.lines]
    page = setter.at(300, 420, "Discussion", 100, bold=True).page()
    assert [line.text for line in page.lines] == [*columns, "Discussion"]
    assert "heading" not in [block.kind for block in page.blocks]


def test_a_last_line_may_end_before_the_indent_of_the_first():
    first = "To give arguments to the process, use the command that starts"
    assert texts(Setter().prose().line(first, x=130).line("R."), "paragraph")[-1] == f"{first} R."


def test_a_ruled_table_may_have_values_in_few_of_its_rows():
    setter = Setter().at(300, 250, "Value").skip(36)
    for day in range(8):
        if day % 4 == 0:
            setter.at(300, setter.y, "1.25")
        setter.line(f"1208{day}")
    setter.rules += [(90, y, 400, y) for y in (245, 280, setter.y + 4)]
    assert [len(table.rows) for table in setter.page().tables] == [9]


def test_a_figure_under_a_figure_is_no_further_line_of_its_cell():
    setter, rows = Setter(), [("Item", "Count"), ("Nails", "12"), ("", "14"), ("Rope", "3"), ("", "5")]
    for at, (name, count) in enumerate(rows):
        if name:
            setter.at(100, 250 + 32 * at, name).rules.append((90, 246 + 32 * at, 500, 246 + 32 * at))
        setter.at(400, 250 + 32 * at, count)
    setter.rules.append((90, 410, 500, 410))
    assert list(setter.page().tables[0].rows) == rows
