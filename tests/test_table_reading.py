"""Tables from real files, through the reader."""

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw

from drawing import font, tilt
from pdfs import add_page, picture, saved

ROWS = (
    ("Harbour", "Ships", "Change"),
    ("Leith", "120", "-4.5"),
    ("Great Yarmouth", "", "12.5"),
    ("Poole", "75", "3.25"),
    ("Dover", "348", "16.8"),
)
LEFTS, RIGHT, PITCH = (60, 400, 600), 800, 60


def places():
    return [
        (x + 20, 100 + PITCH * y, text)
        for y, row in enumerate(ROWS)
        for x, text in zip(LEFTS, row, strict=True)
    ]


def rules(ruling):
    ys = [60 + PITCH * y for y in range(len(ROWS) + 1)]
    across = {"full": ys, "partial": [*ys[:2], ys[-1]], "none": []}[ruling]
    down = [(x, ys[0], x, ys[-1]) for x in (*LEFTS, RIGHT) if ruling == "full"]
    return [(LEFTS[0], y, RIGHT, y) for y in across] + down


def scan(ruling):
    image = Image.new("RGB", (860, 420), "white")
    pen = ImageDraw.Draw(image)
    for x, y, text in places():
        pen.text((x, y), text, "black", font(28), anchor="ls")
    for rule in rules(ruling):
        pen.line(rule, "black", 2)
    return image


@pytest.mark.parametrize("ruling", ["full", "partial", "none"])
@pytest.mark.parametrize("degrees", [0, 0.8, -3, 10, 90])
def test_a_scan(reader, ruling, degrees):
    [table] = reader.read(tilt(scan(ruling), degrees)).tables
    assert table.rows == ROWS


@pytest.mark.parametrize("ruling", ["full", "partial", "none"])
def test_a_pdf_with_its_own_text(reader, ruling):
    text = "".join(f"BT /F 28 Tf {x} {420 - y} Td ({text}) Tj ET " for x, y, text in places())
    strokes = "".join(f"{a} {420 - b} m {c} {420 - d} l S " for a, b, c, d in rules(ruling))
    pdf = pikepdf.new()
    add_page(pdf, (430, 210), ".5 0 0 .5 0 0 cm " + text + strokes)
    page = reader.read(saved(pdf))
    assert {line.origin for line in page.lines} == {"pdf"}
    assert [table.rows for table in page.tables] == [ROWS]


def test_the_rules_of_a_picture_in_a_pdf_count(reader):
    pdf = pikepdf.new()
    content = "BT /F 12 Tf 40 300 Td (The ships of the year) Tj ET 430 0 0 210 30 40 cm /I Do"
    add_page(pdf, (500, 340), content, I=picture(pdf, scan("full")))
    page = reader.read(saved(pdf))
    [table] = page.tables
    assert table.rows == ROWS
    # Only a rule puts the cell's corner here, away from its text.
    corner = np.array([30 + LEFTS[0] / 2, 90 + 60 / 2]) * page.dpi / 72
    assert np.abs(table.cells[0].quad[0] - corner).max() < 8


def test_a_receipt(reader, pytestconfig):
    [table] = reader.read(pytestconfig.rootpath / "examples/receipt.png").tables
    assert table.to_csv().splitlines()[:2] == ["Flat white,3.40", "Almond croissant,2.95"]
    assert table.rows[-1] == ("Total", "18.10")
