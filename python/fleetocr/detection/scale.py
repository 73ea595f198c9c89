"""Detecting at the scale that the text needs.

One pass takes the whole picture at the scale of its body text. Then the places that seem to hold much
smaller text get a closer look.
"""

import math

from fleetocr.core.arrays import Quads
from fleetocr.core.geometry import Box
from fleetocr.detection.closer import MOST_ZOOM, Find, look_closer
from fleetocr.detection.ink import STRIP, Ink, quantile

# The height at which the network should see a band. Much lower, it breaks lines into words.
BAND_HEIGHT = 8.25
# Pixels of the first pass: what costs little, what a picture of few lines gets, and the most for sparse text.
CHEAP_PASS = 200_000
PHOTO_PASS = 450_000
SPARSE_PASS = 1_300_000


def detect_lines(ink: Ink, find: Find) -> Quads:
    area = ink.bounds(ink.whole) or ink.whole
    zoom = first_zoom(ink, area)
    quads, scores = find(area.grown(round(STRIP / zoom)).within(ink.whole), zoom)
    return look_closer(ink, find, quads, scores, zoom)


def first_zoom(ink: Ink, area: Box[int]) -> float:
    heights, lengths = ink.heights[ink.line_like], ink.lengths[ink.line_like]
    if lengths.sum() <= 0.35 * ink.lengths.sum():
        return min(math.sqrt(PHOTO_PASS / area.area), MOST_ZOOM)
    zoom = BAND_HEIGHT / quantile(heights, lengths, 0.25)
    if (heights * lengths.astype(float)).sum() < area.area / 30:
        zoom = min(zoom, math.sqrt(SPARSE_PASS / area.area))
    # A small picture can afford some room for text that is smaller than its body.
    return min(max(zoom, min(math.sqrt(CHEAP_PASS / area.area), max(1.3 * zoom, 1))), MOST_ZOOM)
