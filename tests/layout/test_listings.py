"""Code among prose, from a PDF's own text and from pixels alike."""

import pytest

from fleetocr.layout.blocks.pitch import mark_fixed_pitch
from fleetocr.layout.sheet import Sheet
from pages import Setter, kinds, scanned, texts


@pytest.fixture(params=["pdf", "ocr"])
def read(request):
    return scanned if request.param == "ocr" else lambda setter: setter


def typed(setter, *rows, x=100):
    for row in rows:
        setter.line(row, x=x, mono=True)
    return setter


def test_prose_between_listings_stays_out_of_them(read):
    setter = typed(Setter().prose(), "fit_model(x, width = 1,", "limit = 2, list = all)").skip()
    setter.line("based on").skip().line("These call fit_model() with the list of limits.").skip()
    typed(setter, "fit_lines(x, width = 3,", "limit = 4, list = all)")
    assert [code.count("\n") for code in texts(read(setter), "code")] == [1, 1]


def test_one_command_that_is_set_in_is_code(read):
    setter = typed(Setter().prose(after=0).line("Syntax:"), "install --list little-files", x=160)
    assert texts(read(setter), "code") == ["install --list little-files"]


def test_a_name_that_fills_the_last_line_of_a_sentence_is_not(read):
    setter = Setter().prose().line("The working model of all the stations is first fitted with")
    assert "code" not in kinds(read(typed(setter, "fit_all_stations().")))


def test_what_is_typed_into_a_form_is_not(read):
    setter = typed(Setter().prose().line("Name of the applicant:"), "William Whitfield Little", x=160)
    assert "code" not in kinds(read(setter))


def test_a_numbered_formula_in_a_scan_is_not():
    setter = typed(Setter().prose(), "time = limit / lift (7)", x=300)
    assert "code" not in kinds(scanned(setter))


def test_a_comment_in_italics_stays_in_its_listing():
    setter = typed(Setter().prose(), "total = 0").line("# Add up all of the items", italic=True)
    assert [code.count("\n") for code in texts(typed(setter, "total += sum(items)"), "code")] == [2]


def test_a_few_rows_with_gaps_make_no_table_of_a_listing():
    setter = typed(Setter().prose(), "grades <- c(1, 2)", "counts <- c(3, 4)", "grades", "counts")
    for mark, count in ("A", "12"), ("B", "34"), ("C", "56"):
        setter.at(300, setter.y, count, mono=True).line(mark, mono=True)
    assert kinds(setter) == ["paragraph", "code"]


def figures(setter, *, xs=(300, 500, 700)):
    setter.rules += [(xs[0] - 10, y, xs[-1] + 100, y) for y in (setter.y - 4, setter.y + 27, setter.y + 94)]
    for row in ("Item", "Count", "Price"), ("Nails", "12", "3.50"), ("Rope", "3", "8.00"):
        for x, text in zip(xs, row, strict=True):
            setter.at(x, setter.y, text)
        setter.skip(32)
    return setter.skip(12)


def test_no_table_runs_through_a_listing():
    setter = figures(typed(figures(Setter().prose()), "total = sum(items)", x=300).skip(12))
    assert kinds(setter) == ["paragraph", "table", "code", "table"]


def test_the_frames_of_two_listings_make_no_table_of_what_is_between():
    setter = Setter().prose()
    for _ in range(2):
        setter.rules += [(90, y, 1000, y) for y in (setter.y - 4, setter.y + 28)]
        figures(typed(setter, "total = sum(items)").skip(20)).line("A second look", bold=True).skip(12)
    assert [len(table.rows) for table in setter.page().tables] == [3, 3]


def test_misread_lines_make_no_prose_of_a_picture_of_code():
    setter = typed(Setter(), "first = fill_list(items, limit=1)", "total = first.limit(items, fill=3)")
    for _ in range(2):
        setter.line("window = columns.get_width(368, default=None, fill=list)")
    typed(setter, "print(first, total, window, file=lists)")
    mark_fixed_pitch(pieces := Sheet(scanned(setter).page()).pieces)
    assert pieces and not any(piece.style.monospace for piece in pieces)
