"""The planner, the merge and the budget, with detectors simple enough to be exact."""

import math
from dataclasses import replace

import numpy as np
import pytest
from surveys import paragraph, survey

import scenes
from drawing import Sheet, corners, prose
from fleetocr.concurrency.workers import Workers
from fleetocr.core.covering import covering
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, union
from fleetocr.detection import clues, search
from fleetocr.detection.first import looks_at_print
from fleetocr.detection.ink import Ink
from fleetocr.detection.looks import Look, plan_looks
from fleetocr.detection.merge import merge
from fleetocr.detection.tilt import rotated, tilt_of
from fleetocr.models.easyocr.detector import SIGHT as CRAFT
from fleetocr.models.ppocr.detector import SIGHT


def quads(*boxes):
    return np.float32([corners(box) for box in boxes]).reshape(-1, 4, 2)


def test_a_plan_cuts_only_where_that_saves_work():
    near, far = [[0, 0, 400, 40], [0, 50, 400, 90]], [[0, 900, 400, 940]]
    looks = plan_looks(np.float32(near + far), np.float32([1, 0.9, 0.5]), SIGHT)
    assert sorted(looks) == [Look(Box(0, 0, 400, 90), 1), Look(Box(0, 900, 400, 940), 0.5)]


def test_each_line_of_a_poster_is_seen_once_at_the_scale_that_it_needs():
    sheet = Sheet(900, 700, 16)
    for y, text, size in (30, "MARKET DAY", 110), (360, "Harbour square", 50), (600, prose(14), 16):
        sheet.write(40, y, text, size)
    sheet.paragraph(40, 625, 800, 3)
    looks, zooms = looks_at_print(survey(sheet.image), CRAFT), []
    *headings, body = sorted(looks, key=lambda look: look.zoom)
    assert sum(look.cost for look in headings) < 900 * 700 / 9
    assert body.cost < 1.6 * union(Box(*box) for box in sheet.boxes[2:]).area
    for box in sheet.boxes:
        [zoom] = (look.zoom for look in looks if Box(*box).within(look.area) == box)
        zooms.append(zoom)
    assert zooms[0] < zooms[1] < 0.6 and zooms[2] > 0.8


@pytest.mark.parametrize(("lines", "share"), [(10, 1), (90, SIGHT.thrift)])
def test_only_a_full_page_is_seen_with_thrift(lines, share):
    sheet = Sheet(2000, 3200)
    sheet.paragraph(50, 50, 1900, lines)
    ink = survey(sheet.image)
    [look] = looks_at_print(ink, SIGHT)
    assert look.zoom * ink.size_of(ink.in_words) == pytest.approx(share * SIGHT.glyph, rel=0.02)


@pytest.mark.parametrize("ground", [scenes.wood, scenes.dotted_paper])
def test_a_pattern_is_no_print(ground):
    assert looks_at_print(survey(ground((1600, 1200), 0)), SIGHT) == []


def test_points_are_found_in_tilted_quads():
    bars = rotated(quads((0, 0, 100, 10), (0, 5, 100, 30)), 0.7)
    points = rotated(np.float32([[50, 2], [99, 7], [101, 7], [50, 31]]), 0.7)
    assert sorted(zip(*covering(bars, points), strict=True)) == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize(("degrees", "wanted"), [(3, 0), (25, 25), (115, 25), (-40, -40), (88, 0)])
def test_tilt_is_from_the_nearest_quarter_turn(degrees, wanted):
    lines = rotated(quads((0, 0, 100, 10), (0, 20, 90, 30)), math.radians(degrees))
    assert math.degrees(tilt_of(lines)) == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize(
    ("old", "farther", "reads", "new", "kept"),
    [
        pytest.param((0, 0, 100, 12), True, True, (0, 1, 100, 11), (False, True), id="a closer view"),
        pytest.param((0, 0, 100, 12), False, True, (0, 1, 100, 11), (True, False), id="the same view"),
        pytest.param((0, 0, 100, 12), True, True, (0, 1, 40, 11), (True, False), id="a piece"),
        pytest.param((0, 0, 40, 12), False, True, (0, 1, 100, 11), (False, True), id="the whole of a piece"),
        pytest.param((0, 0, 100, 60), True, False, (0, 25, 40, 35), (False, True), id="a label in a frame"),
        pytest.param((0, 25, 100, 35), False, True, (0, 0, 200, 60), (True, True), id="a stamp over a line"),
        pytest.param((9, 25, 29, 35), False, False, (0, 0, 200, 60), (False, True), id="a scrap of a letter"),
        pytest.param((0, 0, 100, 12), True, False, (95, 0, 200, 12), (True, True), id="a neighbour"),
    ],
)
def test_which_box_wins_a_clash(old, farther, reads, new, kept):
    masks = merge(quads(old), np.array([farther]), quads(new), lambda boxes: np.full(len(boxes), reads))
    assert tuple(bool(mask[0]) for mask in masks) == kept


def test_text_is_a_clue_until_a_box_of_its_size_covers_it():
    sheet = Sheet(2000, 2000, 14)
    box = sheet.write(900, 900, prose(3))
    ink, afar = survey(sheet.image), [Look(Box(0, 0, 2000, 2000), 0.2)]

    def found(looks, *boxes):
        return bool(clues.find_clues(ink, looks, quads(*boxes), SIGHT))

    assert found(afar) and found(afar, (800, 800, 1400, 1000))
    assert not found(afar, box) and not found([afar[0]._replace(zoom=1)])


def test_a_word_that_was_in_sight_waits_for_text_of_its_kind():
    sheet = Sheet(900, 400, 14)
    sheet.write(50, 50, "Harbour", 40)
    sheet.write(50, 300, "morning")
    ink = survey(sheet.image)
    unseen, missed, *_ = clues.find_clues(ink, [Look(ink.whole, 0.35)], quads(), SIGHT)
    assert (unseen.box.top > 200, unseen.stands_alone, missed.stands_alone) == (True, True, False)


@pytest.mark.parametrize(("lines", "is_clue"), [(1, True), (3, False)])
def test_a_huge_outline_around_lines_of_text_is_a_frame(lines, is_clue):
    sheet = Sheet(900, 700, 14)
    sheet.pen.rectangle((100, 100, 700, 600), outline="black", width=1)
    sheet.paragraph(200, 300, 400, lines)
    ink = survey(sheet.image)
    assert bool(clues.find_clues(ink, [Look(ink.whole, 1)], quads(*sheet.boxes), SIGHT)) == is_clue


@pytest.mark.parametrize(("size", "busy", "wanted"), [(200, 0, True), (20, 0, False), (200, 1, False)])
def test_a_large_glyph_on_paper_is_set_apart(size, busy, wanted):
    sheet = Sheet(500, 400)
    for x in range(0, 500 * busy, 9):
        sheet.pen.line((x, 0, x, 400), "gray")
    box = sheet.write(200, 80, "7", size)
    clue = clues.Clue(np.zeros(1, np.intp), Box(*box), 0.7 * size, 255, True)
    assert clues.is_set_apart(survey(sheet.image), clue) == wanted


def test_a_few_letters_are_clutter_only_in_a_busy_place():
    def is_clutter(busy):
        sheet = Sheet(400, 200, 14)
        for x in range(0, 400 * busy, 9):
            sheet.pen.line((x, 0, x, 200), "gray")
        sheet.pen.rectangle((162, 97, 238, 111), "white")
        sheet.write(170, 96, "harbour")
        ink = survey(sheet.image)
        return clues.is_clutter(ink, clues.gather(ink, np.flatnonzero(ink.in_words), 1)[0])

    assert is_clutter(True) and not is_clutter(False)


def test_a_missed_paragraph_is_a_clue_at_any_scale():
    ink = survey(paragraph())
    assert clues.find_clues(ink, [Look(ink.whole, 0.6)], quads(), SIGHT)


@pytest.mark.parametrize("legible", [False, True])
def test_only_text_pays_for_more_looks(legible):
    sheet, seen = Sheet(6000, 6000, 14), []
    for at in range(25):
        sheet.write(300 + at % 5 * 1200, 300 + at // 5 * 1200, "harbour")

    def see(pixels, area, zoom):
        seen.append(area)
        return Found.of(quads(*(box for box in sheet.boxes if zoom > 0.5 and Box(*box).within(area) == box)))

    def reads(pixels, boxes, least_characters):
        return np.full(len(boxes), legible)

    # A strong pattern along the edge keeps the picture from being print.
    for y in range(0, 6000, 30):
        sheet.pen.line((0, y, 40, y), "black")
    pixels = np.asarray(sheet.image)[:, :, None]
    searcher = search.Searcher(replace(SIGHT, overview=100_000), see, reads, Workers(1))
    found = search.Search(searcher, pixels, Ink(pixels, 1)).run()
    assert (len(found), len(seen)) == ((25, 26) if legible else (0, 1 + search.PATIENCE))


def test_if_closer_looks_find_most_of_the_text_the_first_boxes_must_read():
    sheet = Sheet(3000, 3000, 14)
    for y in range(0, 3000, 10):
        sheet.pen.line((0, y, 40, y), "black")
    line = sheet.write(1500, 1500, prose(6))
    shapes = [(300 * at, 300, 300 * at + 150, 400) for at in range(1, 6)]

    def see(pixels, area, zoom):
        return Found.of(quads(line) if zoom > 0.5 else quads(*shapes))

    def reads(pixels, boxes, least_characters):
        return boxes[:, 0, 1] > 1000

    pixels = np.asarray(sheet.image)[:, :, None]
    found = search.Search(search.Searcher(SIGHT, see, reads, Workers(1)), pixels, Ink(pixels, 1)).run()
    np.testing.assert_array_equal(found.quads, quads(line))


def test_a_small_part_of_a_page_gets_less_of_an_overview_and_a_large_one_all():
    overviews = [SIGHT.for_part(share).overview for share in (0, 0.01, 0.2, 0.5, 1)]
    assert 0 < overviews[0] == overviews[1] < overviews[2] < overviews[3] == overviews[4] == SIGHT.overview
