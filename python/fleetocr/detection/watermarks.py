"""A faint, slanted watermark bends and breaks the boxes of the lines over it, so it is washed out."""

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.detection.body import Body
from fleetocr.detection.ink import LEAST_LETTERS
from fleetocr.detection.overlap import shares_covered

# A watermark's words run at least this far from both of the page's axes.
LEAST_SLANT = np.radians(15)
# Pale text that is no watermark runs this near to the page's direction.
MOST_SKEW = np.radians(4)
# Their letters lie along a line: they spread this many times as far along it as across it.
STRAIGHT = 2
# Fewer may be the edge of a pale figure.
LEAST_GLYPHS = 3
# Lines hold more than this share of a page's ink. A photograph has less, and many faint slanted shapes.
TEXT_SHARE = 1 / 3
# In heights. A shorter box may be a scrap of the watermark, unless its middle is this clear of the text.
SHORTEST_WORD, CLEAR = 2.5, 1
# Paper is sampled at every so many pixels.
PAPER_STEP = 8


def watermark_contrast(body: Body) -> float:
    """That of the faint words which run aslant, or 0 if there are none."""
    ink = body.ink
    faint = np.flatnonzero((ink.letters > 0) & ~body.is_strong & (ink.thicknesses > body.height / 3))
    if len(faint) < LEAST_GLYPHS or ink.weights[body.in_line].sum() <= TEXT_SHARE * ink.weights.sum():
        return 0
    groups = np.unique(ink.groups[faint], return_inverse=True)[1]
    counts, places = np.bincount(groups), body.centres[faint].astype(float)
    x, y = (axis - (np.bincount(groups, axis) / counts)[groups] for axis in places.T)
    # Small letters run together, and then their glyph has the word's direction.
    own = ink.lengths[faint] / np.sqrt(12) * np.exp(1j * (ink.angles[faint] - body.angle))
    u, v = own.real, own.imag
    bulk = ink.thicknesses[faint] ** 2 / 12
    products = x * x + u * u + bulk, y * y + v * v + bulk, x * y + u * v
    across, down, skew = (np.bincount(groups, product) for product in products)
    slants = np.abs(np.arctan2(2 * skew, across - down)) / 2
    mean, spread = (across + down) / 2, np.hypot((across - down) / 2, skew)
    straight = mean + spread > STRAIGHT**2 * (mean - spread)
    words = straight & (slants > LEAST_SLANT) & (slants < np.pi / 2 - LEAST_SLANT)
    slanted = faint[words[groups]]
    enough = ink.letters[slanted].sum() > max(2 * LEAST_LETTERS, ink.letters[faint].sum() / 3)
    return float(ink.contrasts[slanted].max()) if enough and len(slanted) >= LEAST_GLYPHS else 0


def washed(pixels: Pixels, contrast: float) -> Pixels:
    """With all that differs from the paper by no more than this turned to paper."""
    paper = np.median(pixels[::PAPER_STEP, ::PAPER_STEP], axis=(0, 1))
    steps = np.arange(256) - paper[:, None]
    left = np.sign(steps) * np.maximum(np.abs(steps) - contrast, 0) * 255 / (255 - contrast)
    tables = (paper[:, None] + left).clip(0, 255).astype(np.uint8)
    return np.stack([table[pixels[..., channel]] for channel, table in enumerate(tables)], axis=-1)


def apart_from(clean: Quads, quads: Quads, page_angle: float) -> Mask:
    """Which boxes from before the washing stand: pale text and whole words of the watermark, not scraps."""
    lengths, heights = geometry.sizes(quads)
    x, y = geometry.directions(quads).T
    turns, centres = np.abs(np.arctan2(y, x) - page_angle), quads.mean(axis=1)
    corners = clean.reshape(-1, 2)
    beyond = np.maximum(corners.min(axis=0) - centres, centres - corners.max(axis=0)).max(axis=1)
    outside = beyond > CLEAR * heights
    level = turns < MOST_SKEW
    kept: Mask = np.where(lengths >= SHORTEST_WORD * heights, level | (turns > LEAST_SLANT), level & outside)
    (clashing, _), _ = shares_covered(quads, clean)
    kept[clashing] = False
    return kept
