"""Which of a page's shapes may be letters. A chart's bars, dots and lines are not worth a search."""

import numpy as np

from fleetocr.core.arrays import Mask, Reals
from fleetocr.detection.ink import Ink
from fleetocr.sources.pdf.contents import FORM, PATH, PICTURE, SHADING, TEXT, Contents, Segments
from fleetocr.text_layer.graphics import gathered
from fleetocr.text_layer.overlaps import touching
from fleetocr.text_layer.visibility import Sight

# In points: the largest letter, and the largest of the dots or strokes that one may be built from.
LARGEST_LETTER, LARGEST_PIECE = 300, 16
# A letter's outline is at most this many times as long as it is thick.
LONGEST_LETTER = 6
# In turns. An outline that bends less than this in all has no bay: it is a bar, a disc or a wedge.
CONVEX = 1.2
# So many pieces within a square of twice their largest size may be a letter.
LEAST_PIECES = 12


def lettering(contents: Contents, sight: Sight, point: float) -> Reals:
    """Boxes. `point` is the pixels in one."""
    objects, segments = contents.objects, contents.segments
    if ((objects.kinds == TEXT) | (objects.kinds == PICTURE)).all():
        return np.empty((0, 4))
    unlisted = (objects.kinds == PATH) & (np.bincount(segments.objects, minlength=len(objects.kinds)) == 0)
    untold = unlisted | (objects.kinds == SHADING) | (np.isin(objects.kinds, (PATH, FORM)) & ~objects.plain)
    boxes = segments.shape_boxes()
    sides = boxes[:, 2:] - boxes[:, :2]
    longer, shorter = sides.max(axis=1), sides.min(axis=1)
    is_compact = (longer < LARGEST_LETTER * point) & (longer < LONGEST_LETTER * shorter)
    letters = is_compact & (_has_bay(segments) | _has_hole(segments, boxes))
    pieces = boxes[(longer < LARGEST_PIECE * point) & (longer > 0)]
    words = _words_in(objects.boxes[untold], sight)
    known = boxes[objects.plain[segments.objects[segments.begins]] & (shorter < 2 * LARGEST_PIECE * point)]
    return np.vstack([boxes[letters], _crowds(pieces, point), words[~touching(words, known)]])


def _has_bay(segments: Segments) -> Mask:
    shapes = np.cumsum(segments.begins) - 1
    steps = np.diff(segments.points, prepend=0)
    moves = ~segments.begins & (np.abs(steps) > 0.01)
    steps, owners = steps[moves], shapes[moves]
    bends = np.abs(np.angle(steps[1:] / steps[:-1])) * (owners[1:] == owners[:-1])
    return np.bincount(owners[1:], bends, segments.begins.sum()) > CONVEX * 2 * np.pi


def _has_hole(segments: Segments, boxes: Reals) -> Mask:
    """As an O has: it lies around the next or the last shape of its path."""
    together = np.diff(segments.objects[segments.begins]) == 0
    inwards = np.diff(boxes, axis=0) * [1, 1, -1, -1]
    holed = np.zeros(len(boxes), bool)
    holed[:-1] |= together & (inwards > 0).all(axis=1)
    holed[1:] |= together & (inwards < 0).all(axis=1)
    return holed


def _crowds(pieces: Reals, point: float) -> Reals:
    """Plotted and dot-matrix letters are many small pieces. Those of a dotted line lie in one row."""
    side = 2 * LARGEST_PIECE * point
    boxes, counts = gathered(pieces, pieces[:, :2] // side)
    is_spread = (boxes[:, 2:] - boxes[:, :2] > LARGEST_PIECE / 4 * point).all(axis=1)
    return np.asarray(boxes[(counts >= LEAST_PIECES) & is_spread] + side * np.array([-1, -1, 1, 1]))


def _words_in(areas: Reals, sight: Sight) -> Reals:
    """Where the points of a path do not tell what it shows, the pixels do."""
    if not len(areas):
        return areas
    ink = Ink(sight.without_text, 1)
    boxes = ink.boxes[ink.in_words & ~ink.is_rule & ~ink.ruled].astype(float) / sight.scale
    return np.asarray(boxes[touching(boxes, areas)])
