"""A Reader's methods and their options."""

import numpy as np
import pytest

from drawing import corners, draw, encode, encode_pages
from fleetocr import InputError, OptionError, Page

TEXT = "The harbour opened in 1999\nand closed before winter"


def test_allowlist_and_blocklist_act_inside_the_decoder(reader):
    image = draw("ROOM 1O5")
    assert reader.read(draw("2O21 1O5"), allowlist="0123456789").text == "2021 105"
    assert reader.read(image, blocklist="Oo").text == "R00M 105"
    unspaced = reader.read(image, blocklist=" ").text
    assert unspaced.startswith("ROOM") and " " not in unspaced
    assert reader.read(image).text.startswith("ROOM ")


def test_detect_then_recognize_is_read(reader):
    image = draw(TEXT)
    quads = reader.detect(image)
    lines = reader.read(image).lines
    assert quads == tuple(line.quad for line in lines)
    assert [(line.text, line.quad) for line in reader.recognize(image, quads)] == [
        (line.text, line.quad) for line in lines
    ]
    assert [line.text for line in reader.recognize(image, quads[::-1])] == TEXT.splitlines()[::-1]
    assert reader.recognize(image, []) == ()
    assert [line.text for line in reader.recognize(draw("Total 42", margin=4))] == ["Total 42"]


def test_recognize_answers_for_every_quad(reader):
    quads = [[(0, 0)] * 4, [(-90, -9), (-50, -9), (-50, 0), (-90, 0)], [(0, 0), (9, 0), (9, 9), (0, 9)]]
    lines = reader.recognize(draw(TEXT), quads)
    assert [(line.text, line.words) for line in lines] == [("", ())] * 3


def test_read_many_is_lazy_and_in_order(reader):
    taken = []

    def sources():
        for number in range(1000):
            taken.append(number)
            yield draw(f"Page {number}", 60 if number == 0 else 20)

    pages = reader.read_many(sources())
    assert not taken
    assert [next(pages).text for _ in range(5)] == [f"Page {number}" for number in range(5)]
    assert len(taken) < 200


def test_read_many_reports_bad_files_in_their_turn(reader, tmp_path):
    good = encode(draw("fine"))
    (tmp_path / "cut.png").write_bytes(good[:200])
    sources = [good, tmp_path / "cut.png", tmp_path / "missing.png", good]
    events = []
    for page in reader.read_many(sources, on_error=lambda error: events.append(error.source)):
        events.append(page.text)
    assert events == ["fine", str(sources[1]), str(sources[2]), "fine"]
    pages = reader.read_many(sources)
    assert next(pages).text == "fine"
    with pytest.raises(InputError, match=r"cut\.png"):
        next(pages)


def test_pages_already_taken_are_given_before_the_iterables_own_error(reader):
    def sources():
        yield draw("fine")
        raise KeyError

    pages = reader.read_many(sources())
    assert next(pages).text == "fine"
    with pytest.raises(KeyError):
        next(pages)


@pytest.mark.parametrize(
    "options",
    [
        {"min_confidence": 50},
        {"allowlist": ["1"]},
        {"allowlist": ""},
        {"allowlist": "Ж"},
        {"dpi": 0},
        {"pages": 0},
        {"pages": "1-3"},
        {"pages": range(3)},
        {"on_error": "skip"},
    ],
)
def test_bad_options_are_refused_at_the_call(reader, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        reader.read_many([], **options)


@pytest.mark.parametrize("quads", [[1, 2, 3, 4], [[(0, 0), (9, 9)]], [[(np.nan, 0)] * 4], "all"])
def test_bad_quads(reader, quads):
    with pytest.raises(OptionError, match="four finite"):
        reader.recognize(draw("text"), quads)


@pytest.mark.parametrize(("width", "height"), [(1e9, 20), (3e38, 20), (1, 30_000)])
def test_an_endless_quad_is_refused(reader, width, height):
    with pytest.raises(OptionError, match="times as long"):
        reader.recognize(draw("Total"), [corners((0, 0, width, height))])


def test_numpy_scalars_are_options(tiny_reader):
    pdf = encode_pages(
        (draw(f"Page number {number}", 16, mode="L", margin=6) for number in range(1, 5)), "PDF"
    )
    options = {"dpi": np.float32(144), "pages": np.int64(2), "min_confidence": np.float32(0.5)}
    [page] = tiny_reader.read_many(pdf, bgr=np.False_, **options)
    assert Page.from_json(page.to_json()).text == "Page number 2"
