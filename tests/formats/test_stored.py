"""Results that earlier versions saved open whole."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

import fleetocr
from fleetocr import Char, Line, Page, Word

# What commit 0f05287 printed for `fleetocr read letter.pdf --format json --words`. Never write it anew.
SAVED = Path(__file__).parents[1] / "data/saved_by_0f05287.json"


def fields(piece):
    return {"text": piece.text, "confidence": piece.confidence, "quad": list(map(list, piece.quad))}


def test_the_first_release_s_json_opens_with_every_field():
    records = [json.loads(line) for line in SAVED.read_text("utf-8").splitlines()]
    pages = list(fleetocr.load_json(SAVED))
    assert [(page.number, page.rotation, page.text) for page in pages] == [
        (1, 0, "Harbour Café\n\nTomato soup 6.50\nCrème brûlée 5.25"),
        (2, 90, "winter garden\nriver market"),
        (3, 0, ""),
    ]
    assert [word.text for word in pages[0].lines[0].words] == ["Harbour", "Café"]
    assert [char.text for char in pages[0].lines[0].words[1].chars] == list("Café")
    for page, record in zip(pages, records, strict=True):
        assert record.pop("version") == 1
        for line, saved in zip(page.lines, record.pop("lines"), strict=True):
            words = [fields(word) | {"chars": list(map(fields, word.chars))} for word in line.words]
            assert fields(line) | {"row": line.row, "paragraph": line.paragraph, "words": words} == saved
        assert {name: getattr(page, name) for name in record} == record


def test_numpy_numbers_are_saved_as_plain_ones():
    def page(whole, real, corners):
        quad = corners([[0, 0], [8.5, 0], [8.5, 4], [0, 4]])
        word = Word("a", real(0.75), quad, (Char("a", real(0.75), quad),))
        line = Line("a", real(0.75), quad, whole(1), whole(2), (word,))
        return replace(Page((line,), whole(9), whole(5), whole(90)), number=whole(3), dpi=real(72.5))

    plain = page(int, float, lambda quad: tuple((float(x), float(y)) for x, y in quad))
    for other in page(np.int64, np.float32, np.float32), page(np.uint8, np.longdouble, np.float16):
        assert other.to_json(words=True) == plain.to_json(words=True)
