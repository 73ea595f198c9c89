"""What holds in every format, also once a page is edited or loaded."""

import json
from dataclasses import replace

import pytest
from hocr import find

import fleetocr
from drawing import draw
from fleetocr import Line, Page
from readings import whole


@pytest.mark.parametrize("loaded", [False, True])
def test_an_edited_line_s_old_words_are_in_no_format(tiny_reader, loaded):
    page = tiny_reader.read(draw("Account 55710 closed"))
    page = Page.from_json(page.to_json(words=True)) if loaded else page
    for text in "Account XXXXX closed", "Account X closed", "Account closed", "Acc ount 55710 closed":
        edited = replace(page, lines=(replace(page.lines[0], text=text),))
        [line] = find(edited.to_hocr(), "ocr_line")
        assert "".join(line.itertext()) == text
        [record] = json.loads(edited.to_json(words=True))["lines"]
        assert {char["text"] for word in record["words"] for char in word["chars"]} <= set(text)


def test_lines_that_were_made_longer_can_be_written(page):
    edited = replace(page, lines=tuple(replace(line, text=f"{line.text} = f(x);") for line in page.lines))
    for text in edited.to_markdown(), edited.to_text(layout=True), Page.from_json(edited.to_json()).text:
        assert text.count("= f(x);") == len(page.lines)


def test_json_loads_back_equal_with_words_on_request(page):
    loaded = Page.from_json(page.to_json(words=True))
    assert whole(loaded) == whole(page)
    assert loaded.to_hocr() == page.to_hocr()
    assert "words" not in json.loads(page.to_json())["lines"][0]
    lines = find(Page.from_json(page.to_json()).to_hocr(), "ocr_line")
    assert [line.text for line in lines] == [line.text for line in page.lines]


def test_every_piece_has_the_box_around_its_quad():
    quad = (12, 20), (90, 26), (88, 46), (10, 40)
    pieces = [kind("a", 1, quad) for kind in (Line, fleetocr.Word, fleetocr.Char)]
    for piece in *pieces, fleetocr.Block("paragraph", "a", (), quad), fleetocr.Cell("a", 0, 0, 1, 1, quad):
        assert (
            (piece.box.left, piece.box.top, piece.box.right, piece.box.bottom)
            == piece.box
            == (10, 20, 90, 46)
        )
