"""Reading order and gutter splitting, on the boxes of drawn text with no model in between."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import layouts
from drawing import Sheet
from fleetocr import Line, Page
from fleetocr.core.protocols import Padding
from fleetocr.layout import find_blocks, reading_order, split_at_gutters
from oracles import SEEDED

SEEDS = range(4)
PADDING = Padding(ends=0.2, edges=0.1)


@cache
def drawn(layout, seed):
    return layout(seed)


def quads_of(boxes, degrees=0):
    """Boxes of ink, padded and a little shaky as a detector's are."""
    left, top, right, bottom = np.array(boxes, float).T
    pad = 0.2 * (bottom - top)
    left, top, right, bottom = left - pad, top - pad, right + pad, bottom + pad
    corners = np.stack([left + 1j * top, right + 1j * top, right + 1j * bottom, left + 1j * bottom], axis=1)
    corners += np.random.default_rng(0).uniform(-0.7, 0.7, (len(boxes), 1, 2)) @ [1, 1j]
    corners *= np.exp(1j * np.radians(degrees))
    return np.stack([corners.real, corners.imag], axis=-1).astype(np.float32)


def page_of(sheet, degrees=0):
    shuffled = random.Random(0).sample(range(len(sheet.texts)), len(sheet.texts))
    texts = [sheet.texts[at] for at in shuffled]
    places = reading_order(find_blocks(quads_of(sheet.boxes, degrees)[shuffled], PADDING, texts))
    return Page(tuple(Line(texts[at], 1, None, row, paragraph) for at, row, paragraph in places), 0, 0)


@pytest.mark.parametrize("layout", layouts.ALL)
def test_lines_come_in_the_order_they_were_written(layout):
    for seed in SEEDS:
        sheet = drawn(layout, seed)
        for degrees in (0, 3, -10, 10, 90):
            assert [line.text for line in page_of(sheet, degrees).lines] == sheet.texts, (seed, degrees)


@pytest.mark.parametrize("degrees", [0, 7])
def test_the_pieces_of_a_row_share_a_line(degrees):
    text = page_of(drawn(layouts.receipt, 0), degrees).text
    assert text.endswith("\n\nTOTAL 88.20\nCASH 90.00\nCHANGE 1.80")
    assert [len(part.splitlines()) for part in text.split("\n\n")] == [1, 9, 3]


@pytest.mark.parametrize(
    ("indent", "gap", "leading"), [(0, 16, 1.4), (36, 0, 1.4), (0, 40, 2.2), (36, 0, 2.2)]
)
def test_a_gap_or_an_indent_starts_a_paragraph(indent, gap, leading):
    sheet, y = Sheet(600, 700, 18), 20
    for lines in (4, 3, 5):
        y = sheet.paragraph(20, y, 560, lines, seed=lines, indent=indent, leading=leading) + gap
    assert [len(lines) for lines in page_of(sheet).paragraphs] == [4, 3, 5]


def test_a_sideways_stamp_does_not_interrupt_the_text():
    sheet = drawn(layouts.two_columns, 0)
    stamp = np.float32([[(2, 280), (2, 60), (22, 60), (22, 280)]])
    quads, texts = np.concatenate([quads_of(sheet.boxes), stamp]), [*sheet.texts, "Received in May"]
    assert [at for at, _, _ in reading_order(find_blocks(quads, PADDING, texts))] == list(
        range(len(sheet.texts) + 1)
    )


def joined(sheet):
    """The boxes of a detector that runs every row together."""
    rows = {}
    for left, top, right, bottom in sheet.boxes:
        key = next((key for key in rows if top < key < bottom), (top + bottom) / 2)
        box = rows.get(key, (left, top, right, bottom))
        rows[key] = min(box[0], left), min(box[1], top), max(box[2], right), max(box[3], bottom)
    return list(rows.values())


@pytest.mark.parametrize(
    "layout",
    [
        *layouts.COLUMNS,
        layouts.ruled_gutter,
        layouts.chinese_columns,
        layouts.typescript,
        layouts.loosely_justified,
    ],
)
def test_joined_lines_are_split_at_gutters_and_nowhere_else(layout):
    for seed in SEEDS:
        sheet = drawn(layout, seed)
        pixels = np.asarray(sheet.image)[:, :, None]
        for picture in (pixels, 255 - pixels):
            quads = split_at_gutters(picture, quads_of(joined(sheet)), PADDING)
            found, wanted = (np.sort(each[:, :2, 0], axis=0) for each in (quads, quads_of(sheet.boxes)))
            assert found.shape == wanted.shape, seed
            assert np.abs(found - wanted).max() < 8, seed


@settings(SEEDED, max_examples=150)
@given(
    arrays(
        np.float32, st.tuples(st.integers(0, 40), st.just(4)), elements=st.integers(0, 300), fill=st.nothing()
    ),
    st.sampled_from([0, 5, 45, 170]),
    st.randoms(use_true_random=False),
)
def test_any_boxes_are_each_placed_once(numbers, degrees, dice):
    x, y, length, height = numbers.T
    quads = quads_of(np.stack([x, y, x + length, y + height / 10], axis=1), degrees)
    texts = dice.choices(["1.50", "and so it went on and on", "Total:", "白日依山尽黄河入海流"], k=len(quads))
    unsure = {at for at in range(len(quads)) if dice.random() > 0.8}
    placed = [at for at, _, _ in reading_order(find_blocks(quads, PADDING, texts, unsure))]
    assert sorted([*placed, *unsure]) == list(range(len(quads)))
    noise = np.random.default_rng(0).choice(np.uint8([0, 255]), (1, 75, 1)).repeat(8, 1).repeat(400, 0)
    assert len(split_at_gutters(noise, quads, PADDING)) >= len(quads)
