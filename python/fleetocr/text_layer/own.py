"""What is taken from a page while a renderer holds it: its own text, and the pixels for OCR."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fleetocr.core.appearance import Graphics
from fleetocr.core.arrays import Indices, Mask, Pixels, Quads
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding, Reading, Recognizer
from fleetocr.recognition.alphabet import Alphabet
from fleetocr.results import Line
from fleetocr.sources.pdf.contents import Characters, Contents
from fleetocr.sources.pdf.page import PdfPage, View
from fleetocr.text_layer.fonts import in_false_fonts, is_unmapped
from fleetocr.text_layer.graphics import graphics
from fleetocr.text_layer.letters import measure, misshapen, on_a_curve
from fleetocr.text_layer.lines import as_lines, frames
from fleetocr.text_layer.outlines import lettering
from fleetocr.text_layer.rest import area_for_ocr, left_out
from fleetocr.text_layer.setting import Setting, set_lines
from fleetocr.text_layer.signs import with_drawn_signs
from fleetocr.text_layer.styles import Faces, faces
from fleetocr.text_layer.symbols import name_symbols
from fleetocr.text_layer.visibility import Look

# Each rendering goes through all the page's objects.
MOST_CUT_OUTS = 8


class Crop(NamedTuple):
    area: Box[int]
    pixels: Pixels

    def inside(self, quads: Quads) -> Quads:
        return quads - np.array(self.area[:2], np.float32)


@dataclass(frozen=True, slots=True)
class OwnText:
    """On the page as a viewer shows it."""

    lines: list[Line]
    graphics: Graphics
    # How many of its letters are turned by each count of quarters.
    turns: Indices
    # Words whose place is known, but not their text.
    unspelled: tuple[Crop, Quads] | None
    # The page without all those.
    rest: Crop | None


def own_text(
    page: PdfPage,
    recognizer: Recognizer,
    alphabet: Alphabet,
    padding: Padding,
    barred: re.Pattern[str] | None,
) -> OwnText | None:
    """None if the page shows no text of its own that can be trusted."""
    if not (contents := page.contents):
        return None
    look, looks = Look(page, contents, contents.characters), faces(contents)
    # Nearly always all of them show, so they are set while the renderer finds out.
    setting, odd = _set(page, contents, look.characters, None, looks)
    sight = look.sight()
    if sight.shown is not look.characters or sight.doubtful.any():
        setting, odd = _set(page, contents, sight.shown, sight.doubtful, looks)
    if not setting:
        return None
    taken = sight.judged.copy()
    taken[odd] = False
    whole, point = Box(0, 0, page.width, page.height), page.dpi / 72
    outlines = lettering(contents, sight, point)
    if area := area_for_ocr(contents, outlines, taken, whole, point):
        rest = page.start_rendering(View(area=area, without=left_out(sight, taken)))
    setting = with_drawn_signs(setting, contents.objects, outlines, sight)
    letters = setting.letters

    def glance(quads: Quads) -> list[Reading]:
        return recognizer.skim(sight.whole, quads * np.float32(sight.scale))

    def look_closely(quads: Quads) -> list[Reading]:
        return recognizer.recognize(*_cut_out(page, quads))

    fonts = contents.objects.fonts[letters.objects]
    name_symbols(setting, fonts, contents.fonts)
    false = in_false_fonts(setting, fonts, padding, alphabet.known, glance, look_closely)
    unspelled = _whole_words(setting, is_unmapped(letters.codes) | letters.doubtful | false)
    if unspelled.all():
        return None
    begins = setting.begins_line | (unspelled != np.roll(unspelled, 1))
    lines = as_lines(letters[~unspelled], np.flatnonzero(begins[~unspelled]), looks, padding, barred)
    quads = (
        frames(letters[unspelled], np.flatnonzero(begins[unspelled]), padding).quads
        if unspelled.any()
        else None
    )
    quarters = np.round(np.angle(contents.objects.along[letters.objects]) / (np.pi / 2)).astype(int) % 4
    return OwnText(
        list(lines),
        graphics(contents, sight, point),
        np.bincount(quarters, minlength=4),
        None if quads is None else (_around(page, quads), quads),
        Crop(area, *rest()) if area else None,
    )


def _set(
    page: PdfPage, contents: Contents, characters: Characters, doubtful: Mask | None, looks: Faces
) -> tuple[Setting | None, Indices]:
    """The straight lines if there are any, and the objects that are too odd to set, which are left to OCR."""
    if not (count := len(characters.codes)):
        return None, characters.objects
    letters = measure(contents, characters, np.zeros(count, bool) if doubtful is None else doubtful)
    odd = on_a_curve(letters) | misshapen(letters, page.width, page.height)
    straight = letters[~odd] if odd.any() else letters
    return set_lines(straight, looks.monospace) if len(straight) else None, letters.objects[odd]


def _area_of(page: PdfPage, quads: Quads) -> Box[int]:
    """At least a pixel, even of quads that lie just off the page."""
    corners = quads.reshape(-1, 2).clip(0.5, [page.width - 0.5, page.height - 0.5])
    return Box.around(corners.tolist()).outwards()


def _around(page: PdfPage, quads: Quads) -> Crop:
    area = _area_of(page, quads)
    return Crop(area, *page.render(View(area=area)))


def _cut_out(page: PdfPage, quads: Quads) -> tuple[Pixels, Quads]:
    """A few quads that may lie far apart, rendered one under another without the page between them."""
    groups = np.split(quads, len(quads) if len(quads) <= MOST_CUT_OUTS else 1)
    areas = [_area_of(page, group) for group in groups]
    crops = list(map(Crop, areas, page.render(*(View(area=area) for area in areas))))
    tops = np.cumsum([0, *(area.height for area in areas)]).tolist()
    sheet = np.full((tops[-1], max(area.width for area in areas), 3), 255, np.uint8)
    for (area, pixels), top in zip(crops, tops, strict=False):
        sheet[top : top + area.height, : area.width] = pixels
    moved = (
        crop.inside(group) + np.array([0, top], np.float32)
        for crop, group, top in zip(crops, groups, tops, strict=False)
    )
    return sheet, np.concatenate(list(moved))


def _whole_words(setting: Setting, chosen: Mask) -> Mask:
    words = np.cumsum(setting.begins_line | setting.letters.spaced)
    return np.isin(words, words[chosen])
