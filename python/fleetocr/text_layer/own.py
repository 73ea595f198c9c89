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
from fleetocr.sources.pdf.page import PdfPage, View
from fleetocr.text_layer import visibility
from fleetocr.text_layer.fonts import in_false_fonts, is_unmapped
from fleetocr.text_layer.graphics import graphics
from fleetocr.text_layer.letters import measure, on_a_curve
from fleetocr.text_layer.lines import as_lines, frames
from fleetocr.text_layer.rest import area_for_ocr, left_out
from fleetocr.text_layer.setting import Setting, set_lines
from fleetocr.text_layer.styles import faces

# Where the Symbol and Wingdings fonts keep the dots, squares and arrows that word processors list with.
SYMBOL_BULLETS = 0xF06C, 0xF06E, 0xF076, 0xF09F, 0xF0A7, 0xF0B7, 0xF0D8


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
    sight = visibility.look(page, contents)
    if not len(sight.shown.codes):
        return None
    letters = measure(contents, sight.shown, sight.doubtful)
    curved = on_a_curve(letters)
    taken = sight.judged.copy()
    taken[letters.objects[curved]] = False
    if not len(letters := letters[~curved]):
        return None
    looks, whole, point = faces(contents), Box(0, 0, page.width, page.height), page.dpi / 72
    if area := area_for_ocr(contents, sight, taken, whole, point):
        rest = page.start_rendering(View(area=area, without=left_out(sight, taken)))
    setting = set_lines(letters, looks.monospace)
    letters = setting.letters

    def around(quads: Quads) -> Crop:
        area = Box.around(quads.reshape(-1, 2).tolist()).outwards().within(whole)
        return Crop(area, *page.render(View(area=area)))

    def glance(quads: Quads) -> list[Reading]:
        return recognizer.skim(sight.whole, quads * np.float32(sight.scale))

    def look_closely(quads: Quads) -> list[Reading]:
        crop = around(quads)
        return recognizer.recognize(crop.pixels, crop.inside(quads))

    _name_bullets(setting)
    fonts = contents.objects.fonts[letters.objects]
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
        None if quads is None else (around(quads), quads),
        Crop(area, *rest()) if area else None,
    )


def _name_bullets(setting: Setting) -> None:
    """A symbol font's sign that stands alone before the words of a row is a bullet."""
    letters = setting.letters
    leads = setting.begins_line & np.roll(letters.spaced | setting.begins_line, -1)
    letters.codes[leads & np.isin(letters.codes, SYMBOL_BULLETS)] = ord("•")


def _whole_words(setting: Setting, chosen: Mask) -> Mask:
    words = np.cumsum(setting.begins_line | setting.letters.spaced)
    return np.isin(words, words[chosen])
