"""Which characters a viewer shows: those without which the page would look different."""

import math
from dataclasses import dataclass

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Indices, Mask, Pixels, Reals
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import outline
from fleetocr.sources.pdf.contents import CLIPPING, INVISIBLE, PICTURE, TEXT, Characters, Contents
from fleetocr.sources.pdf.page import COARSE_DPI, PdfPage, View
from fleetocr.text_layer.overlaps import UNTESTED, layers, touching

# The page is rendered in grey, finely enough for its smallest type if that takes no more than so many pixels.
LEAST_PIXELS_PER_EM, MOST_PIXELS = 6, 8_000_000
# In points. Smaller type is a speck at any zoom that a reader would try.
SMALLEST_TYPE = 1.0
# As `judge_glyphs` numbers them.
HIDDEN, DOUBTFUL, SHOWN = range(3)
# A glyph's marks are sought no further from its box than these pixels and this share of its longer side.
SLACK, SLACK_SHARE = 2, 0.25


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


class Look:
    """The renderer starts on it at once, so the caller has time for other work before it asks for `sight`."""

    def __init__(self, page: PdfPage, contents: Contents, characters: Characters) -> None:
        self._page, self._contents, objects = page, contents, contents.objects
        inks = characters.inks
        ems = np.maximum(np.abs(objects.up)[characters.objects], _longer_sides(inks))
        possible = (objects.modes[characters.objects] != INVISIBLE) & (ems * 72 / page.dpi >= SMALLEST_TYPE)
        # Those that may show.
        self.characters = characters if possible.all() else characters[possible]
        wanted = max(COARSE_DPI / page.dpi, LEAST_PIXELS_PER_EM / ems[possible].min(initial=math.inf))
        self._scale = min(wanted, math.sqrt(MOST_PIXELS / (page.width * page.height)))
        self._size = max(1, round(page.width * self._scale)), max(1, round(page.height * self._scale))
        self._layer_of = layers(contents, self.characters)
        pictures = np.flatnonzero(objects.kinds == PICTURE)
        self._apart = pictures[~touching(objects.boxes[pictures], objects.boxes[objects.kinds == TEXT])]
        self._renderings = page.start_rendering(*self._views(True, None, [self._layer_of >= 0]))

    def sight(self) -> Sight:
        sight, has_hidden_layers = self._judged()
        if has_hidden_layers and (characters := self._listed_by_layer()):
            sight, _ = Look(self._page, self._contents, characters)._judged()
        return sight

    def _listed_by_layer(self) -> Characters | None:
        """PDFium drops a character that lies on its like, even a hidden one, as under a correction."""
        layer_of, texts = self._layer_of, self._contents.objects.kinds == TEXT
        others = (np.flatnonzero(texts & (layer_of != layer)) for layer in range(layer_of.max() + 1))
        parts = [part for chosen in others if (part := self._page.characters(chosen.tolist()))]
        listed = np.count_nonzero(layer_of[self._contents.characters.objects] != UNTESTED)
        return Characters.joined(parts) if sum(len(part.codes) for part in parts) > listed else None

    def _judged(self) -> tuple[Sight, bool]:
        """With whether text overlaps and some is hidden."""
        page, objects, characters = self._page, self._contents.objects, self.characters
        layer_of, (width, height) = self._layer_of, self._size
        steps = np.array([width / page.width, height / page.height] * 2)
        boxes, solid = characters.inks * steps, _is_solid(characters.codes)
        left, top, right, bottom = boxes.T
        on_page = (right > 0) & (bottom > 0) & (left < width) & (top < height)
        tested = np.where(on_page, layer_of[characters.objects], UNTESTED)

        def reach(chosen: Mask | slice) -> Reals:
            slack = SLACK + SLACK_SHARE * _longer_sides(boxes[chosen])
            return np.asarray(boxes[chosen] + slack[:, None] * [-1, -1, 1, 1])

        def judge_by_layer(chosen: Mask, grey: bool) -> None:
            """Only the part of the page that holds them is rendered."""
            if present := np.unique(tested[chosen]).tolist():
                area = outline(reach(chosen)).within(Box(0, 0, width, height))
                first, *others = page.render(*self._views(grey, area, [layer_of == at for at in present]))
                for layer, other in zip(present, others, strict=True):
                    its = chosen & (tested == layer)
                    verdicts[its] = _native.judge_glyphs(first, other, boxes[its] - area[:2] * 2, solid[its])

        whole, bare = self._renderings()
        verdicts = np.where(tested == 0, _native.judge_glyphs(whole, bare, boxes, solid), HIDDEN)
        if is_layered := bool(layer_of.max() > 0):
            under_others = (tested == 0) & touching(reach(slice(None)), objects.boxes[layer_of > 0] * steps)
            judge_by_layer((tested > 0) | under_others, grey=True)
        # Grey hides text that differs from its ground by hue alone.
        judge_by_layer((tested != UNTESTED) & (verdicts != SHOWN), grey=False)
        kept = _not_hidden(verdicts)
        # Text that only clips leaves its marks through other objects.
        judged = (layer_of != UNTESTED) & (objects.modes < CLIPPING)
        judged[characters.objects[kept]] = True
        shown = characters if kept.all() else characters[kept]
        sight = Sight(self._scale, whole, bare, shown, verdicts[kept] == DOUBTFUL, judged)
        return sight, is_layered and not kept[on_page].all()

    def _views(self, grey: bool, area: Box[int] | None, left_out: list[Mask]) -> list[View]:
        """With all text, and then without each of these sets of objects."""
        apart = self._apart.tolist()
        withouts = [apart, *(apart + np.flatnonzero(chosen).tolist() for chosen in left_out)]
        return [View(self._size, area, without, grey, rough=True) for without in withouts]


def _longer_sides(boxes: Reals) -> Reals:
    return np.asarray(np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]))


def _is_solid(codes: Indices) -> Mask:
    """Latin letters and figures. A colon or a Chinese character has blank rows of its own."""
    is_figure = (codes >= ord("0")) & (codes <= ord("9"))
    return ((codes | 32) >= ord("a")) & ((codes | 32) <= ord("z")) | is_figure


def _not_hidden(verdicts: Indices) -> Mask:
    """Doubtful characters next to a hidden one are under the edge of its cover, and go with it."""
    is_sure = verdicts != DOUBTFUL
    shown = np.r_[True, verdicts[is_sure] == SHOWN, True]
    before = np.cumsum(is_sure)
    return np.asarray(np.where(is_sure, verdicts == SHOWN, shown[before] & shown[before + 1]), bool)
