"""Headers, footers and footnotes."""

import pytest

from pages import PROSE, Setter, kinds, texts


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


def test_a_section_at_the_top_of_its_page_is_no_header():
    setter = Setter().at(100, 140, "2", 25, bold=True).at(150, 140, "Rivers and the roads", 25, bold=True)
    setter.at(150, 172, "Beside Them", 25, bold=True).prose()
    assert texts(setter, "heading") == ["2 Rivers and the roads Beside Them"]


def test_a_footnote_in_the_margin_is_no_footer_and_its_mark_stands_apart():
    setter = Setter().prose().at(100, 1580, "1The first bridge was built in 1905.", 16)
    assert texts(setter, "footnote") == ["1 The first bridge was built in 1905."]


@pytest.mark.parametrize(("size", "footers"), [(20, ["Acme and Sons"]), (40, [])])
def test_only_small_print_is_in_a_slide_s_margin(size, footers):
    setter = Setter(1600, 900).prose(size=40, width=1400).at(100, 840, "Acme and Sons", size)
    assert texts(setter, "footer") == footers
