"""Screens of known text, for tests and benchmarks."""

import random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from drawing import font, prose
from scenes import photograph


class Theme(NamedTuple):
    paper: tuple
    ink: tuple
    panel: tuple
    face: str
    size: int
    leading: float


LIGHT = Theme((255, 255, 255), (20, 20, 20), (228, 230, 235), "DejaVuSans", 16, 1.5)
DARK = Theme((30, 30, 30), (190, 195, 200), (50, 52, 58), "DejaVuSansMono", 15, 1.4)
SEPIA = Theme((250, 240, 218), (90, 70, 50), (222, 208, 180), "DejaVuSerif", 18, 1.35)
SLATE = Theme((40, 44, 52), (171, 178, 191), (33, 37, 43), "DejaVuSansMono-Bold", 17, 1.25)
NIGHT = Theme((0, 43, 54), (131, 148, 150), (7, 54, 66), "STIXGeneral", 19, 1.3)
MIST = Theme((236, 239, 244), (46, 52, 64), (216, 222, 233), "DejaVuSans", 14, 1.4)


def written(pixels, x, y, text, theme=LIGHT, *, ink=None, size=None):
    """A copy with one more line."""
    image = Image.fromarray(pixels)
    ImageDraw.Draw(image).text((x, y), text, ink or theme.ink, font(size or theme.size, theme.face))
    return np.array(image)


def sentence(width, theme, seed):
    words = prose(width // theme.size, seed).split()
    while font(theme.size, theme.face).getlength(" ".join(words)) > width:
        words.pop()
    return " ".join(words)


def document(width, height, theme=LIGHT, seed=0, *, pictures=False):
    """Paragraphs of prose, from top to bottom."""
    dice, image = random.Random(seed), Image.new("RGB", (width, height), theme.paper)
    pen, step, y = ImageDraw.Draw(image), round(theme.size * theme.leading), theme.size
    while y < height - step:
        for left in reversed(range(dice.randint(3, 7))):
            if y < height - step:
                text = sentence(int((width - 40) * (1 if left else 0.6)), theme, dice.random())
                pen.text((20, y), text, theme.ink, font(theme.size, theme.face))
            y += step
        y += step
        if pictures and dice.random() < 0.25:
            image.paste(photograph((width // 3, 8 * step), dice.random()), (20, y))
            y += 9 * step
    return np.array(image)


def listing(lines, seed):
    dice = random.Random(seed)
    forms = [
        "def {0}_{1}({2}, {3}=None):",
        "    {0} = {1}.{2}({3}, {4})",
        "    if {0}[{4}] > {1}:",
        "        {0}_{1} += {2}({3})",
        "    return {0} * {4} + {1}",
    ]
    return [
        forms[at % len(forms)].format(*prose(4, dice.random()).split(), dice.randrange(100))
        for at in range(lines)
    ]


class Desktop:
    """A menu, a list of files, a document, a table of figures, a clock, and room to type."""

    def __init__(self, theme=LIGHT, seed=0, *, code=False):
        self.theme, dice = theme, random.Random(seed)
        image = Image.new("RGB", (1920, 1080), theme.paper)
        pen, step = ImageDraw.Draw(image), round(theme.size * theme.leading)

        def write(x, y, text):
            pen.text((x, y), text, theme.ink, font(theme.size, theme.face))

        for panel in (0, 0, 1920, 36), (0, 36, 260, 1040), (0, 1040, 1920, 1080), (1400, 36, 1404, 1040):
            pen.rectangle(panel, theme.panel)
        for at, name in enumerate(["File", "Edit", "View", "Window", "Help"]):
            write(20 + 110 * at, 8, name)
        for at in range(22):
            write(24, 60 + 34 * at, f"{prose(1, dice.random())}.txt")
        for at in range(16):
            write(1440, 70 + 36 * at, prose(2, dice.random()))
            write(1780, 70 + 36 * at, f"{dice.uniform(10, 9999):.2f}")
            pen.line((1430, 98 + 36 * at, 1890, 98 + 36 * at), theme.panel)
        image.paste(photograph((440, 300), seed), (1440, 700))
        rows = listing(28, seed) if code else [sentence(1050, theme, dice.random()) for _ in range(28)]
        for at, text in enumerate(rows):
            write(300, 60 + step * at, text)
        self.pixels, self.caret, self.step = np.array(image), (300, 60 + step * len(rows)), step

    def showing(self, typed="", *, cursor=False, clock="12:00"):
        image, theme, (x, y) = Image.fromarray(self.pixels), self.theme, self.caret
        pen, face = ImageDraw.Draw(image), font(theme.size, theme.face)
        pen.text((1840, 1050), clock, theme.ink, face)
        for at, row in enumerate(rows := typed.split("\n")):
            pen.text((x, y + at * self.step), row, theme.ink, face)
        if cursor:
            x, y = x + face.getlength(rows[-1]) + 1, y + (len(rows) - 1) * self.step
            pen.line((x, y, x, y + 1.2 * theme.size), theme.ink)
        return np.array(image)


def scrolled(page, top, height, theme=LIGHT):
    """A window on a tall page, between a title bar and a margin that stay where they are."""
    frame = np.empty((height, page.shape[1] + 80, 3), np.uint8)
    frame[:] = theme.panel
    frame[40:, 40:-40] = page[top : top + height - 40]
    frame[:40] = written(frame[:40], 40, 8, "Harbour report", theme)
    return frame
