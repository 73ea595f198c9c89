"""A PDF page from both its origins."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.appearance import Graphics
from fleetocr.core.arrays import Floats, Mask, Quads
from fleetocr.layout.appearance import graphics_in, styled
from fleetocr.layout.levelling import quads_of
from fleetocr.pipeline import Pipeline, Stopwatch, assemble
from fleetocr.recognition.alphabet import Alphabet
from fleetocr.results import Line, Page, Timings
from fleetocr.sources import PendingPage
from fleetocr.sources.pdf.page import View
from fleetocr.text_layer.own import Crop, OwnText, own_text
from fleetocr.text_layer.rest import not_repeating, on_pictures, unless_only_marks, with_printed_pictures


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
    lines, turns, graphics = list(own.lines), own.turns.copy(), own.graphics
    if own.unspelled:
        crop, quads = own.unspelled
        with watch.stage("recognize"):
            lines += _on_page(pipeline.recognize(crop.pixels, crop.inside(quads), allowed), crop, 0)
    if own.rest:
        detector = pipeline.detector.for_part(own.rest.area.area / (width * height))
        quarters, read = replace(pipeline, detector=detector).read_lines(own.rest.pixels, allowed, watch)
        with watch.stage("order"):
            crop, over = own.rest, on_pictures(own.lines, graphics.pictures)
            pixels, read = np.rot90(crop.pixels, quarters), unless_only_marks(read)
            quads = quads_of(read)
            read = not_repeating(_on_page(styled(pixels, quads, read), crop, quarters), lines)
            others = _upright(crop.inside(quads_of(over)), quarters, crop.area.width, crop.area.height)
            seen = _graphics_on_page(graphics_in(pixels, np.concatenate([quads, others])), crop, quarters)
            graphics = with_printed_pictures(graphics, seen, read + over)
        turns[quarters] += sum(len(line.text) for line in read if line.confidence >= min_confidence)
        lines += read
    with watch.stage("order"):
        quarters = int(turns.argmax())
        if quarters:
            lines = _moved(lines, _upright(quads_of(lines), quarters, width, height))
        page = assemble(lines, width, height, quarters, pipeline.padding, min_confidence)
    return replace(page, graphics=graphics, timings=Timings(**watch))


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
