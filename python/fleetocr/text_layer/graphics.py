"""Rules and pictures, from a PDF's own drawing."""

import numpy as np

from fleetocr.core.appearance import NO_GRAPHICS, Graphics
from fleetocr.core.arrays import Indices, Mask, Pixels, Points, Reals
from fleetocr.sources.pdf.contents import CURVE_TO, MOVE_TO, PATH, PICTURE, SHADING, TEXT, Contents, Segments
from fleetocr.text_layer.visibility import Sight

# In points. A thinner shape is one rule, and a shorter edge is none.
THICKEST_RULE, SHORTEST_RULE = 3.5, 4
# In points. A smaller picture is an icon or a bullet, and shapes this near each other are one drawing.
SMALLEST_PICTURE, NEAR = 24, 6
# A picture that covers this share of the page is its background.
BACKGROUND = 0.8
# Of 255: the least step between a rule and its sides.
FAINTEST_RULE = 5
# A multitude of shapes is first gathered in a grid of this many cells each way.
CELLS = 16


def graphics(contents: Contents, sight: Sight, point: float) -> Graphics:
    """`point` is the pixels in one."""
    if (contents.objects.kinds == TEXT).all():
        return NO_GRAPHICS
    rules = _rules(contents.segments, point)
    rules = rules[_shows(rules * sight.scale, sight.without_text)]
    height, width = np.divide(sight.whole.shape[:2], sight.scale)
    boxes, kinds = contents.objects.boxes.clip(0, [width, height] * 2), contents.objects.kinds
    sides = boxes[:, 2:] - boxes[:, :2]
    in_front = (sides.prod(axis=1) < BACKGROUND * width * height) & (sides > 0).all(axis=1)
    parts = boxes[((kinds == PICTURE) | (kinds == SHADING) | _is_drawing(contents, point)) & in_front]
    pictures = clusters(parts, NEAR * point)
    pictures = pictures[(pictures[:, 2:] - pictures[:, :2] >= SMALLEST_PICTURE * point).all(axis=1)]
    return Graphics(rules.astype(np.float32), pictures.astype(np.float32))


def _is_drawing(contents: Contents, point: float) -> Mask:
    """Which objects are paths that run mostly in curves or aslant. A rounded frame does not."""
    segments, count = contents.segments, len(contents.objects.kinds)
    steps = np.where(segments.kinds == MOVE_TO, 0, np.diff(segments.points, prepend=0))
    straight = _is_level(steps, point) & (segments.kinds != CURVE_TO)
    length, level = (np.bincount(segments.objects, np.abs(steps) * share, count) for share in (1, straight))
    is_unlisted = np.bincount(segments.objects, minlength=count) == 0
    drawn: Mask = (contents.objects.kinds == PATH) & ((level < 0.7 * length) | is_unlisted)
    return drawn


def _is_level(steps: Points, point: float) -> Mask:
    """Or upright."""
    across, down = np.abs(steps.real), np.abs(steps.imag)
    level: Mask = np.minimum(across, down) <= np.minimum(0.02 * np.maximum(across, down) + 1e-3, point)
    return level


def _rules(segments: Segments, point: float) -> Reals:
    if not len(points := segments.points):
        return np.empty((0, 4))
    begins, xy = segments.begins, np.stack([points.real, points.imag], axis=1)
    low, high = np.hsplit(segments.shape_boxes(), 2)
    thin = high - low <= THICKEST_RULE * point
    is_stroke = thin[:, 0] | thin[:, 1]
    middle = (low + high) / 2
    strokes = np.hstack([np.where(thin, middle, low), np.where(thin, middle, high)])[is_stroke]
    is_edge = ~begins & (segments.kinds != CURVE_TO) & ~is_stroke[np.cumsum(begins) - 1]
    ends = np.flatnonzero(is_edge & _is_level(np.diff(points, prepend=0), point))
    edges = np.hstack([np.minimum(xy[ends - 1], xy[ends]), np.maximum(xy[ends - 1], xy[ends])])
    rules = np.vstack([strokes, edges])
    return np.unique(
        rules[(rules[:, 2:] - rules[:, :2]).max(axis=1) >= SHORTEST_RULE * point].round(1), axis=0
    )


def _shows(rules: Reals, pixels: Pixels) -> Mask:
    """A white rule on white is none, nor is the edge between two fills of one colour."""
    start, run = rules[:, None, None, :2], (rules[:, 2:] - rules[:, :2])[:, None, None]
    across = (run[..., ::-1] > run) * np.arange(-2, 3)[:, None]
    places = start + run * np.array([0.13, 0.31, 0.5, 0.67, 0.89])[:, None, None] + across
    x, y = np.moveaxis(places.clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int), -1, 0)
    return np.asarray((np.ptp(pixels[y, x, 0], axis=2) >= FAINTEST_RULE).sum(axis=1) >= 3)


def clusters(boxes: Reals, near: float) -> Reals:
    """The outlines of the groups that boxes form with those near them."""
    groups, boxes = np.empty((0, 4)), _by_cell(boxes) if len(boxes) > CELLS**2 else boxes
    for box in boxes[np.argsort(-(boxes[:, 2:] - boxes[:, :2]).sum(axis=1))]:
        while (
            meet := ((groups[:, :2] < box[2:] + near) & (box[:2] - near < groups[:, 2:])).all(axis=1)
        ).any():
            box = np.r_[
                np.minimum(box, groups[meet].min(axis=0))[:2], np.maximum(box, groups[meet].max(axis=0))[2:]
            ]
            groups = groups[~meet]
        groups = np.vstack([groups, box])
    return groups


def _by_cell(boxes: Reals) -> Reals:
    corners = boxes[:, :2] - boxes[:, :2].min(axis=0)
    return gathered(boxes, corners // (corners.max() / CELLS + 1))[0]


def gathered(boxes: Reals, cells: Reals) -> tuple[Reals, Indices]:
    """The outline of the boxes in each cell, and their count."""
    order = np.argsort(keys := cells[:, 0] + 1j * cells[:, 1])
    _, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    low, high = np.minimum.reduceat(boxes[order, :2], firsts), np.maximum.reduceat(boxes[order, 2:], firsts)
    return np.hstack([low, high]), counts
