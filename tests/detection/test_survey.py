"""The survey of a picture's ink."""

import math

import numpy as np
import pytest
from PIL import Image
from surveys import paragraph, survey

from drawing import Sheet, tilt
from fleetocr import _native


@pytest.mark.parametrize(
    "view", [np.s_[..., :3], np.s_[..., :1], np.s_[..., 2::-1], np.s_[::-1, ::2, 2::-1], np.s_[:, :1, :3]]
)
@pytest.mark.parametrize("dense", [False, True])
def test_the_contrast_of_each_cell(isa, view, dense):
    dice = np.random.default_rng(0)
    pixels = (dice.integers(0, 256, (131, 203, 4)) * (dice.random((131, 203, 4)) < 0.003)).astype(np.uint8)[
        view
    ]
    pixels = np.ascontiguousarray(pixels) if dense else pixels
    levels = np.pad(pixels.astype(int), ((0, 1), (0, 0), (0, 0)), "edge")
    steps = np.maximum(np.abs(np.diff(levels, axis=1))[:-1], np.abs(np.diff(levels, axis=0))[:, :-1]).max(
        axis=2
    )
    steps = np.pad(steps, ((0, -131 % 16), (0, 1 + -pixels.shape[1] % 16)))
    wanted = steps.reshape(9, 16, -1, 16).max(axis=(1, 3))
    np.testing.assert_array_equal(_native.survey_ink(pixels, 2)[0], wanted)


def test_a_glyph_has_the_sides_and_angle_of_its_bar(isa):
    image = Image.new("L", (120, 120), "white")
    image.paste("black", (40, 58, 80, 59))
    ink = survey(tilt(image, 30))
    assert ink.lengths.tolist() == pytest.approx([41], abs=2)
    assert ink.thicknesses[0] < 4
    assert math.degrees(ink.angles[0]) == pytest.approx(30, abs=2)


@pytest.mark.parametrize("degrees", [0, 25, 45, 90, 200])
@pytest.mark.parametrize("size", [14, 24, 60])
def test_the_size_of_text_is_that_of_its_small_letters_at_any_angle(size, degrees):
    ink = survey(tilt(paragraph(size), degrees))
    assert ink.size_of(ink.in_words) == pytest.approx(0.55 * size, rel=0.3)


def test_ink_is_seen_in_colour_alone():
    ink = survey(paragraph(ink="red", paper="blue"))
    assert ink.letters[ink.in_words].sum() > 150


def test_a_word_that_hangs_on_a_rule_is_a_glyph_of_its_own():
    sheet = Sheet(900, 80, 20)
    left, _, right, bottom = sheet.write(400, 20, "harbour")
    sheet.pen.line((0, bottom, 900, bottom), "black", 2)
    ink = survey(sheet.image)
    hanging = ink.boxes[(ink.letters > 0) & ~ink.ruled]
    assert (hanging[:, 0].min(), hanging[:, 2].max()) == pytest.approx((left, right), abs=4)


def test_blurred_text_is_seen():
    soft = paragraph(14, ink="gray").resize(
        [8 * side for side in paragraph(14).size], Image.Resampling.BILINEAR
    )
    ink = survey(soft.point(lambda level: 128 + level // 2))
    assert 50 < ink.size_of(ink.in_words) < 100


def test_grain_is_no_ink():
    assert not survey(np.random.default_rng(0).normal(180, 8, (600, 800)).astype(np.uint8)).in_words.any()
