"""What is taken from a page while a renderer holds it: its own text, and the pixels for OCR."""

import re
from dataclasses import dataclass

import numpy as np

from fleetocr.core.appearance import Graphics
from fleetocr.core.arrays import Indices, Mask, Quads
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding, Recognizer
from fleetocr.recognition.alphabet import Alphabet
from fleetocr.results import Line
from fleetocr.sources.pdf.contents import Characters, Contents
from fleetocr.sources.pdf.page import PdfPage, View
from fleetocr.text_layer.crops import Crop, around
from fleetocr.text_layer.fonts import in_false_fonts, is_unmapped
from fleetocr.text_layer.glyphs import check_glyphs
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
from fleetocr.text_layer.witness import Witness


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

    fonts = contents.objects.fonts[letters.objects]
    name_symbols(setting, fonts, contents.fonts)
    witness = Witness(recognizer, alphabet.known, padding, page, sight)
    glyphs = check_glyphs(setting, fonts, witness)
    false = glyphs.false | in_false_fonts(setting, fonts, glyphs.true, witness)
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
        None if quads is None else (around(page, quads), quads),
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


def _whole_words(setting: Setting, chosen: Mask) -> Mask:
    words = np.cumsum(setting.begins_line | setting.letters.spaced)
    return np.isin(words, words[chosen])
