"""What lies around a page changes nothing that is read from it, and patterns give no text."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

import scenes
from drawing import Sheet, prose
from fleetocr.models.ppocr.detector import LineDetector


@pytest.fixture
def pixels_seen(monkeypatch):
    seen, heat = [], LineDetector._heat
    monkeypatch.setattr(
        LineDetector,
        "_heat",
        lambda self, pixels, height, width: seen.append(height * width) or heat(self, pixels, height, width),
    )
    return seen


@pytest.mark.parametrize("seed", range(2))
def test_a_page_keeps_its_words_on_any_ground(reader, seed):
    for kind, picture, text in scenes.cases([seed]):
        kept, gained = scenes.kept_and_gained(reader.read(picture).text, text)
        assert kept >= 0.97 and gained < 0.02, kind


def test_text_that_differs_from_its_ground_only_in_colour(reader):
    sheet = Sheet(700, 320, 22, mode="RGB")
    sheet.paragraph(20, 20, 660, 3)
    sheet.pen.rectangle((0, 200, 700, 320), "blue")
    sheet.write(30, 235, "Closed on Monday", 40, ink="red")
    assert reader.read(sheet.image).text.split() == sheet.text.split()


def test_a_blurred_page_on_a_desk(reader):
    sheet, desk = scenes.page(1), scenes.wood((4000, 3000), 1)
    desk.paste(sheet.image, (900, 700))
    photo = desk.filter(ImageFilter.GaussianBlur(2)).point(lambda level: 60 + level // 2)
    assert scenes.kept_and_gained(reader.read(photo).text, sheet.text)[0] >= 0.97


def test_a_halftone_gives_no_text_and_costs_little(reader, pixels_seen):
    tones = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 7), np.uint8))
    y, x = np.mgrid[:3000, :2200] * 0.5
    screen = 128 + 64 * (np.cos(x + y) + np.cos(x - y))
    dots = np.asarray(tones.resize((2200, 3000), Image.Resampling.BICUBIC)) > screen
    assert reader.read(dots.astype(np.uint8) * 255).lines == ()
    assert sum(pixels_seen) < 1_000_000


def test_grainy_paper_costs_no_more_looking_than_clean(reader, pixels_seen):
    sheet = Sheet(3000, 2200, 44, "DejaVuSansMono")
    for row in range(8):
        sheet.write(300, 300 + 110 * row, prose(8, row))
    clean = np.asarray(sheet.image).clip(50, 205)
    grainy = (clean + np.random.default_rng(0).normal(0, 9, clean.shape)).astype(np.uint8)
    costs = []
    for pixels in clean, grainy:
        pixels_seen.clear()
        assert len(reader.detect(pixels)) == 8
        costs.append(sum(pixels_seen))
    assert costs[1] < 1.5 * costs[0]
