"""Structure from pixels and from a PDF's own text, read with the real models."""

import io

import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from command import invoke
from drawing import font, tilt

SOURCE = """import os


class Cache:
    def __init__(self, size=128):
        self._items = {}

    def get(self, key, default=None):
        for name in self._items:
            if name == key:
                return self._items[name]
        return default


if __name__ == "__main__":
    names = [
        "alpha",
    ]
    print(Cache().get(names[0]))"""
PROSE = [
    "The river carried the winter market past the narrow bridge, and the",
    "people who watched it from the station counted every window that",
    "opened on the harbour.",
]
ROWS = [("Item", "Count", "Price"), ("Nails", "12", "3.50"), ("Rope", "40", "-8.25"), ("Paint", "75", "6.10")]
MARKDOWN = f"""# Harbour Report

{" ".join(PROSE)}

## Winter prices

{" ".join(PROSE)}

| Item | Count | Price |
| --- | --- | --- |
| Nails | 12 | 3.50 |
| Rope | 40 | -8.25 |
| Paint | 75 | 6.10 |
"""


@pytest.fixture(scope="module")
def pdf():
    figure = Figure((7, 7))
    figure.text(0.1, 0.85, "Harbour Report", size=20, weight="bold")
    figure.text(0.1, 0.66, "Winter prices", size=11, weight="bold")
    for row, text in enumerate(PROSE):
        for top in (0.79, 0.62):
            figure.text(0.1, top - 0.03 * row, text, size=11)
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            figure.text(0.1 + 0.25 * column, 0.46 - 0.04 * row, text, size=11)
    figure.savefig(file := io.BytesIO(), format="pdf")
    return file.getvalue()


def test_a_pdf_and_its_scan_give_the_same_markdown(reader, pdf):
    assert reader.read(pdf).to_markdown() == MARKDOWN
    scan = tilt(pypdfium2.PdfDocument(pdf)[0].render(200 / 72).to_pil(), 1)
    assert reader.read(scan).to_markdown() == MARKDOWN
    assert reader.read(scan.transpose(Image.Transpose.ROTATE_90)).to_markdown() == MARKDOWN


def test_the_command_writes_each_format(pdf, tmp_path, model_dir):
    def read(*arguments):
        return invoke(tmp_path, "read", "a.pdf", "--model-dir", model_dir, "--format", *arguments).stdout

    (tmp_path / "a.pdf").write_bytes(pdf)
    assert read("markdown") == MARKDOWN
    assert read("csv").splitlines() == list(map(",".join, ROWS))
    *_, rope, paint = filter(None, read("layout").splitlines())
    assert rope.index("40") == paint.index("75") > 12
    for kind in ("text", "layout", "markdown", "csv"):
        read(kind, "-o", "out")
    names = {path.name for path in (tmp_path / "out").glob("a.*")}
    assert names == {"a.pdf.txt", "a.pdf.layout.txt", "a.pdf.md", "a.pdf.csv"}


def test_a_drawing_outlines_cells(reader, pdf):
    page = reader.read(pdf)
    cell = page.tables[0].cells[4].box
    assert page.draw(pdf).getpixel((round(cell.right), round(cell.middle))) != (255, 255, 255)


@pytest.mark.parametrize(
    ("size", "dark", "numbered"), [(14, False, False), (16, True, True), (24, True, False)]
)
def test_python_from_a_screenshot_compiles(reader, size, dark, numbered):
    face = font(size, "DejaVuSansMono")
    image = Image.new("RGB", (30 * size, 30 * size), (30, 30, 30) if dark else "white")
    pen = ImageDraw.Draw(image)
    for number, line in enumerate(SOURCE.splitlines(), 1):
        y = round(1.45 * size * number)
        pen.text((8, y), f"{number:>2}" * numbered, "grey", face)
        pen.text((8 + 4 * face.getlength("m"), y), line, "gainsboro" if dark else "black", face)
    page = reader.read(image)
    text = page.to_text(layout=True)
    compile(text, "screenshot", "exec")
    assert page.to_markdown() == f"```\n{text}\n```\n"
    got, wanted = ([len(line) - len(line.lstrip()) for line in each.splitlines()] for each in (text, SOURCE))
    assert got == wanted


def test_python_from_a_coloured_editor_compiles(reader, shared):
    compile(reader.read(shared / "faults/reading/editor.png").to_text(layout=True), "editor", "exec")
