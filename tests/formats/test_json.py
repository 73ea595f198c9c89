"""Pages to JSON and back."""

import json
from dataclasses import replace

import pytest

import fleetocr
from drawing import corners, draw
from fleetocr import InputError, Line, Page
from readings import whole

QUAD = ((10.0, 20.0), (90.5, 20.0), (90.5, 40.0), (10.0, 40.0))
VERSION_1 = """{"version": 1, "source": "a.pdf", "number": 2, "width": 100, "height": 50, "rotation": 0,
"dpi": 200, "text": "Hi", "lines": [{"text": "Hi", "confidence": 1, "row": 0, "paragraph": 0,
"quad": [[10, 20], [90.5, 20], [90.5, 40], [10, 40]]}]}"""


def test_a_loaded_word_that_is_corrected_keeps_its_place(tiny_reader):
    [line] = Page.from_json(tiny_reader.read(draw("Account 55710 closed")).to_json(words=True)).lines
    first, second, third = replace(line, text="Account 557 closed").words
    assert (first, third) == line.words[::2]
    assert (second.text, second.quad) == ("557", line.words[1].quad)


def test_a_page_saved_without_words_is_equal_but_not_whole(page):
    loaded = Page.from_json(page.to_json())
    assert loaded == page
    assert whole(loaded) != whole(page)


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


WITH_UNREAD = Page((), 200, 100, unread=(corners((1.5, 2, 90, 20)), corners((5, 30, 60, 48.25))))


def test_unread_quads_come_back():
    assert Page.from_json(WITH_UNREAD.to_json()).unread == WITH_UNREAD.unread


def test_a_file_without_unread_quads_loads_with_none():
    record = json.loads(WITH_UNREAD.to_json())
    del record["unread"]
    assert (record["version"], Page.from_json(json.dumps(record))) == (1, Page((), 200, 100))


@pytest.mark.parametrize("unread", [7, [7], [None], [[[0, 0]] * 3], [[[0, "0"]] * 4]])
def test_damaged_unread_quads_are_refused(unread):
    with pytest.raises(InputError, match=r"unread|quad|'y'"):
        Page.from_json(json.dumps(json.loads(WITH_UNREAD.to_json()) | {"unread": unread}))
