"""Which characters a viewer shows: those without which the page would look different."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fleetocr.core.arrays import Indices, Mask, Pixels, Reals
from fleetocr.sources.pdf.contents import CLIPPING, INVISIBLE, PICTURE, TEXT, Characters, Contents
from fleetocr.sources.pdf.page import PdfPage, View
from fleetocr.text_layer.overlaps import UNTESTED, layers, touching

# The page is rendered in grey, finely enough for its smallest type if that takes no more than so many pixels.
COARSE_DPI, LEAST_PIXELS_PER_EM, MOST_PIXELS = 96, 6, 8_000_000
# In points. Smaller type is a speck at any zoom that a reader would try.
SMALLEST_TYPE = 1.0
# Of 255. A smaller change is not seen.
FAINTEST = 14
# A character's marks reach across this share of its box each way, and fill this share of a letter's.
LEAST_REACH, LEAST_ROWS = 0.6, 0.5
# In pixels. Rounding moves a glyph, so a thin one is sought outside its box, and a thick one inside it.
SLACK, THIN = 0.5, 3
WINDOW = 16
HIDDEN, DOUBTFUL, SHOWN = range(3)


@dataclass(frozen=True, slots=True)
class Sight:
    """A coarse look at a page. It leaves out the pictures that touch no text."""

    scale: float
    whole: Pixels
    without_text: Pixels
    shown: Characters
    # Which of them are partly covered, so that only the pixels can tell what they are.
    doubtful: Mask
    # For each object, whether it is text that is accounted for, as shown or as hidden.
    judged: Mask


def look(page: PdfPage, contents: Contents) -> Sight:
    sight, suspect_layers = _look(page, contents, contents.characters)
    if suspect_layers is not None:
        # PDFium drops a character that lies on its like, even where that is hidden, as under a correction.
        texts = contents.objects.kinds == TEXT
        others = (texts & (suspect_layers != layer) for layer in range(suspect_layers.max() + 1))
        parts = [part for chosen in others if (part := page.characters(np.flatnonzero(chosen).tolist()))]
        listed = np.count_nonzero(suspect_layers[contents.characters.objects] != UNTESTED)
        if sum(len(part.codes) for part in parts) > listed:
            sight, _ = _look(page, contents, Characters.joined(parts))
    return sight


def _look(page: PdfPage, contents: Contents, characters: Characters) -> tuple[Sight, Indices | None]:
    """With the objects' layers, if text overlaps and some is hidden."""
    objects = contents.objects
    inks = characters.inks
    ems = np.maximum(np.abs(objects.up)[characters.objects], (inks[:, 2:] - inks[:, :2]).max(axis=1))
    possible = (objects.modes[characters.objects] != INVISIBLE) & (ems * 72 / page.dpi >= SMALLEST_TYPE)
    characters, ems = characters[possible], ems[possible]
    wanted = max(COARSE_DPI / page.dpi, LEAST_PIXELS_PER_EM / ems.min(initial=math.inf))
    scale = min(wanted, math.sqrt(MOST_PIXELS / (page.width * page.height)))
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale))

    layer_of = layers(contents, characters)
    pictures = np.flatnonzero(objects.kinds == PICTURE)
    apart = pictures[~touching(objects.boxes[pictures], objects.boxes[objects.kinds == TEXT])].tolist()

    boxes = characters.inks * np.tile(np.divide(size, (page.width, page.height)), 2)
    on_page = ((boxes[:, 2:] > 0) & (boxes[:, :2] < size)).all(axis=1)
    tested = np.where(on_page, layer_of[characters.objects], UNTESTED)
    count, verdicts = layer_of.max() + 1, np.full(len(boxes), HIDDEN)

    def render(grey: bool, *left_out: Mask) -> list[Pixels]:
        withouts = [apart, *(apart + np.flatnonzero(chosen).tolist() for chosen in left_out)]
        return page.render(*(View(size, without=without, grey=grey, rough=True) for without in withouts))

    def judge(layer: int, one: Pixels, other: Pixels) -> None:
        chosen = (tested == layer) & (verdicts != SHOWN)
        verdicts[chosen] = _judge(_differing(one, other), boxes[chosen], characters.codes[chosen])

    whole, bare, *others = render(True, layer_of >= 0, *(layer_of == at for at in range(count) if count > 1))
    for layer, other in enumerate(others or [bare]):
        judge(layer, whole, other)
    # Grey hides text that differs from its ground by hue alone.
    if failing := np.unique(tested[(tested != UNTESTED) & (verdicts != SHOWN)]).tolist():
        coloured, *others = render(False, *(layer_of == layer for layer in failing))
        for layer, other in zip(failing, others, strict=True):
            judge(layer, coloured, other)
    kept = _not_hidden(verdicts)
    # Text that only clips leaves its marks through other objects.
    judged = (layer_of != UNTESTED) & (objects.modes < CLIPPING)
    judged[characters.objects[kept]] = True
    sight = Sight(scale, whole, bare, characters[kept], verdicts[kept] == DOUBTFUL, judged)
    return sight, layer_of if count > 1 and not kept[on_page].all() else None


def _differing(one: Pixels, other: Pixels) -> Mask:
    channels = zip(np.moveaxis(one, 2, 0), np.moveaxis(other, 2, 0), strict=True)
    marks: Mask = reduce(or_, (np.maximum(a, b) - np.minimum(a, b) >= FAINTEST for a, b in channels))
    return marks


def _judge(marks: Mask, boxes: Reals, codes: Indices) -> Indices:
    """A large glyph is judged on halved marks, so that each costs the same."""
    verdicts, waiting = np.full(len(boxes), HIDDEN), np.arange(len(boxes))
    while len(waiting):
        fits = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) <= WINDOW - 2
        if fits.any():
            verdicts[waiting[fits]] = _judge_small(marks, boxes[fits], codes[waiting[fits]])
        waiting, boxes = waiting[~fits], boxes[~fits] / 2
        if len(waiting):
            marks = np.pad(marks, [(0, side % 2) for side in marks.shape])
            marks = marks[::2] | marks[1::2]
            marks = np.ascontiguousarray(marks).view(np.uint16) > 0
    return verdicts


def _judge_small(marks: Mask, boxes: Reals, codes: Indices) -> Indices:
    sides = boxes[:, 2:] - boxes[:, :2]
    inset = (sides - THIN).clip(-SLACK, SLACK / 4)
    low, high = np.floor(boxes[:, :2] + inset).astype(int), np.ceil(boxes[:, 2:] - inset).astype(int)
    x, y = (low.clip(-WINDOW, marks.shape[::-1]) + WINDOW).T
    windows = sliding_window_view(np.pad(marks, WINDOW), (WINDOW, WINDOW))[y, x]
    # Each row of a window as the bits of one number, and then each side as the bits of one.
    rows = np.packbits(windows, bitorder="little").view("<u2").reshape(-1, WINDOW)
    in_columns = ((1 << (high - low)[:, 0]) - 1).astype(np.uint16)
    rows &= in_columns[:, None]
    rows *= np.arange(WINDOW) < (high - low)[:, 1:]
    marked = np.stack(
        [np.bitwise_or.reduce(rows, axis=1), np.packbits(rows > 0, bitorder="little").view("<u2")], axis=1
    )
    reach = np.frexp(marked)[1] - np.frexp(marked & -marked)[1] + 1
    # A colon or a Chinese character has blank rows of its own.
    is_letter = ((codes | 32) >= ord("a")) & ((codes | 32) <= ord("z")) | (codes >= 48) & (codes <= 57)
    filled = ~is_letter | (np.bitwise_count(marked) >= np.floor(LEAST_ROWS * sides)).all(axis=1)
    whole = (reach >= np.floor(LEAST_REACH * sides)).all(axis=1) & filled
    return np.where(marked[:, 0] > 0, np.where(whole, SHOWN, DOUBTFUL), HIDDEN)


def _not_hidden(verdicts: Indices) -> Mask:
    """Doubtful characters next to a hidden one are under the edge of its cover, and go with it."""
    is_sure = verdicts != DOUBTFUL
    shown = np.r_[True, verdicts[is_sure] == SHOWN, True]
    before = np.cumsum(is_sure)
    return np.asarray(np.where(is_sure, verdicts == SHOWN, shown[before] & shown[before + 1]), bool)
