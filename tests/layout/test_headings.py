"""Headings and their levels."""

import pytest

from pages import Setter, from_pixels, kinds, texts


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


def test_a_poster_sets_one_title_in_two_sizes():
    setter = Setter().line("SEA GRASS", 56, x=400, bold=True).line("OF THE SOUTH", 40, x=405, bold=True)
    assert texts(setter.skip().prose(), "heading") == ["SEA GRASS OF THE SOUTH"]


def test_a_table_of_contents_has_one_heading():
    setter = Setter().line("Contents", 30).skip()
    for number in range(1, 9):
        setter.line(f"Rivers and roads {'.' * 40} {number}", bold=number % 4 == 1).skip(10)
    assert texts(setter, "heading") == ["Contents"]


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


def test_long_bold_titles_over_tables_are_headings():
    setter, title = Setter(), "What the village paid for its nails and its rope"
    for _ in range(3):
        setter.line(title, bold=True).skip(12)
        setter.table([("Item", "Count", "Price"), *[("Galvanised roofing nails", "12", "3.50")] * 3])
    assert texts(setter, "heading") == [title] * 3


@pytest.mark.parametrize(("gap", "headings"), [(10, ["Harbour Press"]), (300, [])])
def test_among_own_text_words_from_pixels_head_only_what_is_close_under_them(gap, headings):
    setter = Setter().prose()
    first = len(setter.lines)
    assert (
        texts(from_pixels(setter.line("Harbour Press", 30), first).skip(gap).prose(), "heading") == headings
    )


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
