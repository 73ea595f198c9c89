"""CRAFT's maps to boxes, against plain numpy."""

import numpy as np
import pytest

from fleetocr import _native
from geometry import blobs, in_own_axes, sides, smallest_sides


def boxes(region, link):
    heat = np.stack([region, link], axis=-1).astype(np.float32)
    return _native.word_boxes(heat, threshold=0.4, link_threshold=0.4, min_score=0.7)


def outlines(region, link):
    """Each word's character pixels, dilated as EasyOCR does, and its peak."""
    for points in blobs((region > 0.4) | (link > 0.4), diagonal=False):
        scores = region[tuple(points.astype(int).T[::-1])]
        if len(points) >= 10 and scores.max() >= 0.7:
            width, height = np.ptp(points, axis=0) + 1
            growth = int(np.sqrt(len(points) * min(width, height) / (width * height)) * 2)
            square = np.argwhere(np.ones((growth + 1,) * 2)) - growth // 2
            grown = (points[scores > 0.4][:, None] + square).reshape(-1, 2)
            yield np.unique(grown.clip(0, np.array(region.shape[::-1]) - 1), axis=0), scores.max()


@pytest.mark.parametrize("seed", range(8))
def test_random_words_get_their_smallest_rectangles(seed):
    region, link = np.random.default_rng(seed).random((2, 23, 41)) ** 3.5
    expected = list(outlines(region, link))
    quads, scores = boxes(region, link)
    assert len(quads) == len(expected) > 0
    for quad, score, (points, peak) in zip(quads, scores, expected, strict=True):
        local = in_own_axes(points, quad)
        assert (local > -1e-3).all() and (local < np.array(sides(quad)) + 1e-3).all()
        size = smallest_sides(points)
        area = np.prod(size if max(size) > 1.1 * min(size) + 1e-9 else np.ptp(points, axis=0))
        assert np.prod(sides(quad)) == pytest.approx(area, rel=1e-4)
        assert score == pytest.approx(peak)


def test_a_link_joins_characters_but_adds_nothing_to_the_box():
    region, link = np.zeros((2, 40, 80))
    region[15:21, 10:16] = region[15:21, 30:36] = 0.9
    assert len(boxes(region, link)[0]) == 2
    link[17:19, 10:60] = 0.9
    (quad,), _ = boxes(region, link)
    assert quad.tolist() == [[9, 14], [37, 14], [37, 22], [9, 22]]


@pytest.mark.parametrize(("value", "count"), [(np.nan, 0), (-np.inf, 0), (np.inf, 1)])
def test_maps_that_are_not_finite(value, count):
    assert len(boxes(*np.full((2, 9, 9), value))[0]) == count
