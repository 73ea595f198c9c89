"""Drawn lines of text, on which a fused plan's weights are rounded and then checked."""

import random
import string

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from fleetocr.core.arrays import Floats

COUNT, WIDTH = 12, 384


def lines_of_text(height: int, channels: int) -> list[Floats]:
    """H x W x C pictures in [-1, 1]. The first is plain; the rest vary in colour, weight, blur and noise."""
    choose = random.Random(0)
    plain = Image.new("RGB", (WIDTH, height), "white")
    ImageDraw.Draw(plain).text((8, height / 2), "Pack my 24 dozen jugs", "black", anchor="lm", font_size=34)
    pictures = [np.asarray(plain, np.float32)]
    for index in range(1, COUNT):
        dark, light = (
            tuple(level + choose.randint(-20, 20) for _ in "rgb")
            for level in (choose.randint(20, 120), choose.randint(180, 250))
        )
        ink, paper = (light, dark) if index % 4 == 0 else (dark, light)
        image = Image.new("RGB", (round(WIDTH * choose.uniform(0.9, 1.6)), height), paper)
        letters = string.ascii_lowercase * 2 + string.ascii_uppercase + string.digits + ".,:-/()$" + " " * 14
        # Text written over text stands in for scripts of denser strokes.
        for _ in range(1 + (index % 5 == 0)):
            ImageDraw.Draw(image).text(
                (choose.randint(0, 16), height * choose.uniform(0.42, 0.58)),
                "".join(choose.choices(letters, k=60)),
                ink,
                anchor="lm",
                font_size=height * choose.uniform(0.45, 0.9),
                stroke_width=index % 3 // 2,
            )
        image = image.resize((WIDTH, height)).filter(ImageFilter.GaussianBlur(choose.uniform(0, 1.2)))
        noise = np.random.default_rng(index).normal(0, index % 3 * 3, (height, WIDTH, 1))
        pictures.append((np.asarray(image) + noise).clip(0, 255).astype(np.float32))
    return [np.ascontiguousarray(picture[..., :channels] / 127.5 - 1) for picture in pictures]
