"""Each rule that mends a search's boxes, on drawn ink with boxes made to order."""

import numpy as np
import pytest

import typeset
from drawing import Sheet, corners, draw, font, prose, tilt
from fleetocr.core.found import Found
from fleetocr.core.geometry import directions
from fleetocr.detection.body import Body, Changes
from fleetocr.detection.codes import on_codes, targets
from fleetocr.detection.initials import free_initials
from fleetocr.detection.ink import Ink
from fleetocr.detection.labels import with_labels_wide
from fleetocr.detection.marks import find_marks
from fleetocr.detection.stacks import cut_stacks
from fleetocr.detection.watermarks import apart_from, washed, watermark_contrast
from scenes import photograph

STYLES = [(14, "DejaVuSans"), (20, "DejaVuSerif"), (32, "DejaVuSansMono")]


def pixels_of(image):
    return np.asarray(image)[:, :, None]


def surveyed(sheet, *more):
    """As a detector that finds only what has three characters or more, and these boxes."""
    reach = 0.6 * sheet.size
    lines = [box for box, text in zip(sheet.boxes, sheet.texts, strict=True) if len(text) > 2]
    boxes = [(a - 2, (b + d) / 2 - reach, c + 2, (b + d) / 2 + reach) for a, b, c, d in lines]
    found = Found.of([corners(box) for box in (*boxes, *more)])
    body = Body(Ink(pixels_of(sheet.image), 1), found.quads)
    return body, Changes(body, found)


def marks_in(sheet):
    body, changes = surveyed(sheet)
    find_marks(body, changes, pixels_of(sheet.image))
    return changes.added


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(lambda *style: typeset.table("-", *style), id="hyphens"),
        pytest.param(lambda *style: typeset.table("—", *style, ruled=True), id="dashes between rules"),
        pytest.param(lambda *style: typeset.table("1", *style, ruled=True, pitch=1.3), id="thin figures"),
        pytest.param(lambda *style: typeset.bullets("•", *style), id="bullets"),
        pytest.param(typeset.code, id="brackets"),
    ],
)
def test_each_lone_mark_gets_a_box(page, style):
    sheet = page(*style)
    wanted = [box for box, text in zip(sheet.boxes, sheet.texts, strict=True) if len(text) == 1]
    marks = marks_in(sheet)
    assert len(marks) == len(wanted)
    assert all(any(a < mark.centre < c and b < mark.middle < d for mark in marks) for a, b, c, d in wanted)


def contents():
    sheet = Sheet(700, 500)
    for y in range(40, 200, 40):
        sheet.write(100, y, "Early harbour", anchor="lm")
        sheet.write(500, y, "1234", anchor="lm")
    sheet.write(100, 220, prose(9), anchor="lm")
    return sheet


def dots(xs, ys, radius=3):
    return [(x - radius, y - radius, x + radius, y + radius) for x in xs for y in ys]


@pytest.mark.parametrize(
    ("shapes", "ink", "count"),
    [
        pytest.param(dots([70], [40, 80]), 0, 2, id="bullets"),
        pytest.param(dots([70], [40, 80]), 190, 0, id="faint"),
        pytest.param(dots([70], [40, 80], 1), 0, 0, id="specks"),
        pytest.param(dots([70], [60, 100]), 0, 0, id="between rows"),
        pytest.param(dots([350], [40, 80]), 0, 0, id="before no item"),
        pytest.param(dots(range(270, 490, 12), [40, 80]), 0, 0, id="leaders"),
        pytest.param(dots([30, 70, 350, 600], range(40, 480, 40)), 0, 0, id="dotted paper"),
        pytest.param([(350, 79, 362, 80)], 0, 1, id="a dash in a cell"),
        pytest.param([(350, 299, 362, 300)], 0, 0, id="a dash in no row"),
        pytest.param([(2, 79, 12, 80)], 0, 0, id="a dash in no column"),
        pytest.param([(300, 79, 420, 80)], 0, 0, id="a rule"),
        pytest.param([(x, 79, x + 10, 80) for x in range(280, 470, 18)], 0, 0, id="a broken rule"),
        pytest.param([(0, 71, 90, 72), (0, 88, 90, 89), (70, 71, 73, 89)], 0, 0, id="a wall between rules"),
    ],
)
def test_what_is_a_mark(shapes, ink, count):
    sheet = contents()
    for shape in shapes:
        sheet.pen.rectangle(shape, ink)
    assert len(marks_in(sheet)) == count


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("first", [1, 11])
def test_a_box_over_row_numbers_is_cut(style, first):
    sheet, size = typeset.numbered(*style, 1.2, first), style[0]
    body, changes = surveyed(sheet, (size, size, 3.3 * size, 12 * size))
    cut_stacks(body, changes)
    assert (len(changes.added), len(changes.dropped)) == (9, 1)


@pytest.mark.parametrize("size", [16, 24, 36])
@pytest.mark.parametrize("label", ["国家图书馆", "こんにちは", "Amount", "BOUND", "20480", "no rows"])
def test_vertical_text_and_sideways_labels_stay_whole(size, label):
    sheet = Sheet(20 * size, 16 * size, size)
    for row in range(5):
        y = (1.5 + 1.3 * row) * size
        sheet.write(4 * size, y + 7 * size * (label == "no rows"), prose(3, row), anchor="lm")
        if not label.isascii():
            sheet.write(2 * size, y, label[row], face="cjk", anchor="mm")
        if label == "no rows":
            sheet.write(2 * size, y, str(row), anchor="mm")
    if label.isascii() and label != "no rows":
        typeset.stamp(sheet, label, size, 90, (2.5 * size, size))
    body, changes = surveyed(sheet, (size, 0.7 * size, 3 * size, 7.5 * size))
    cut_stacks(body, changes)
    assert not changes.added


@pytest.mark.parametrize(
    ("left", "bottom", "wraps", "reads", "is_initial"),
    [
        pytest.param(40, 105, True, False, True, id="text wraps under it"),
        pytest.param(40, 105, False, True, True, id="or it reads"),
        pytest.param(40, 105, False, False, False, id="a logo"),
        pytest.param(88, 105, True, True, False, id="a bar beside a quotation"),
        pytest.param(40, 135, False, True, False, id="deeper than its lines"),
    ],
)
def test_what_is_a_drop_capital(left, bottom, wraps, reads, is_initial):
    sheet = Sheet(600, 200)
    sheet.pen.rectangle((left, 32, 90, bottom), 0)
    for row in range(3 + wraps):
        sheet.write(98 if row < 3 else 40, 40 + 28 * row, prose(5, row), anchor="lm")
    body, changes = surveyed(sheet)
    free_initials(body, changes, lambda quads: [reads])
    assert len(changes.added) == is_initial


def test_a_drop_capital_that_falls_apart_is_boxed_whole():
    sheet = Sheet(600, 200)
    sheet.pen.line((42, 32, 70, 80), 0, 6)
    sheet.pen.line((62, 32, 88, 80), 0, 6)
    for row in range(2):
        sheet.write(98, 40 + 28 * row, prose(5, row), anchor="lm")
    body, changes = surveyed(sheet)
    free_initials(body, changes, lambda quads: [True])
    assert (body.heights > 40).sum() == 2
    [box] = changes.added
    assert box.left < 40 and box.right > 90


def test_a_line_that_swelled_to_hold_a_drop_capital_gets_its_own_height_back():
    sheet = Sheet(600, 200)
    sheet.pen.rectangle((40, 32, 90, 108), 0)
    sheet.pen.text((98, 40), prose(5), 0, font(20), anchor="lm")
    for row in range(1, 4):
        sheet.write(98 if row < 3 else 40, 40 + 28 * row, prose(5, row), anchor="lm")
    body, changes = surveyed(sheet, (44, 22, 500, 72))
    free_initials(body, changes, lambda quads: [True])
    [line] = [quad for quad in changes.applied().quads if quad[0, 0] > 80 and quad[0, 1] < 40]
    assert line[::3, 1] == pytest.approx([29, 53], abs=4)


def test_a_line_gives_up_its_part_of_a_drop_capital():
    sheet = Sheet(600, 200)
    sheet.pen.rectangle((40, 32, 90, 80), 0)
    sheet.write(98, 68, prose(5), anchor="lm")
    body, changes = surveyed(sheet, (70, 28, 500, 52), (38, 30, 92, 82))
    free_initials(body, changes, lambda quads: [True])
    assert sorted(changes.applied().quads[:, 0, 0]) == pytest.approx([34, 90, 96], abs=2)


@pytest.mark.parametrize(
    ("degrees", "ink", "contrast"), [(30, 195, 60), (-45, 215, 40), (0, 195, 0), (30, 0, 0)]
)
def test_a_watermark_is_faint_and_slanted(degrees, ink, contrast):
    sheet = contents()
    typeset.stamp(sheet, "Copy for review", 30, degrees, (500, 260), ink)
    assert watermark_contrast(surveyed(sheet)[0]) == pytest.approx(contrast, abs=5)


def test_slanted_words_are_no_watermark_where_no_line_holds_ink():
    sheet = Sheet(1000, 520)
    typeset.stamp(sheet, "Copy for review", 30, 30, (500, 260), 0)
    body = Body(Ink(pixels_of(sheet.image), 1), np.float32([corners((10, 10, 200, 30))]))
    assert watermark_contrast(body) == 0


def test_the_faint_shapes_of_a_photograph_are_no_watermark():
    for seed in 2, 3:
        picture = photograph((2520, 1680), seed).convert("L").crop((300, 900, 2220, 1332))
        picture.paste(caption := draw("A caption under it", 40, mode="L"), (700, 300))
        box = corners((710, 310, 690 + caption.width, 290 + caption.height))
        assert watermark_contrast(Body(Ink(pixels_of(picture), 1), np.float32([box]))) == 0


def test_washing_keeps_only_strong_ink_on_any_paper():
    pixels = np.uint8([255, 255, 195, 0]).reshape(1, 4, 1)
    assert washed(pixels, 60).ravel().tolist() == [255, 255, 255, 0]
    assert washed(255 - pixels, 60).ravel().tolist() == [0, 0, 0, 255]


def test_pale_text_outlasts_the_washing_and_scraps_do_not():
    clean = np.float32([corners((0, 0, 400, 20)), corners((0, 200, 400, 220))])
    boxes = (0, 0, 420, 24), (0, 100, 90, 120), (200, 100, 220, 120), (200, 300, 220, 320), (0, 221, 20, 241)
    slanted = [(100, 150), (180, 90), (192, 106), (112, 166)]
    kept = apart_from(clean, np.float32([*map(corners, boxes), slanted]), 0)
    assert kept.tolist() == [0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize(("modules", "side", "degrees"), [(21, 8, 0), (33, 3, 0), (57, 2, 0), (25, 6, 12)])
def test_only_short_boxes_on_a_qr_code_are_dropped(modules, side, degrees):
    sheet, middle = Sheet(400, 300), 20 + modules * side // 2
    sheet.image.paste(tilt(typeset.qr_code(modules, side, 0), degrees), (20, 20))
    pixels = pixels_of(sheet.image)
    boxes = (middle, middle, middle + 9, middle + 9), (20, middle, 120, middle + 9), (350, 20, 359, 29)
    assert on_codes(Ink(pixels, 1), pixels, np.float32([*map(corners, boxes)])).tolist() == [1, 0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_only_a_code_has_three_targets(seed):
    assert len(targets(np.pad(np.array(typeset.qr_code(33, 4, seed)) < 128, 2))) == 3
    assert not targets(np.array(draw("器回圖噩"[seed], 90, "cjk", mode="L")) < 128)


def test_a_line_that_starts_on_its_bullet_takes_it_in():
    sheet = contents()
    sheet.pen.rectangle((67, 297, 73, 303), 0)
    sheet.pen.text((100, 300), "Early harbour", 0, font(20), "lm")
    body, changes = surveyed(sheet, (70, 288, 250, 312))
    find_marks(body, changes, pixels_of(sheet.image))
    assert changes.applied().quads[-1, 0, 0] == pytest.approx(61, abs=1)


@pytest.mark.parametrize(("right", "is_cut"), [(358, False), (352, True)])
def test_a_figure_that_its_own_box_cuts_gets_another(right, is_cut):
    sheet = contents()
    sheet.write(350, 80, "1", anchor="mm")
    body, changes = surveyed(sheet, (340, 68, right, 92))
    find_marks(body, changes, pixels_of(sheet.image))
    assert len(changes.added) == len(changes.dropped) == is_cut


def test_letters_that_touch_across_two_lines_are_no_drop_capital():
    sheet = Sheet(600, 200)
    for row, first in enumerate(("peal of", "bell in", "the")):
        sheet.write(40, 40 + 22 * row, f"{first} {prose(5, row)}", anchor="lm")
    sheet.pen.rectangle((42, 36, 43, 66), 0)
    body, changes = surveyed(sheet)
    free_initials(body, changes, lambda quads: [True])
    assert body.heights.max() > 1.3 * body.height
    assert not changes.added


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("lean", "title", "runs"), [(30, 100, -60), (5, 100, 5), (30, 18, 30)])
def test_a_steep_label_on_a_level_page_runs_along_its_length(sign, lean, title, runs):
    tall = np.array([0, 10, 10 + 100j, 100j]) * np.exp(1j * np.radians(sign * lean))
    found = Found.of([corners((0, 0, title, 10)), np.column_stack([tall.real, tall.imag])])
    x, y = directions(with_labels_wide(found).quads)[1]
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(sign * runs, abs=0.1)
