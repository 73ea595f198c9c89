"""Curved lines, from the geometry to a photograph of an open book."""

import pickle

import numpy as np
import pytest
from PIL import Image

from drawing import Sheet, corners, tilt, word_error_rate
from fleetocr import Page, Reader
from fleetocr.core import curves
from fleetocr.core.found import Found
from fleetocr.core.geometry import stretch, turned
from fleetocr.detection.breaks import mended
from fleetocr.detection.straightening import Straightened, on_their_ink
from fleetocr.layout.curl import pressed_flat
from readings import whole

SIZE = 24
# Each spans 1, from the left of a page to its right.
SHAPES = {
    "arc": lambda x: 4 * x * (1 - x),
    "arch": lambda x: 1 - 4 * x * (1 - x),
    "wave": lambda x: (1 + np.sin(2 * np.pi * x)) / 2,
    "curl": lambda x: (1 - x) ** 4,
    "lift": lambda x: 1 - x**4,
}


@pytest.fixture(scope="module")
def reader(model_dir):
    with Reader(model_dir=model_dir) as reader:
        yield reader


def bent(image, drops):
    """Move each column of a grey picture down by its own distance."""
    pixels, rows = np.asarray(image), np.arange(image.height)
    columns = [np.interp(rows - drop, rows, column) for column, drop in zip(pixels.T, drops, strict=True)]
    return Image.fromarray(np.transpose(columns).round().astype(np.uint8))


def curved_page(shape, leading=1.4, seed=0, sag=1.5):
    """Two paragraphs, each with a short last line. The sag is in line pitches."""
    sheet = Sheet(720, 400, SIZE, "DejaVuSerif")
    y = sheet.paragraph(30, 20, 660, 4, seed=seed, leading=leading)
    sheet.write(30, y, "and so on")
    sheet.paragraph(30, y + round(leading * SIZE), 660, 4, seed=seed + 50, leading=leading)
    drops = sag * leading * SIZE * SHAPES[shape](np.linspace(-0.04, 1.04, 720).clip(0, 1))
    return bent(sheet.image, drops), sheet, drops


@pytest.mark.parametrize("leading", [1.15, 1.4])
@pytest.mark.parametrize("shape", SHAPES)
def test_curved_lines_read_in_order(reader, shape, leading):
    image, sheet, _ = curved_page(shape, leading)
    assert word_error_rate(reader.read(image).text, sheet.text) <= 0.02


@pytest.mark.parametrize("degrees", [-12, 7, 90, 180, 265])
def test_a_curved_page_may_be_tilted_or_turned(reader, degrees):
    image, sheet, _ = curved_page("arc", seed=1)
    assert word_error_rate(reader.read(tilt(image, degrees)).text, sheet.text) <= 0.02


def test_facing_pages_are_read_one_after_the_other(reader):
    (left, first, _), (right, second, _) = curved_page("lift", seed=2), curved_page("curl", seed=3)
    page = reader.read(np.hstack([left, right]))
    assert word_error_rate(page.text, f"{first.text} {second.text}") <= 0.02


@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_characters_lie_on_the_curve_and_within_their_line(reader, quarters):
    image, sheet, drops = curved_page("arc")
    page = reader.read(np.rot90(np.asarray(image), -quarters))
    line = page.lines[0]
    quads = np.array([line.quad, *(char.quad for word in line.words for char in word.chars)])
    x, y = quads[..., 0], quads[..., 1]
    x, y = [(x, y), (y, image.height - x), (image.width - x, image.height - y)][quarters]
    middle = (sheet.boxes[0][1] + sheet.boxes[0][3]) / 2
    np.testing.assert_allclose((y - drops[x.astype(int)])[1:].mean(axis=1), middle, atol=SIZE / 4)
    assert y[0].min() <= y[1:].min() and y[1:].max() <= y[0].max()
    assert whole(pickle.loads(pickle.dumps(page))) == whole(page)
    assert Page.from_json(page.to_json(words=True)).lines[0].words == line.words
    assert len(reader.detect(image)) == len(sheet.texts)


QUAD = np.float32(corners((20, 40, 420, 60)))
BENDS = np.float32(curves.KNOTS**3 - 0.25)


def test_an_outline_holds_its_curve_and_gives_back_its_spine():
    outline = curves.outline(QUAD, BENDS)
    np.testing.assert_allclose(outline, corners((20, 35, 420, 75)))
    np.testing.assert_allclose(curves.spine(outline, BENDS), QUAD)


def test_a_piece_stays_on_its_curve():
    piece = curves.piece(QUAD, BENDS, 0.5, 1)
    wanted = curves.points(QUAD, BENDS, [0.5, 0.75, 1], 0.5)
    np.testing.assert_allclose(curves.points(*piece, [0, 0.5, 1], 0.5), wanted, atol=0.01)


def test_straight_lines_are_left_alone():
    pixels, found = np.zeros((99, 500, 1), np.uint8), Found.of(QUAD)
    flat = Straightened(pixels, found)
    assert flat.pixels is pixels
    assert flat.quads is found.quads is pressed_flat(found)


@pytest.mark.parametrize("quarters", [0, 2])
def test_a_turned_part_of_a_strip_is_restored_to_its_curve(quarters):
    flat = Straightened(np.zeros((99, 500, 1), np.uint8), Found(QUAD[None], BENDS[None]))
    found = flat.restore(turned(stretch(flat.quads[0], 0.5, 1)[None], quarters))
    wanted = curves.points(QUAD, BENDS, [0.5, 0.75, 1], 0.5)[:: -1 if quarters else 1]
    got = curves.points(found.quads[0], found.bends[0], [0, 0.5, 1], 0.5)
    np.testing.assert_allclose(got, wanted, atol=0.01)


def test_a_long_line_down_a_narrow_picture_takes_little_room():
    pixels, quad = np.zeros((9000, 99, 1), np.uint8), np.float32([corners((40, 10, 60, 8990))])
    flat = Straightened(pixels, Found(quad, BENDS[None]))
    assert flat.pixels.size < 6 * pixels.size
    restored = flat.restore(flat.quads)
    np.testing.assert_allclose(restored.quads.mean(axis=1), quad.mean(axis=1), atol=1)
    assert (curves.outlines(restored)[0, 0] < curves.outlines(restored)[0, 2]).all()


def test_a_short_line_keeps_its_distance_from_the_curve_beside_it():
    short = curves.points(QUAD, BENDS, 0.9, -1) + np.float32(corners((-20, -10, 20, 10)))
    long, above = pressed_flat(Found(np.stack([QUAD, short]), np.stack([BENDS, curves.STRAIGHT])))
    assert long[0, 1] - above[0, 1] == pytest.approx(30, abs=0.1)


def line_on(sheet, left, right, bends=BENDS / 100):
    _, top, _, bottom = sheet.boxes[0]
    return Found(np.float32([corners((left, top - 4, right, bottom + 4))]), np.float32([bends]))


@pytest.mark.parametrize(
    ("spans", "wanted"),
    [
        ([(15, 200), (260, 478), (520, 712)], [(15, 478), (520, 712)]),
        ([(70, 410)], [(15, 478)]),
        ([(15, 478), (200, 280)], [(15, 478)]),
    ],
    ids=["a break is joined but not a gutter", "ends follow their ink", "a word is not found twice"],
)
def test_mending(spans, wanted):
    sheet = Sheet(720, 80, SIZE)
    sheet.write(20, 20, "the quiet harbour opened by morning")
    sheet.write(525, 20, "another village")
    found = mended(np.asarray(sheet.image)[..., None], Found.joined(line_on(sheet, *span) for span in spans))
    np.testing.assert_allclose(sorted(found.quads[:, :2, 0].tolist()), wanted, atol=10)


def test_bends_move_onto_the_ink():
    sheet = Sheet(500, 120, SIZE)
    sheet.write(20, 40, "the quiet harbour opened by morning")
    drops = 6 * np.cos(np.linspace(0, 2 * np.pi, 500))
    found = on_their_ink(np.asarray(bent(sheet.image, drops))[..., None], line_on(sheet, 15, 478))
    x, y = curves.points(found.quads[0], found.bends[0], curves.KNOTS, 0.5).T
    assert np.ptp(y - drops[x.astype(int)]) < 4
