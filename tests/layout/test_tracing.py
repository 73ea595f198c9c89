import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from fleetocr import _native
from fleetocr.layout.tracing import find_rules

SIDE, HEIGHT = 900, 30
ACROSS = [(200, y, 700, y) for y in (300, 350, 400)]
DOWN = [(x, 300, x, 400) for x in (200, 450, 700)]
SHADING = [(200, 500, 700, 500), (200, 580, 700, 580), (200, 500, 200, 580), (700, 500, 700, 580)]


def turned(points, degrees):
    places = (np.array(points, float).reshape(-1, 2) - SIDE / 2) @ [1, 1j] * np.exp(1j * np.radians(degrees))
    return np.stack([places.real, places.imag], axis=1) + SIDE / 2


def page(degrees=0, ruled=True):
    image = Image.new("RGB", (SIDE, SIDE), "white")
    draw = ImageDraw.Draw(image)
    if ruled:
        for rule in ACROSS + DOWN:
            draw.line(rule, "black", 2)
        draw.rectangle((200, 500, 700, 580), (235, 240, 245))
    for y in (200, 230, 310, 360, 620, 650):
        draw.text((210, y), "Illinois mill, all full", "black", ImageFont.load_default(24))
    corners = [(200, 200), (600, 200), (600, 200 + HEIGHT), (200, 200 + HEIGHT)]
    quads = np.float32([turned(corners, degrees)] * 2)
    return np.asarray(image.rotate(-degrees, Image.Resampling.BICUBIC, fillcolor="white")), quads


@pytest.mark.parametrize("degrees", [0, 0.7, -4, 15])
def test_strokes_and_shading_are_found_and_letters_are_not(degrees):
    found = turned(find_rules(*page(degrees)), -degrees).reshape(-1, 4)
    misses = np.abs(found[:, None] - np.array(ACROSS + DOWN + SHADING)).max(axis=2)
    assert (misses.min(axis=0) < HEIGHT / 2).all()
    assert (misses.min(axis=1) < HEIGHT / 2).all()


def test_grain_is_no_rule():
    pixels, quads = page(ruled=False)
    noise = np.random.default_rng(0).normal(0, 8, (SIDE, SIDE, 1))
    assert len(find_rules((0.8 * pixels + noise).clip(0, 255).astype(np.uint8), quads)) == 0


def test_edges_lie_where_numpy_finds_the_steepest_steps():
    levels = np.repeat(np.random.default_rng(1).permutation(12) * 20, 9).astype(np.uint8)
    pixels = np.tile(levels[:, None], (61, 1, 1))
    rules = _native.find_rules(pixels, spacing=4, contrast=30, across=20, down=20, slope=0)
    steep = np.flatnonzero(np.abs(np.diff(levels.astype(int))) >= 30) + 1.5
    assert rules.tolist() == [[x, 0.5, x, 60.5] for x in steep]


def test_strides_do_not_matter():
    pixels, quads = page(2)
    expected = find_rules(pixels, quads)
    for view in (np.asfortranarray(pixels), pixels[..., ::-1], np.dstack([pixels, pixels])[..., :3]):
        assert np.array_equal(find_rules(view, quads), expected)


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 500, 3), (500, 2, 3)])
def test_a_sliver_has_none(shape):
    assert find_rules(np.zeros(shape, np.uint8), page()[1]).shape == (0, 4)
