"""Each rule that finds blocks, on pages that are set by hand."""

import pickle
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drawing import corners, font
from fleetocr import Line, Page
from fleetocr.core.appearance import Style
from fleetocr.layout.joining import Joiner
from pages import PROSE, Setter, kinds, report, texts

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


@settings(max_examples=60, deadline=None)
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


@pytest.mark.parametrize(
    ("start", "rest", "context", "whole"),
    [
        ("the infor-", "mation is", "", "the information is"),
        ("a soft\xad", "ware", "", "a software"),
        ("for fine-", "tuning", "we use fine-tuning here", "for fine-tuning"),
        ("the water-", "proof", "no water and no proof at all", "the water-proof"),
        ("state-of-the-", "art", "", "state-of-the-art"),
        ("a German-", "to-Polish list", "", "a German-to-Polish list"),
        ("once fine-", "tuned", "we fine-tune it", "once fine-tuned"),
        ("a self-", "contained", "", "a self-contained"),
        ("the Anglo-", "Saxon", "", "the Anglo-Saxon"),
        ("pages 10-", "12", "", "pages 10-12"),
        ("both pre-", "and post-war", "", "both pre- and post-war"),
        ("a dash -", "and more", "", "a dash - and more"),
        ("中文", "没有空格", "", "中文没有空格"),
    ],
)
def test_broken_words(start, rest, context, whole):
    assert Joiner([start, rest, context]).before(start, rest) + rest == whole


@pytest.mark.parametrize(
    ("breaks", "wanted"),
    [
        (["an Iranian-|born poet"], ["an Iranian-born poet"]),
        (["for-|profit firms", "in-|house staff"], ["for-profit firms", "in-house staff"]),
        (["the popula-|tion grew"], ["the population grew"]),
        (["some rhu-|barb", "the har-|bour"], ["some rhubarb", "the harbour"]),
        (["rhu-|barb", "phy-|sicians", "so-|cial"], ["rhubarb", "physicians", "social"]),
    ],
)
def test_a_page_that_breaks_no_word_keeps_the_hyphen_of_a_compound(breaks, wanted):
    setter = Setter().prose().prose().prose().prose()
    for start, rest in (each.split("|") for each in breaks):
        setter.line(f"They carried it past {start}").line(rest).skip()
    assert texts(setter, "paragraph")[4:] == [f"They carried it past {each}" for each in wanted]


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("Larger type", {"size": 24}),
        ("Bolder type", {"bold": True}),
        ("In italics", {"italic": True}),
        ("IN CAPITALS", {}),
        ("2.1 With a number", {}),
        ("Written in Title Case", {}),
        ("References", {}),
        ("3. Ends with a stop.", {"bold": True}),
        ("Large type may end with one too.", {"bold": True, "size": 24}),
    ],
)
def test_what_makes_a_heading(text, style):
    assert texts(Setter().prose().line(text, **style).skip().prose(), "heading") == [text]


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("This sentence is only stressed.", {"bold": True}),
        ("Small print", {"bold": True, "size": 14}),
        ("Area = width times height", {"size": 26}),
        ("It goes on as follows:", {}),
        ("Table 3. Prices", {"bold": True}),
        ("*Prices may change", {"bold": True}),
        ("15 kg of nails", {"size": 24}),
        ("1,250.00", {"size": 30}),
    ],
)
def test_what_does_not(text, style):
    assert "heading" not in kinds(Setter().prose().line(text, **style).skip().prose())


def test_a_heading_ranks_by_its_size_and_then_by_its_number():
    setter = Setter().line("A long title that", 36).line("takes two lines", 36).skip()
    for text in ("1 Rivers", "1.1 Bridges", "2 Roads"):
        setter.line(text, 24, bold=True).prose()
    headings = [(block.text, block.level) for block in setter.page().blocks if block.level]
    assert headings == [
        ("A long title that takes two lines", 1),
        ("1 Rivers", 2),
        ("1.1 Bridges", 3),
        ("2 Roads", 2),
    ]


def test_a_title_may_be_most_of_its_page():
    assert kinds(Setter().line("The harbour in the winter", 40).skip().line("Ada Rivers")) == [
        "heading",
        "paragraph",
    ]


def test_a_heading_heads_something():
    def after_prose(*lines):
        setter = Setter().prose()
        for text in lines:
            setter.line(text, 24, bold=True).skip()
        return setter

    assert "heading" not in kinds(after_prose("Harbour Press"))
    assert "heading" not in kinds(after_prose("Apples", "Pears", "Plums").prose())
    assert kinds(after_prose("2 Fruit", "2.1 Pears", "2.1.1 Size").prose()).count("heading") == 3


def test_a_figure_follows_the_text_over_it():
    setter = Setter().at(100, 250, "Rivers", 30).at(700, 250, "Roads", 30)
    setter.at(100, 300, "Wet and slow").at(700, 300, "Dry and quick").at(200, 500, "40", 16)
    setter.pictures.append((100, 400, 400, 700))
    assert kinds(setter) == ["heading", "paragraph", "figure", "heading", "paragraph"]


def test_a_poster_sets_one_title_in_two_sizes():
    setter = Setter().line("SEA GRASS", 56, x=400, bold=True).line("OF THE SOUTH", 40, x=405, bold=True)
    assert texts(setter.skip().prose(), "heading") == ["SEA GRASS OF THE SOUTH"]


def test_cards_are_read_one_after_another():
    setter = Setter().at(100, 250, "Rivers", 30).at(600, 250, "Roads", 30)
    setter.at(100, 300, "Wet and slow").at(600, 300, "Dry and quick")
    assert [block.text for block in setter.page().blocks] == [
        "Rivers",
        "Wet and slow",
        "Roads",
        "Dry and quick",
    ]


def test_a_table_of_contents_has_one_heading():
    setter = Setter().line("Contents", 30).skip()
    for number in range(1, 9):
        setter.line(f"Rivers and roads {'.' * 40} {number}", bold=number % 4 == 1).skip(10)
    assert texts(setter, "heading") == ["Contents"]


def test_items_wrap_and_nest():
    setter = Setter().prose().prose("1. " + PROSE, hang=30, after=0)
    setter.line("• Apples", x=140).line("• Pears", x=140).line("2. The end")
    items = [(block.text, block.level) for block in setter.page().blocks if block.kind == "list_item"]
    assert items == [("1. " + PROSE, 1), ("• Apples", 2), ("• Pears", 2), ("2. The end", 1)]


@pytest.mark.parametrize("opening", ["12. They", "Figure 3. They", "- and they"])
def test_a_marker_in_mid_sentence_opens_nothing(opening):
    setter = Setter().line("The people of the village counted the boats, as is shown in")
    assert kinds(setter.line(f"{opening} carried the market past the bridge.")) == ["paragraph"]


def test_a_clipping_has_no_margins():
    assert kinds(Setter(1200, 300).at(100, 5, "Dear Ada,").at(100, 270, "7")) == ["paragraph"] * 2


def test_a_bold_title_at_the_top_is_a_header_only_beside_a_page_number():
    def top():
        return Setter().at(100, 125, "The Village School", bold=True).prose()

    assert kinds(top()) == ["heading", "paragraph"]
    assert kinds(top().at(1000, 125, "14")) == ["header", "header", "paragraph"]


@pytest.mark.parametrize("title", ["Product tour", "Introduction to the product"])
def test_a_title_in_the_margin_over_a_larger_one_is_a_header(title):
    setter = Setter().at(100, 130, title, 24).at(100, 180, "What it does", 40).prose()
    assert kinds(setter) == ["header", "heading", "paragraph"]


def test_small_print_is_a_footnote_only_with_a_mark_and_nothing_under_it():
    def foot(text):
        return Setter().prose().skip(900).prose(text, 16)

    assert kinds(foot("3 " + PROSE))[1:] == ["footnote"]
    assert kinds(foot(PROSE))[1:] == ["paragraph"]
    assert "footnote" not in kinds(foot("3 " + PROSE).prose())


def test_a_chart_takes_its_labels_but_not_its_caption():
    setter = (
        Setter().prose().at(160, 450, "40", 16).at(160, 650, "20", 16).at(450, 720, "Distance", bold=True)
    )
    setter.at(200, 760, "Figure 2. Boats by their distance").at(200, 786, "from the harbour")
    setter.pictures += [(200, 420, 490, 700), (510, 500, 800, 700)]
    assert texts(setter, "figure") == ["40\n20\nDistance"]
    assert texts(setter, "caption") == ["Figure 2. Boats by their distance from the harbour"]


def test_prose_beside_a_picture_is_not_its_label():
    setter = Setter().line("The people of the village went to", x=140)
    setter.at(140, setter.y, "Aparri,").at(350, setter.y, "Cagayan and").at(230, setter.y, "Lingayen,")
    setter.pictures.append((500, 200, 900, 500))
    assert kinds(setter) == ["paragraph"]


def test_a_shaded_box_of_text_is_no_figure():
    setter = Setter().prose()
    setter.pictures.append((80, 230, 1020, 400))
    assert kinds(setter) == ["paragraph"]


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


def test_a_large_label_that_ends_its_column_is_no_heading():
    setter = Setter().line("The harbour", 40).skip().prose()
    for x, title, motto in (100, "Rivers", "Wet and slow"), (600, "Roads", "Dry and quick"):
        setter.at(x, 800, title, 24).at(x, 850, motto, 32)
    assert texts(setter, "heading") == ["The harbour", "Rivers", "Roads"]


def test_a_numbered_section_may_end_its_page():
    assert texts(Setter().prose().line("4.2 Bridges", 24, bold=True), "heading") == ["4.2 Bridges"]


def test_a_chapter_s_number_opens_its_title():
    assert texts(Setter().line("7", 44).skip().line("The harbour", 36).prose(), "heading") == [
        "7 The harbour"
    ]


def test_a_section_at_the_top_of_its_page_is_no_header():
    setter = Setter().at(100, 140, "2", 25, bold=True).at(150, 140, "Rivers and the roads", 25, bold=True)
    setter.at(150, 172, "Beside Them", 25, bold=True).prose()
    assert texts(setter, "heading") == ["2 Rivers and the roads Beside Them"]


def test_the_body_is_the_type_of_the_prose_and_not_of_listings():
    setter = Setter().prose().line("Each record has these fields:").skip()
    for number in range(20):
        setter.line(f"FIELD {number} HOLDS THE OFFSET OF THE NEXT RECORD", 16, mono=True).skip(30)
    assert "heading" not in kinds(setter)


def test_long_bold_titles_over_tables_are_headings():
    setter, title = Setter(), "What the village paid for its nails and its rope"
    for _ in range(3):
        setter.line(title, bold=True).skip(12)
        setter.table([("Item", "Count", "Price"), *[("Galvanised roofing nails", "12", "3.50")] * 3])
    assert texts(setter, "heading") == [title] * 3


def from_pixels(setter, first):
    setter.lines[first:] = [replace(line, origin="ocr") for line in setter.lines[first:]]
    return setter


@pytest.mark.parametrize(("gap", "headings"), [(10, ["Harbour Press"]), (300, [])])
def test_among_own_text_words_from_pixels_head_only_what_is_close_under_them(gap, headings):
    setter = Setter().prose()
    first = len(setter.lines)
    assert (
        texts(from_pixels(setter.line("Harbour Press", 30), first).skip(gap).prose(), "heading") == headings
    )


@pytest.mark.parametrize(("right", "bottom", "kind"), [(1100, 1100, "figure"), (810, 420, "table")])
def test_labels_that_line_up_in_a_small_part_of_a_picture_are_no_table(right, bottom, kind):
    setter = Setter().skip(40)
    setter.table([("Step", "Input", "Output"), ("First", "12", "24"), ("Last", "24", "48")], (200, 400, 600))
    setter.pictures.append((180, 270, right, bottom))
    assert kinds(from_pixels(setter, 0)) == [kind]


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


def test_a_list_over_a_picture_is_not_its_legend():
    setter = Setter().prose().line("• Spatula").line("• Weigh paper")
    setter.pictures.append((100, setter.y + 10, 400, 900))
    assert texts(setter, "list_item") == ["• Spatula", "• Weigh paper"]


@pytest.mark.parametrize(("under", "figures"), [("Figure 2. The search form", 1), ("The search form", 0)])
def test_a_frame_of_small_words_over_a_caption_is_a_figure(under, figures):
    setter = Setter().prose()
    for text in "Your materials for the course", "This course uses no books", "It uses other things instead":
        setter.line(text, 16, x=310)
    setter.rules += [(300, 340, 600, 340), (300, 430, 600, 430), (300, 340, 300, 430), (600, 340, 600, 430)]
    assert kinds(setter.at(300, 450, under)).count("figure") == figures


def test_a_centred_caption_ends_before_the_longer_line_under_it():
    caption = "Figure 1. A storm in January."
    setter = Setter().line(caption, x=550 - font(20).getlength(caption) / 2)
    setter.line(PROSE[:85], x=550 - font(20).getlength(PROSE[:85]) / 2)
    assert texts(setter, "caption") == [caption]


def test_entries_with_roman_page_numbers_keep_their_breaks():
    entries = ["Preface to the second edition ........ ix", "Notes on the maps and plans ........ xi"]
    assert texts(Setter().line(entries[0]).line(entries[1]), "paragraph") == ["\n".join(entries)]


def test_a_footnote_in_the_margin_is_no_footer_and_its_mark_stands_apart():
    setter = Setter().prose().at(100, 1580, "1The first bridge was built in 1905.", 16)
    assert texts(setter, "footnote") == ["1 The first bridge was built in 1905."]


@pytest.mark.parametrize(("size", "footers"), [(20, ["Acme and Sons"]), (40, [])])
def test_only_small_print_is_in_a_slide_s_margin(size, footers):
    setter = Setter(1600, 900).prose(size=40, width=1400).at(100, 840, "Acme and Sons", size)
    assert texts(setter, "footer") == footers


def test_measured_code_is_parted_from_the_prose_that_touches_it():
    code = ["def smooth(values, width=5):", "for i in range(len(values)):", "yield mean(values, width)"]
    setter = Setter().line("The records of all the stations were filtered as follows:")
    for text in code:
        setter.line(text, mono=True)
    setter.line("This leaves the tides in, but it takes the little waves out.")
    setter.lines = [replace(line, origin="ocr", style=Style(20)) for line in setter.lines]
    assert texts(setter, "code") == ["\n".join(code)]


@pytest.mark.parametrize(("caption", "tables"), [("Figure 2. The results", 0), ("Table 2. The results", 1)])
def test_cells_among_the_other_words_of_a_captioned_screenshot_are_no_table(caption, tables):
    setter = Setter().table([("Book", "Kind", "Cost"), ("Atlas", "Free", "3.00"), ("Primer", "Low", "4.00")])
    setter.at(100, 358, "Back").at(400, 372, "Next").at(700, 386, "Help").at(100, 430, caption)
    setter.lines = [replace(line, origin="ocr") for line in setter.lines]
    setter.pictures.append((80, 240, 1020, 410))
    assert kinds(setter).count("table") == tables


def test_the_numbers_of_stacked_titles_stay_with_them():
    setter = Setter()
    for number, title, size in ("31.6", "Bridges", 34), ("31.6.1", "Stone bridges", 24):
        setter.at(220, setter.y, title, size, bold=True).line(number, size, bold=True).skip()
    assert texts(setter.prose(), "heading") == ["31.6 Bridges", "31.6.1 Stone bridges"]


def test_a_numbered_title_may_start_with_a_small_letter():
    setter = Setter().prose().line("9.7.1 dpkg-cross", 24).skip().prose()
    assert texts(setter, "heading") == ["9.7.1 dpkg-cross"]


def test_a_title_with_no_number_does_not_outrank_sections_of_its_size():
    setter = Setter().line("4.1 Rivers", 24, bold=True).skip().prose().line("Note", 24, bold=True).skip()
    assert [block.level for block in setter.prose().page().blocks if block.kind == "heading"] == [1, 1]


def test_a_numbered_title_ends_a_table():
    setter = Setter()
    for title in "Nails", "Ropes":
        setter.at(500, setter.y, title, 26, bold=True).line("2.6", 26, bold=True)
        for row in ("Item", "Count", "Price"), *[("Steel", "12", "3.50")] * 3:
            setter.at(500, setter.y, row[1]).at(800, setter.y, row[2]).line(row[0])
    assert [len(table.rows) for table in setter.page().tables] == [4, 4]


def test_a_section_s_number_is_no_label_of_the_picture_under_it():
    setter = Setter().prose()
    setter.at(190, setter.y, "Bridges", 24, bold=True).line("3.1.6", 24, bold=True)
    setter.pictures.append((100, setter.y + 10, 800, setter.y + 300))
    assert texts(setter.at(400, setter.y + 100, "North").skip(350).prose(), "heading") == ["3.1.6 Bridges"]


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


@pytest.mark.parametrize(
    ("start", "rest", "space"),
    [
        ("https://CRAN.R-project.", "org/package=rgl", ""),
        ("https:", "//example.org/orphaned.html", ""),
        ("www.example.org/", "index.html", ""),
        ("https://example.org.", "The river", " "),
        ("https://example.org/", "and its mirrors", " "),
        ("https://example.org/", "https://example.com/", " "),
    ],
)
def test_an_address_on_the_web_is_put_together(start, rest, space):
    setter = Setter().line(f"All of the packages are to be had from {start}").line(rest)
    assert f"{start}{space}{rest}" in setter.page().blocks[0].text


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
