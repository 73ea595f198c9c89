import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fleetocr
from drawing import Sheet, draw, tilt
from fleetocr import InputError, Line, OptionError, Page, Word
from fleetocr.formats.boxes import separate
from oracles import SEEDED
from readings import whole

QUAD = ((10.0, 20.0), (90.5, 20.0), (90.5, 40.0), (10.0, 40.0))
MARKUP = "<b>&\"'; ]]>"
VERSION_1 = """{"version": 1, "source": "a.pdf", "number": 2, "width": 100, "height": 50, "rotation": 0,
"dpi": 200, "text": "Hi", "lines": [{"text": "Hi", "confidence": 1, "row": 0, "paragraph": 0,
"quad": [[10, 20], [90.5, 20], [90.5, 40], [10, 40]]}]}"""


@pytest.fixture(scope="module")
def sheet():
    sheet = Sheet(760, 300)
    sheet.paragraph(20, sheet.paragraph(20, 20, 700, 4) + 40, 700, 3, seed=1)
    return sheet


@pytest.fixture(scope="module")
def page(tiny_reader, sheet):
    return tiny_reader.read(sheet.image)


def find(document, kind):
    return ElementTree.fromstring(document).findall(f".//*[@class='{kind}']")


def properties(element):
    return dict(part.split(maxsplit=1) for part in element.get("title").split(";"))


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


def test_a_loaded_word_that_is_corrected_keeps_its_place(tiny_reader):
    [line] = Page.from_json(tiny_reader.read(draw("Account 55710 closed")).to_json(words=True)).lines
    first, second, third = replace(line, text="Account 557 closed").words
    assert (first, third) == line.words[::2]
    assert (second.text, second.quad) == ("557", line.words[1].quad)


def test_json_loads_back_equal_with_words_on_request(page):
    loaded = Page.from_json(page.to_json(words=True))
    assert whole(loaded) == whole(page)
    assert loaded.to_hocr() == page.to_hocr()
    assert "words" not in json.loads(page.to_json())["lines"][0]
    lines = find(Page.from_json(page.to_json()).to_hocr(), "ocr_line")
    assert [line.text for line in lines] == [line.text for line in page.lines]


def test_a_page_saved_without_words_is_equal_but_not_whole(page):
    loaded = Page.from_json(page.to_json())
    assert loaded == page
    assert whole(loaded) != whole(page)


def test_every_piece_has_the_box_around_its_quad():
    quad = (12, 20), (90, 26), (88, 46), (10, 40)
    pieces = [kind("a", 1, quad) for kind in (Line, fleetocr.Word, fleetocr.Char)]
    for piece in *pieces, fleetocr.Block("paragraph", "a", (), quad), fleetocr.Cell("a", 0, 0, 1, 1, quad):
        assert (
            (piece.box.left, piece.box.top, piece.box.right, piece.box.bottom)
            == piece.box
            == (10, 20, 90, 46)
        )


def test_version_1_keeps_loading():
    wanted = Page((Line("Hi", 1.0, QUAD),), 100, 50, 0, "a.pdf", 2, 200.0)
    assert whole(Page.from_json(VERSION_1)) == whole(wanted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", ["{0}\n{0}\n", "\r\n{0}\r\n\r\n{0}", "[{0},\n{0}]"])
def test_json_loads_as_shells_and_editors_save_it(tmp_path, encoding, layout):
    page = Page((Line("é\u2028中", 0.75, QUAD),), 100, 50, source="caf\udce9\n.png")
    assert len(page.to_json().splitlines()) == 1
    (tmp_path / "pages.json").write_bytes(layout.format(page.to_json()).encode(encoding))
    assert list(map(whole, fleetocr.load_json(tmp_path / "pages.json"))) == [whole(page)] * 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer fleetocr"),
        ('"width": 100,', "", "no 'width' field"),
        ('"width": 100', '"width": "100"', "'width' must be"),
        ('"confidence": 1', '"confidence": NaN', "'confidence' must be"),
        ("90.5", "1e999", "'x' must be"),
        (VERSION_1, "\n", "no page"),
        (", [10, 40]]", "]", "four"),
        ("}]}", "", "line 3"),
        ("}]}", "}]} 7", "record 2"),
    ],
)
def test_bad_json_names_the_cause(old, new, cause):
    with pytest.raises(InputError, match=cause):
        Page.from_json(VERSION_1.replace(old, new))


def test_hocr_holds_paragraphs_lines_and_words(page, sheet):
    document = page.to_hocr()
    assert [len(paragraph) for paragraph in find(document, "ocr_par")] == [4, 3]
    lines = find(document, "ocr_line")
    assert ["".join(line.itertext()) for line in lines] == sheet.texts
    for line, ink in zip(lines, sheet.boxes, strict=True):
        assert [*map(int, properties(line)["bbox"].split())] == pytest.approx(ink, abs=9)
    words = find(document, "ocrx_word")
    assert [word.text for word in words] == sheet.text.split()
    assert all(50 < int(properties(word)["x_wconf"]) <= 100 for word in words)


def test_markup_in_text_and_names_stays_text():
    line = Line(
        f"{MARKUP} 中文\x01", 0.9, QUAD, detail=tuple(Word(text, 0.9, QUAD) for text in (MARKUP, *"中文\x01"))
    )
    document = Page((line,), 100, 50, source=MARKUP).to_hocr()
    assert "".join(find(document, "ocr_line")[0].itertext()) == f"{MARKUP} 中文\ufffd"
    assert ElementTree.fromstring(document).findtext(".//{*}title") == MARKUP
    assert unquote(properties(find(document, "ocr_page")[0])["image"][1:-1]) == MARKUP


@pytest.mark.parametrize(
    ("source", "image"),
    [("a b/c.png", "a b/c.png"), ("é/中 1%.png", "%C3%A9/%E4%B8%AD%201%25.png"), ("caf\udce9", "caf%E9")],
)
def test_the_image_of_hocr_is_ascii(source, image):
    [page] = find(Page((), 100, 50, source=source).to_hocr(), "ocr_page")
    assert properties(page)["image"] == f'"{image}"'


@pytest.mark.parametrize(
    ("drop", "pitch", "outlined"), [(0, 30, False), (0, 8, False), (60, 100, False), (60, 30, True)]
)
def test_hocr_has_a_polygon_only_where_a_box_cannot_serve(drop, pitch, outlined):
    lean, tops = 2 * bool(drop), (10, 10 + pitch)
    quads = [((10, y), (410, y + drop), (410 - lean, y + drop + 20), (10 - lean, y + 20)) for y in tops]
    page = Page(tuple(Line("Hi", 1.0, quad) for quad in quads), 500, 300)
    for line, quad in zip(find(page.to_hocr(), "ocr_line"), quads, strict=True):
        assert properties(line).get("poly") == (" ".join(map(str, np.ravel(quad))) if outlined else None)


@pytest.mark.parametrize("degrees", [0, 7, -9, 90])
def test_hocr_check_passes(tiny_reader, sheet, degrees):
    checker = shutil.which("hocr-check", path=Path(sys.executable).parent) or pytest.skip("needs hocr-tools")
    document = replace(tiny_reader.read(tilt(sheet.image, degrees)), source=MARKUP).to_hocr()
    verdicts = subprocess.run(
        [checker], input=document.encode(), capture_output=True, check=True
    ).stderr.decode()
    assert "not ok" not in verdicts
    assert verdicts.count("ocr_line") >= 7


@SEEDED
@given(st.lists(st.tuples(*[st.integers(0, 60)] * 2, *[st.integers(30, 90)] * 2), max_size=6))
def test_separated_boxes_only_shrink_and_hardly_overlap(shapes):
    def area(left, top, right, bottom):
        return max(0, right - left) * max(0, bottom - top)

    def shared(a, b):
        return area(*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:]))

    boxes = [(x, y, x + width, y + height) for x, y, width, height in shapes]
    trimmed = separate(boxes)
    assert all(0 < area(*new) == shared(new, old) for new, old in zip(trimmed, boxes, strict=True))
    assert all(shared(a, b) <= 0.2 * max(area(*a), area(*b)) for a, b in combinations(trimmed, 2))


def test_draw_marks_each_line_and_leaves_the_rest(page, sheet):
    changed = (np.asarray(page.draw(sheet.image)) != np.asarray(sheet.image)[:, :, None]).any(axis=2)
    assert all(changed[top:bottom, left:right].mean() > 0.8 for left, top, right, bottom in sheet.boxes)
    assert not changed[-20:].any()


def test_draw_finds_its_own_page_or_says_what_to_pass(tiny_reader, page, tmp_path):
    draw("river").save(tmp_path / "a.pdf", save_all=True, append_images=[draw("winter garden")])
    [second] = tiny_reader.read_many(tmp_path / "a.pdf", pages=2, dpi=110)
    assert second.draw().size == (second.width, second.height)
    with pytest.raises(OptionError, match="pass the image"):
        page.draw()
    with pytest.raises(OptionError, match="760x300"):
        page.draw(draw("river"))
