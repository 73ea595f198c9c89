"""Pages whose lines are curved, as in a photo of an open book."""

import random

import numpy as np
from PIL import Image

from drawing import Sheet, tilt

# Each spans 1, from the left of a page to its right.
SHAPES = {
    "arc": lambda x: 4 * x * (1 - x),
    "arch": lambda x: 1 - 4 * x * (1 - x),
    "wave": lambda x: (1 + np.sin(2 * np.pi * x)) / 2,
    "curl": lambda x: (1 - x) ** 4,
    "lift": lambda x: 1 - x**4,
}


def bent(image, drops):
    """Move each column of a grey picture down by its own distance."""
    pixels, rows = np.asarray(image), np.arange(image.height)
    columns = [np.interp(rows - drop, rows, column) for column, drop in zip(pixels.T, drops, strict=True)]
    return Image.fromarray(np.transpose(columns).round().astype(np.uint8))


def page(seed, flat=False):
    """The name of its shape, the picture and its text. It sags by 0.3 to 1.5 line pitches."""
    dice, shape = random.Random(seed), list(SHAPES)[seed % len(SHAPES)]
    size, face = dice.randint(18, 36), dice.choice(["DejaVuSerif", "DejaVuSans", "STIXGeneral"])
    leading, sag, width = dice.uniform(1.15, 1.6), dice.uniform(0.3, 1.5), dice.randint(22, 36) * size
    sheet, top = Sheet(width + 4 * size, round((15 * leading + 3) * size), size, face), 2 * size
    for part in range(2):
        top = sheet.paragraph(2 * size, top, width, 6, seed=2 * seed + part, leading=leading)
    across = ((np.arange(sheet.image.width) - 2 * size) / width).clip(0, 1)
    drops = sag * leading * size * SHAPES[shape](across if dice.random() < 0.5 else 1 - across)
    image = sheet.image if flat else bent(sheet.image, drops)
    return shape, tilt(image, dice.choice([0, 0, dice.uniform(-12, 12)])), sheet.text
