"""Curved lines, from the geometry to a photograph of an open book."""

import pickle

import numpy as np
import pytest
from PIL import ImageOps

import curling
from curling import SHAPES, bent
from drawing import Sheet, corners, tilt, word_error_rate
from fleetocr import Page
from fleetocr.core import curves
from fleetocr.core.found import Found
from fleetocr.core.geometry import stretch, turned
from fleetocr.detection.flattening import Paper, is_curled, on_flat_paper
from fleetocr.detection.straightening import Straightened
from fleetocr.layout.curl import pressed_flat
from readings import whole

SIZE = 24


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


@pytest.mark.parametrize("seed", [27, 84, 92, 97], ids=["broken", "slight", "tilted", "lost"])
def test_lines_that_a_detector_breaks_or_loses_on_curled_paper_are_read(reader, seed):
    _, image, text = curling.page(seed)
    assert word_error_rate(reader.read(image).text, text) <= 0.02


@pytest.mark.parametrize("shape", ["curl", "wave"])
def test_quads_stay_inside_a_tightly_cropped_picture(reader, shape):
    image, sheet, _ = curved_page(shape)
    image = image.crop(ImageOps.invert(image).getbbox())
    page = reader.read(image)
    assert word_error_rate(page.text, sheet.text) <= 0.02
    quads = np.array([*reader.detect(image), *(line.quad for line in page.lines)])
    assert (quads >= 0).all() and (quads <= image.size).all()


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
    assert np.array_equal(on_flat_paper(lambda _, looks=[found]: looks.pop(), pixels).quads, found.quads)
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


@pytest.mark.parametrize(
    ("sags", "wanted"), [([0], False), ([0.2], False), ([0.2, 0.2, 0.2], True), ([0.8], True)]
)
def test_paper_is_curled_by_many_slight_bends_or_one_plain_one(sags, wanted):
    bends = np.outer(np.pad(sags, (0, 10 - len(sags))), BENDS)
    assert is_curled(Found(np.stack([QUAD] * 10), bends)) == wanted


def test_a_thick_box_around_a_chart_s_bars_does_not_curl_its_labels():
    bends = np.outer([0.2] + [0] * 9, BENDS)
    assert not is_curled(Found(np.stack([QUAD * (3, 12)] + [QUAD] * 9, dtype=np.float32), bends))


def boxed_page(shape):
    image, sheet, drops = curved_page(shape)
    quads = np.float32([corners(box) for box in sheet.boxes]) + np.float32([0, drops.mean()])
    return np.asarray(image)[..., None], quads, drops


@pytest.mark.parametrize("shape", SHAPES)
def test_a_level_line_on_flattened_paper_is_restored_to_the_curve_of_the_ink(shape):
    pixels, quads, drops = boxed_page(shape)
    found = Paper(pixels, quads).restore(Found.of(corners((90, 150, 690, 174))))
    x, y = curves.points(found.quads[0], found.bends[0], curves.KNOTS, 0.5).T
    assert np.ptp(y - drops[x.astype(int)]) < SIZE / 6


def test_slight_bends_are_dropped_if_the_ink_is_straight():
    image, sheet, _ = curved_page("arc", sag=0)
    quads = np.float32([corners(box) for box in sheet.boxes])
    looks = [Found(quads, np.stack([BENDS / 5] * len(quads)))]
    found = on_flat_paper(lambda _: looks.pop(), np.asarray(image)[..., None])
    assert np.array_equal(found.quads, quads) and not found.curved.any()


def test_flattening_is_undone_if_it_loses_text():
    pixels, quads, _ = boxed_page("arc")
    found = Found(quads, np.stack([BENDS] * len(quads)))
    looks = [found, Found.of(quads[:3])]
    assert on_flat_paper(lambda _: looks.pop(0), pixels) is found
    assert not looks
