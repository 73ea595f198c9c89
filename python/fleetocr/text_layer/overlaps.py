"""Text that lies on other text. Each is tested apart, so that hidden text cannot borrow another's marks."""

from collections import defaultdict

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Reals
from fleetocr.sources.pdf.contents import Characters, Contents

# In a text's thickness. Neighbouring letters and lines may overlap this much, and copies be this far apart.
GRAZE, OFFSET = 0.12, 0.25
# Each layer costs a rendering. Text in a deeper pile is left to OCR.
MOST_LAYERS = 8
MOST_PAIRS, MOST_OVERLAPS = 4_000_000, 200_000
UNTESTED = -1


def layers(contents: Contents, characters: Characters) -> Indices:
    """For each object, a layer in which it overlaps no other text.

    Fake bold and shadows are drawn as copies, which stand or fall together. PDFium lists most only once.
    """
    objects = contents.objects
    layer_of, original = np.full(len(objects.kinds), UNTESTED), np.arange(len(objects.kinds))
    texts = np.flatnonzero((objects.up != 0) & (objects.boxes[:, 2:] > objects.boxes[:, :2]).all(axis=1))
    boxes = objects.boxes[texts]
    thickness = (boxes[:, 2:] - boxes[:, :2]).min(axis=1)[:, None]
    if (pairs := overlapping(boxes + GRAZE * thickness * [1, 1, -1, -1])) is None:
        return layer_of
    counts = np.bincount(characters.objects, minlength=len(original))
    layer_of[counts > 0] = 0
    order = np.argsort(characters.objects, kind="stable")
    owners = characters.objects[order]
    places = np.arange(len(order)) - (np.cumsum(counts) - counts)[owners]
    # A number that differs wherever the text does.
    spelling = np.bincount(owners, characters.codes[order] * np.sin(places + 1), len(original))
    in_step = (np.abs(boxes[pairs[0]] - boxes[pairs[1]]) <= OFFSET * thickness[pairs[0]]).all(axis=1)
    first, second = np.sort(texts[pairs], axis=0)
    both = (counts[first] > 0) & (counts[second] > 0)
    copies = in_step & np.where(both, spelling[first] == spelling[second], counts[first] + counts[second] > 0)
    for one, other in sorted(zip(first[copies].tolist(), second[copies].tolist(), strict=True)):
        if counts[one]:
            original[other] = original[one]
        else:
            original[one] = original[other]

    earlier = defaultdict(list)
    for one, other in np.sort(original[np.stack([first, second])[:, both & ~copies]], axis=0).T.tolist():
        earlier[other].append(one)
    for text in sorted(earlier):
        taken = {layer_of[other] for other in earlier[text] if other != text}
        layer_of[text] = next((layer for layer in range(MOST_LAYERS) if layer not in taken), UNTESTED)
    return layer_of[original]


def overlapping(boxes: Reals) -> Indices | None:
    """Two rows of indices. None if there are too many to try."""
    order = np.argsort(boxes[:, 1])
    left, top, right, bottom = boxes[order].T
    each = np.arange(len(boxes))
    counts = (np.searchsorted(top, bottom) - each - 1).clip(0)
    if counts.sum() > MOST_PAIRS:
        return None
    upper = np.repeat(each, counts)
    lower = upper + 1 + np.arange(len(upper)) - (np.cumsum(counts) - counts)[upper]
    meet = (left[upper] < right[lower]) & (left[lower] < right[upper])
    return np.stack([order[upper[meet]], order[lower[meet]]]) if meet.sum() <= MOST_OVERLAPS else None


def touching(boxes: Reals, others: Reals) -> Mask:
    """Which boxes meet any of the others. It errs towards yes."""
    if len(boxes) * len(others) > MOST_PAIRS:
        return np.ones(len(boxes), bool)
    left, top, right, bottom = boxes.T[:, :, None]
    meet = (left < others[:, 2]) & (others[:, 0] < right) & (top < others[:, 3]) & (others[:, 1] < bottom)
    return np.asarray(meet.any(axis=1))
