"""A picture read, and its lines put in the rows and paragraphs that `--psm` asks for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.integrations.pytesseract.config import Mode, Settings
from fleetocr.integrations.pytesseract.lists import restricted
from fleetocr.integrations.pytesseract.pictures import Frame, Picture, frame_of
from fleetocr.layout.grid import level_rows
from fleetocr.layout.sheet import Sheet
from fleetocr.reader import Reader
from fleetocr.results import Line, Page
from fleetocr.sources import Source

type Row = list[Line]

LEAST_CONFIDENCE = 0.5
# A line that takes this share of a picture's height has been cut out by the caller.
TIGHT = 0.75


class Result(NamedTuple):
    # As a viewer shows the picture.
    page: Page
    frame: Frame
    source: Source


def read_picture(reader: Reader, picture: Picture, settings: Settings) -> Result:
    pixels = picture.pending.decode().pixels
    page = _read(reader, pixels, settings)
    paragraphs = _paragraphs(page, settings.mode) if page.lines else []
    rows = ((row, paragraph) for paragraph, rows in enumerate(paragraphs) for row in rows)
    lines = tuple(
        replace(line, row=number, paragraph=paragraph)
        for number, (row, paragraph) in enumerate(rows)
        for line in row
    )
    frame = frame_of(picture, page)
    page = replace(page, lines=lines, number=picture.pending.number)
    return Result(page, frame._replace(dpi=settings.dpi or frame.dpi), picture.source)


def _read(reader: Reader, pixels: Pixels, settings: Settings) -> Page:
    # The gaps between words are read in any case, as they help to tell the characters beside them.
    allowlist, blocklist = settings.whitelist, (settings.blacklist or "").replace(" ", "")
    page = reader.read(pixels, allowlist=allowlist, blocklist=blocklist, min_confidence=LEAST_CONFIDENCE)
    lines, read_again = page.lines, partial(reader.recognize, pixels)
    if settings.mode is Mode.LINE and _is_cut_out(page):
        whole = read_again(allowlist=allowlist, blocklist=blocklist)
        lines = tuple(line for line in whole if line.text and line.confidence >= LEAST_CONFIDENCE) or lines
    if lines and (settings.whitelist or settings.blacklist):
        free = read_again(np.array([line.quad for line in lines]))
        lines = tuple(
            line for line in map(partial(restricted, settings), lines, free, strict=True) if line.text
        )
    return replace(page, lines=lines)


def _is_cut_out(page: Page) -> bool:
    """A detector needs paper around a line, and the recogniser alone must not have much."""
    return not page.lines or (
        not page.rotation and max(line.box.height for line in page.lines) >= TIGHT * page.height
    )


def _paragraphs(page: Page, mode: Mode) -> list[list[Row]]:
    match mode:
        case Mode.PAGE:
            return [_rows(paragraph) for paragraph in page.paragraphs]
        case Mode.COLUMN:
            return list(_at_breaks(_rows_across(page)))
        case Mode.BLOCK:
            return [_rows_across(page)]
        case Mode.VERTICAL_BLOCK:
            return [_rows(page.lines)]
        case Mode.LINE:
            return [[[line for row in _rows_across(page) for line in row]]]
        case Mode.SPARSE:
            return [[[line]] for line in page.lines]


def _rows(lines: tuple[Line, ...]) -> list[Row]:
    return [list(row) for _, row in groupby(lines, lambda line: line.row)]


def _rows_across(page: Page) -> list[Row]:
    return [[piece.line for piece in row] for row in level_rows(Sheet(page).pieces)]


def _at_breaks(rows: list[Row]) -> Iterator[list[Row]]:
    """A row starts a paragraph if none of its lines goes on with one."""
    start, seen = 0, set[int]()
    for at, row in enumerate(rows):
        own = {line.paragraph for line in row}
        if at and seen.isdisjoint(own):
            yield rows[start:at]
            start = at
        seen |= own
    yield rows[start:]
