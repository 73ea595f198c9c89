"""Pages whose lines are made to order, with no picture and no model."""

from dataclasses import replace

import numpy as np

from drawing import corners, font
from fleetocr import Line
from fleetocr.core import words
from fleetocr.core.appearance import Graphics, Style
from fleetocr.layout.sheet import PADDING
from fleetocr.pipeline import assemble

PROSE = (
    "The river carried the winter market past the narrow bridge, and people who had watched it from the "
    "station counted every window that opened on the harbour before the early morning brought another "
    "question to the village school."
)


class Setter:
    """It writes down an A4 page at 20 pixels to the em, from `y`."""

    def __init__(self, width=1200, height=1700):
        self.size, self.lines, self.pictures, self.rules, self.y = (width, height), [], [], [], 250

    def at(self, x, y, text, size=20, *, bold=False, italic=False, mono=False):
        face = font(size, "DejaVuSansMono" if mono else "DejaVuSans")
        edges = np.cumsum([0, *map(face.getlength, text)])
        height = 1.25 * size
        pad = PADDING.ends * height
        shares = ((edges + pad) / (edges[-1] + 2 * pad)).astype(np.float32)
        detail = words.pack_exact(np.stack([shares[:-1], shares[1:]], axis=1), PADDING)
        quad = corners((x - pad, y, x + edges[-1] + pad, y + height))
        style = Style(size, bold, italic, mono)
        self.lines.append(Line(text, 1.0, quad, detail=detail, origin="pdf", style=style))
        return self

    def line(self, text, size=20, *, x=100, **style):
        self.at(x, self.y, text, size, **style)
        self.y += 1.3 * size
        return self

    def skip(self, pixels=24):
        self.y += pixels
        return self

    def prose(self, text=PROSE, size=20, *, x=100, width=900, indent=0, hang=0, after=24):
        row, left = [], x + indent
        for word in text.split():
            if row and left + font(size).getlength(" ".join([*row, word])) > x + width:
                self.line(" ".join(row), size, x=left)
                row, left = [], x + hang
            row.append(word)
        return self.line(" ".join(row), size, x=left).skip(after)

    def table(self, rows, xs=(100, 500, 800)):
        top = self.y - 6
        for row in rows:
            for x, text in zip(xs, row, strict=True):
                if text:
                    self.at(x, self.y, text)
            self.y += 36
        right, bottom = xs[-1] + 200, self.y - 6
        self.rules += [(xs[0] - 10, y, right, y) for y in np.arange(top, bottom + 1, 36)]
        self.rules += [(x, top, x, bottom) for x in (*(x - 10 for x in xs), right)]
        return self.skip()

    def page(self, quarters=0):
        graphics = Graphics(*(np.float32(boxes).reshape(-1, 4) for boxes in (self.rules, self.pictures)))
        width, height = self.size[:: -1 if quarters % 2 else 1]
        return assemble(self.lines, width, height, quarters, PADDING, 0.5, graphics)


def from_pixels(setter, first):
    setter.lines[first:] = [replace(line, origin="ocr") for line in setter.lines[first:]]
    return setter


def scanned(setter):
    """All from pixels, which show a line's size and weight but do not name its font."""
    setter.lines = [replace(line, origin="ocr", style=Style(*line.style[:2])) for line in setter.lines]
    return setter


def kinds(setter):
    return [block.kind for block in setter.page().blocks]


def texts(setter, kind):
    return [block.text for block in setter.page().blocks if block.kind == kind]


def report():
    """One of every kind."""
    setter = Setter().at(100, 60, "Annual report", 16).at(580, 1620, "12", 16)
    setter.line("Rivers", 36, bold=True).skip().prose()
    setter.line("• Apples from the garden").line("• Pears from the market").skip()
    setter.table([("Item", "Count", "Price"), ("Nails", "12", "3.50"), ("Rope", "", "-8.00")])
    setter.line("def total(items):", mono=True).line("return sum(items)", x=148.2, mono=True).skip()
    setter.pictures.append((200, setter.y, 800, setter.y + 200))
    setter.at(400, setter.y + 80, "North", 16).skip(230).line("Figure 1. The harbour").skip().prose()
    return setter.at(100, 1500, "1 As the teacher measured it in the year of the flood.", 16)
