"""Pictures and charts, with their labels and captions."""

import pytest

from drawing import font
from pages import PROSE, Setter, from_pixels, kinds, texts


def test_a_figure_follows_the_text_over_it():
    setter = Setter().at(100, 250, "Rivers", 30).at(700, 250, "Roads", 30)
    setter.at(100, 300, "Wet and slow").at(700, 300, "Dry and quick").at(200, 500, "40", 16)
    setter.pictures.append((100, 400, 400, 700))
    assert kinds(setter) == ["heading", "paragraph", "figure", "heading", "paragraph"]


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


@pytest.mark.parametrize(("right", "bottom", "kind"), [(1100, 1100, "figure"), (810, 420, "table")])
def test_labels_that_line_up_in_a_small_part_of_a_picture_are_no_table(right, bottom, kind):
    setter = Setter().skip(40)
    setter.table([("Step", "Input", "Output"), ("First", "12", "24"), ("Last", "24", "48")], (200, 400, 600))
    setter.pictures.append((180, 270, right, bottom))
    assert kinds(from_pixels(setter, 0)) == [kind]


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


@pytest.mark.parametrize(("caption", "tables"), [("Figure 2. The results", 0), ("Table 2. The results", 1)])
def test_cells_among_the_other_words_of_a_captioned_screenshot_are_no_table(caption, tables):
    setter = Setter().table([("Book", "Kind", "Cost"), ("Atlas", "Free", "3.00"), ("Primer", "Low", "4.00")])
    setter.at(100, 358, "Back").at(400, 372, "Next").at(700, 386, "Help").at(100, 430, caption)
    setter.pictures.append((80, 240, 1020, 410))
    assert kinds(from_pixels(setter, 0)).count("table") == tables


def test_a_section_s_number_is_no_label_of_the_picture_under_it():
    setter = Setter().prose()
    setter.at(190, setter.y, "Bridges", 24, bold=True).line("3.1.6", 24, bold=True)
    setter.pictures.append((100, setter.y + 10, 800, setter.y + 300))
    assert texts(setter.at(400, setter.y + 100, "North").skip(350).prose(), "heading") == ["3.1.6 Bridges"]
