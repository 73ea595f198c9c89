"""A PDF page from both its origins."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fleetocr.concurrency.workers import together
from fleetocr.core import geometry
from fleetocr.core.appearance import Graphics
from fleetocr.core.arrays import Floats, Mask, Quads
from fleetocr.layout.appearance import graphics_in, styled
from fleetocr.layout.levelling import quads_of
from fleetocr.pipeline import Pipeline, Stopwatch, assemble, with_graphics
from fleetocr.recognition.alphabet import Alphabet
from fleetocr.results import Line, Page, Timings
from fleetocr.sources import PendingPage
from fleetocr.sources.pdf.page import View
from fleetocr.text_layer.crops import Crop
from fleetocr.text_layer.own import OwnText, own_text
from fleetocr.text_layer.rest import (
    not_repeating,
    on_pictures,
    unless_only_marks,
    with_lone_squares_unread,
    with_printed_pictures,
)


def read_pdf_page(
    pending: PendingPage,
    pipeline: Pipeline,
    alphabet: Alphabet,
    allowed: Mask | None,
    barred: re.Pattern[str] | None,
    min_confidence: float,
) -> Page:
    watch = Stopwatch()
    with watch.stage("decode"), pending.opened() as source:
        if not (own := own_text(source, pipeline.recognizer, alphabet, pipeline.padding, barred)):
            [pixels] = source.render(View())
    if own:
        page = _joined(own, source.width, source.height, pipeline, allowed, min_confidence, watch)
    else:
        page = pipeline.read(pixels, allowed, min_confidence)
    return replace(page, dpi=source.dpi, timings=page.timings._replace(decode=watch["decode"]))


def _joined(
    own: OwnText,
    width: int,
    height: int,
    pipeline: Pipeline,
    allowed: Mask | None,
    min_confidence: float,
    watch: Stopwatch,
) -> Page:
    lines, turns = list(own.lines), own.turns.copy()
    if own.unspelled:
        part, words = own.unspelled
        with watch.stage("recognize"):
            lines += _on_page(pipeline.recognize(part.pixels, part.inside(words), allowed), part, 0)
    if crop := own.rest:
        detector = pipeline.detector.for_part(crop.area.area / (width * height))
        turned, read = replace(pipeline, detector=detector).read_lines(crop.pixels, allowed, watch)
        with watch.stage("order"):
            quads = quads_of(read := unless_only_marks(read))
            read = _on_page(styled(np.rot90(crop.pixels, turned), quads, read), crop, turned)
            read = with_lone_squares_unread(not_repeating(read, lines), lines)
        turns[turned] += sum(len(line.text) for line in read if line.confidence >= min_confidence)
        lines += read
    with watch.stage("order"):
        quarters = int(turns.argmax())
        if quarters:
            lines = _moved(lines, _upright(quads_of(lines), quarters, width, height))
        ordered = partial(assemble, lines, width, height, quarters, pipeline.padding, min_confidence)
        if crop:
            graphics, page = together(partial(_with_graphics_of, crop, turned, quads, read, own), ordered)
        else:
            graphics, page = own.graphics, ordered()
        page = with_graphics(page, graphics, pipeline.padding)
    return replace(page, timings=Timings(**watch))


def _with_graphics_of(crop: Crop, quarters: int, quads: Quads, read: list[Line], own: OwnText) -> Graphics:
    """`quads` are of all that OCR read on the upright crop, and `read` is what was kept, on the page."""
    over = on_pictures(own.lines, own.graphics.pictures)
    others = _upright(crop.inside(quads_of(over)), quarters, crop.area.width, crop.area.height)
    seen = graphics_in(np.rot90(crop.pixels, quarters), np.concatenate([quads, others]))
    return with_printed_pictures(own.graphics, _graphics_on_page(seen, crop, quarters), read + over)


def _on_page(lines: Sequence[Line], crop: Crop, quarters: int) -> list[Line]:
    quads = geometry.from_upright(quads_of(lines), quarters, crop.area.width, crop.area.height)
    return _moved(lines, quads + np.array(crop.area[:2], np.float32))


def _graphics_on_page(graphics: Graphics, crop: Crop, quarters: int) -> Graphics:
    turned = graphics.from_upright(quarters, crop.area.width, crop.area.height)
    corner = np.array(crop.area[:2] * 2, np.float32)
    return Graphics(turned.rules + corner, turned.pictures + corner)


def _moved(lines: Sequence[Line], quads: Quads) -> list[Line]:
    return [replace(line, quad=quad) for line, quad in zip(lines, quads.tolist(), strict=True)]


def _upright(points: Floats, quarters: int, width: int, height: int) -> Floats:
    """From the picture to `np.rot90(picture, quarters)`."""
    return geometry.from_upright(
        points, -quarters % 4, *((height, width) if quarters % 2 else (width, height))
    )
