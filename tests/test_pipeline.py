"""The pipeline's geometry, with models simple enough to be exact."""

import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from drawing import corners
from fleetocr import Line
from fleetocr.core.found import Found
from fleetocr.core.protocols import Padding
from fleetocr.models.ppocr import FAMILY
from fleetocr.pipeline import Pipeline, Stopwatch, assemble
from readings import reading, whole

CELL = 10


def paint(width, height, lines):
    """A character is a square whose red is its code. Its upper half alone has green, and a line has blue."""
    pixels = np.zeros((height, width, 3), np.uint8)
    for label, (x, y, text) in enumerate(lines, 1):
        cells = pixels[y : y + CELL, x : x + CELL * len(text)]
        cells[:, :, 0] = np.repeat([ord(character) for character in text], CELL)
        cells[: CELL // 2, :, 1] = 255
        cells[:, :, 2] = label
    return pixels


class Models:
    alphabet = ("", " ")

    def __init__(self):
        self.lines_read = 0

    def detect(self, pixels):
        places = [np.nonzero(pixels[:, :, 2] == label) for label in np.unique(pixels[:, :, 2]) if label]
        boxes = [corners((xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)) for ys, xs in places]
        return Found.of(boxes[::-1])

    def recognize(self, pixels, quads, allowed=None):
        self.lines_read += len(quads)
        return [self._read(pixels, *quad) for quad in quads]

    skim = recognize

    def _read(self, pixels, corner, right, _, below):
        count = max(1, round(np.linalg.norm(right - corner) / np.linalg.norm(below - corner)))
        along = corner + np.outer((np.arange(count) + 0.5) / count, right - corner)
        upper, lower = (pixels[*(along + down * (below - corner)).astype(int).T[::-1]] for down in (0.2, 0.8))
        if not upper[:, 1].all() or lower[:, 1].any() or (upper[:, 0] != lower[:, 0]).any():
            return reading("?", 0.3)
        text = "".join(map(chr, upper[:, 0]))
        return reading(text, 0.4 if "~" in text else 1.0)


LINES = [(20, 10, "first row"), (150, 10, "its end"), (20, 24, "second row")]


def read(pixels, **options):
    models = Models()
    return Pipeline(models, models, FAMILY.padding, FAMILY.thresholds).read(
        pixels, **options
    ), models.lines_read


@pytest.mark.parametrize("quarters", range(4))
def test_a_turned_page_gives_quads_in_the_callers_frame(quarters):
    pixels = np.rot90(paint(240, 100, LINES), -quarters)
    page, _ = read(pixels)
    assert (page.text, page.rotation) == ("first row its end\nsecond row", 90 * quarters)
    assert (page.height, page.width) == pixels.shape[:2]
    wanted = [
        ((20, 10), (110, 10), (110, 20), (20, 20)),
        ((90, 20), (90, 110), (80, 110), (80, 20)),
        ((220, 90), (130, 90), (130, 80), (220, 80)),
        ((10, 220), (10, 130), (20, 130), (20, 220)),
    ]
    assert page.lines[0].quad == wanted[quarters]
    for char in [char for line in page.lines for word in line.words for char in word.chars]:
        x, y = np.mean(char.quad, axis=0).astype(int)
        assert chr(pixels[y, x, 0]) == char.text


def test_an_upright_page_is_read_once():
    assert read(paint(240, 100, LINES))[1] == len(LINES)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_one_turned_label_does_not_turn_the_page(quarters):
    pixels = paint(240, 100, LINES)
    label = np.rot90(paint(50, CELL, [(0, 0, "stamp")]), -quarters)
    pixels[45 : 45 + label.shape[0], 150 : 150 + label.shape[1]] = label * np.uint8([1, 1, 9])
    page, _ = read(pixels)
    assert (page.text, page.rotation) == ("first row its end\nsecond row\n\nstamp", 0)
    assert page.lines[-1].quad[0] == {1: (160, 45), 2: (200, 55), 3: (150, 95)}[quarters]


def test_unsure_lines_are_dropped():
    pixels = paint(240, 100, [*LINES, (20, 38, "~~")])
    assert len(read(pixels)[0].lines) == 3
    assert read(pixels, min_confidence=0.35)[0].lines[-1].text == "~~"


@pytest.mark.parametrize("quarters", [0, 1])
def test_a_dropped_line_is_unread_where_it_would_have_been(quarters):
    pixels = np.rot90(paint(240, 100, [*LINES, (20, 38, "~~")]), -quarters)
    everything, _ = read(pixels, min_confidence=0.35)
    assert everything.unread == ()
    assert read(pixels)[0].unread == (everything.lines[-1].quad,)


def test_lines_are_assembled_without_pixels_or_models():
    lines = [Line(text, 1.0, corners((x, y, x + CELL * len(text), y + CELL))) for x, y, text in LINES[::-1]]
    junk = [Line("~", 0.2, corners((0, 17, 240, 27))), Line("", 1.0, corners((0, 0, 9, 9)))]
    page = assemble(junk + lines, 240, 100, 0, Padding(0, 0), 0.5)
    assert page.text == "first row its end\nsecond row"
    assert assemble(page.lines, 240, 100, 0, Padding(0, 0), 0.5) == replace(page, unread=())
    assert page.unread == (junk[1].quad, junk[0].quad)


def test_unsure_lines_outlast_reading():
    pipeline = Pipeline(Models(), Models(), FAMILY.padding, FAMILY.thresholds)
    _, [line] = pipeline.read_lines(paint(240, 100, [(20, 38, "~~")]), None, Stopwatch())
    assert (line.text, line.confidence) == ("~~", 0.4)


@pytest.mark.parametrize(("edges", "top"), [(0, 10), (0.25, 12.5)])
def test_words_are_set_in_by_the_familys_padding(edges, top):
    pipeline = Pipeline(Models(), Models(), Padding(0.3, edges), FAMILY.thresholds)
    assert pipeline.read(paint(240, 100, LINES)).lines[0].words[0].quad[0][1] == top


def test_a_blank_page_has_no_lines():
    page, _ = read(paint(30, 20, []))
    assert (page.lines, page.text, page.paragraphs, page.rotation) == ((), "", (), 0)


def test_results_are_immutable_hashable_and_keep_their_words_through_pickle():
    page, _ = read(paint(240, 100, LINES))
    copy = pickle.loads(pickle.dumps(page))
    assert whole(copy) == whole(page)
    assert hash(copy) == hash(page)
    assert [word.text for word in copy.lines[0].words] == ["first", "row"]
    with pytest.raises(FrozenInstanceError):
        page.lines[0].text = ""
