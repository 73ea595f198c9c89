"""Pages with what a detector tends to lose or to invent: lone marks, row numbers, initials and codes."""

import random

import numpy as np
from PIL import Image

from drawing import Sheet, draw, font, prose

CODE = """int total(items) {
    for (item : items) {
        if (item.count) {
            add(
                item.price
            )
        }
    }
    return sum;
}"""


def table(mark, size, face, *, ruled=False, rows=6, pitch=1.6):
    """Half of its cells hold only the mark."""
    dice, step = random.Random(size), round(pitch * size)
    sheet = Sheet(24 * size, (rows + 2) * step, size, face)
    for row in range(rows):
        y = (row + 1) * step
        sheet.write(size, y, prose(9, row).split()[row % 9].title() + " hill", anchor="lm")
        for column in range(3):
            cell = mark if row and (row + column) % 2 else str(dice.randrange(200, 999))
            sheet.write((14 + 4 * column) * size, y, cell, anchor="rm")
        if ruled:
            sheet.pen.line((0, y + step // 2, 23 * size, y + step // 2), "black")
    for column in range(4 * ruled):
        x = (11 + 4 * column) * size
        sheet.pen.line((x, step // 2, x, (rows + 0.5) * step), "black")
    return sheet


def bullets(mark, size, face, indent=2):
    sheet = Sheet(26 * size, 9 * size, size, face)
    for row in range(4):
        sheet.write(size, (1 + 1.7 * row) * size, mark)
        sheet.write((1 + indent) * size, (1 + 1.7 * row) * size, prose(4, row))
    return sheet


def code(size, face):
    sheet = Sheet(22 * size, 16 * size, size, face)
    for row, line in enumerate(CODE.splitlines()):
        indent = len(line) - len(line.lstrip())
        sheet.write((1 + 0.6 * indent) * size, (1 + 1.35 * row) * size, line.strip())
    return sheet


def numbered(size, face, pitch, first=1, rows=9):
    sheet = Sheet(26 * size, round((rows * pitch + 2) * size), size, face)
    for row in range(rows):
        y = round((1 + pitch * row) * size)
        sheet.write(3 * size, y, str(first + row), anchor="ra")
        if row % 4 != 2:
            sheet.write(5 * size, y, prose(4, row))
    return sheet


def drop_capital(opening, depth, size, face):
    """The capital's top is level with that of the first line, and it stands on the last one beside it."""
    sheet, step = Sheet(36 * size, 10 * size, size, face), round(1.35 * size)
    rows = [opening + " " + prose(4, 9), *(prose(6, row) for row in range(5))]
    height = (depth - 1) * step - font(size, face).getbbox("H", anchor="ls")[1]
    large = round(100 * height / -font(100, face).getbbox("H", anchor="ls")[1])
    sheet.write(size, 2 * size + (depth - 1) * step, opening[0], large, anchor="ls")
    edge = 1.2 * size + font(large, face).getmask(opening[0]).getbbox()[2]
    for at, row in enumerate(rows):
        sheet.write(edge if at < depth else size, 2 * size + at * step, row[not at :].strip(), anchor="ls")
    sheet.texts = rows
    return sheet


def stamp(sheet, text, size, degrees, at, ink="black"):
    """Print a text that is turned anticlockwise, with its top right corner at a point."""
    mask = draw(text, size, sheet.face, margin=2, ink=255, paper=0, mode="L")
    mask = mask.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    sheet.image.paste(ink, (round(at[0] - mask.width), round(at[1])), mask)


def watermarked(size, face, degrees):
    """The watermark lies under the body and reaches into both margins."""
    sheet = Sheet(40 * size, 18 * size, size, face)
    for x, y in ((9, 2), (24, 5), (40, 3), (10, 10), (41, 11)):
        stamp(sheet, "Copy for review", round(1.1 * size), degrees, (x * size, y * size), 195)
    sheet.paragraph(4 * size, 3 * size, 31 * size, 8, seed=size, justify=True, leading=1.6)
    return sheet


def chart(size, face, degrees):
    sheet = Sheet(40 * size, 22 * size, size, face)
    sheet.write(14 * size, size, "Tonnes by month")
    for row, tick in enumerate(("400", "300", "200")):
        sheet.write(2 * size, (4 + 3 * row) * size, tick)
    for at, month in enumerate(("January", "February", "March", "August", "September", "November")):
        stamp(sheet, month, size, degrees, ((9 + 5 * at) * size, 14 * size))
        sheet.texts.append(month)
    return sheet


def qr_code(modules, side, seed):
    dark = np.random.default_rng(seed).random((modules, modules)) < 0.5
    rings = np.abs(np.mgrid[-3:5, -3:5]).max(axis=0)
    for corner in (dark, dark[::-1], dark[:, ::-1]):
        corner[:8, :8] = np.isin(rings, (0, 1, 3))
    return Image.fromarray(np.uint8(255 * ~dark).repeat(side, 0).repeat(side, 1))


def barcode(height, side, seed):
    widths = side * np.random.default_rng(seed).integers(1, 4, 49)
    return Image.fromarray(np.tile(np.uint8(np.arange(49) % 2 * 255).repeat(widths), (height, 1)))


def label(picture, size, face):
    """A picture with text beside it and a number under it."""
    sheet = Sheet(24 * size + picture.width, max(picture.height, 5 * size) + 4 * size, size, face)
    for row in range(3):
        sheet.write(size, (1 + 1.5 * row) * size, prose(3, row))
    sheet.image.paste(picture, (20 * size, size))
    sheet.write(20 * size, 1.3 * size + picture.height, "4071822")
    return sheet
