"""Ruled tables of long text, through the reader."""

import numpy as np
import pikepdf
import pytest

from drawing import Sheet, tilt, word_error_rate
from pdfs import add_page, saved

CELLS = (
    (
        ("The river carried the winter market", "past the narrow bridge at noon"),
        ("People who watched from the station", "counted every window of the harbour"),
    ),
    (
        ("Another question came to the village", "school before the early train"),
        ("The teacher measured the old garden", "and painted the kitchen of the house"),
    ),
    (
        ("One letter crossed the distant mountain", "and brought an answer to the forest"),
        ("Several people followed the journey", "through the history of their street"),
    ),
)
XS, YS = (40, 540, 1040), (40, 130, 220, 310)
PLACES = [
    (x + 20, y + 38 + 32 * at, text)
    for y, row in zip(YS, CELLS, strict=False)
    for x, cell in zip(XS, row, strict=False)
    for at, text in enumerate(cell)
]
RULES = [(XS[0], y, XS[-1], y) for y in YS] + [(x, YS[0], x, YS[-1]) for x in XS]
TEXT = " ".join(text for _, _, text in PLACES)


def scan(rules=RULES):
    sheet = Sheet(1080, 350, 22, mode="RGB")
    for x, y, text in PLACES:
        sheet.write(x, y, text, anchor="ls")
    for rule in rules:
        sheet.pen.line(rule, "black", 2)
    return sheet.image


@pytest.mark.parametrize("degrees", [0, -3, 90])
def test_a_scan_is_read_cell_by_cell(reader, degrees):
    assert word_error_rate(reader.read(tilt(scan(), degrees)).text, TEXT) < 0.05


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_pdf_is_read_cell_by_cell(reader, rotation):
    text = "".join(f"BT /F 22 Tf {x} {350 - y} Td ({text}) Tj ET " for x, y, text in PLACES)
    strokes = "".join(f"{a} {350 - b} m {c} {350 - d} l S " for a, b, c, d in RULES)
    pdf = pikepdf.new()
    add_page(pdf, (540, 175), ".5 0 0 .5 0 0 cm " + text + strokes)
    pdf.pages[0].Rotate = rotation
    assert reader.read(saved(pdf)).text.split() == TEXT.split()


def test_frames_keep_the_order_of_a_fresh_read(reader):
    tall = np.pad(np.asarray(scan()), ((60, 60), (0, 0), (0, 0)), constant_values=255)
    frames = [tall[top : top + 410] for top in (0, 24, 48)]
    for page in reader.read_frames(frames):
        assert word_error_rate(page.text, TEXT) < 0.05
