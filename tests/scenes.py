"""Seeded surroundings for a page, which should change nothing that is read from it."""

import random
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from drawing import Sheet, font


def page(seed, lines=14):
    """Body text of 26 to 36 pixels, as in a scan at 200 dpi."""
    dice = random.Random(seed)
    size, face = dice.randint(26, 36), dice.choice(["DejaVuSerif", "DejaVuSans", "STIXGeneral"])
    sheet = Sheet(36 * size, round((1.5 * lines + 12) * size), size, face, "RGB")
    sheet.write(3 * size, 2 * size, f"Harbour report {dice.randint(1900, 2020)}", round(1.4 * size))
    top = 5 * size
    for part in range(2):
        leading = dice.uniform(1.25, 1.5)
        top = (
            sheet.paragraph(3 * size, top, 30 * size, lines // 2, seed=2 * seed + part, leading=leading)
            + size
        )
    return sheet


def _noise(dice, size, coarseness):
    width, height = (max(2, side // step) for side, step in zip(size, coarseness, strict=True))
    levels = dice.normal(128, 40, (height, width)).clip(0, 255).astype(np.uint8)
    return np.asarray(Image.fromarray(levels).resize(size, Image.Resampling.BICUBIC), np.float32) - 128


def wood(size, seed):
    dice = np.random.default_rng(seed)
    grain = 0.6 * _noise(dice, size, (4, 50)) + 0.3 * _noise(dice, size, (2, 9))
    return Image.fromarray(((grain[..., None] + 128) * [1.1, 0.75, 0.4]).clip(0, 255).astype(np.uint8))


@cache
def _portrait():
    """matplotlib's sample photograph, cut off above a name badge so that it holds no writing."""
    path = Path(find_spec("matplotlib").origin).parent / "mpl-data/sample_data/grace_hopper.jpg"
    with Image.open(path) as image:
        return image.convert("RGB").crop((0, 0, 512, 480))


def photograph(size, seed):
    """One photograph, tiled at several sizes and angles, so that it has detail as fine as print."""
    dice, ground = random.Random(seed), _portrait().resize(size)
    for _ in range(size[0] * size[1] // 100_000):
        side = dice.randint(150, 600)
        tile = _portrait().resize((side, side)).rotate(90 * dice.randrange(4))
        ground.paste(tile, (dice.randrange(-100, size[0]), dice.randrange(-100, size[1])))
    return ground


def dotted_paper(size, seed):
    dice, ground = random.Random(seed), Image.new("RGB", size, "ivory")
    pitch, radius, pen = dice.randint(20, 50), dice.uniform(1.5, 3.5), ImageDraw.Draw(ground)
    for x in range(0, size[0], pitch):
        for y in range(0, size[1], pitch):
            pen.circle((x, y), radius, (90, 90, 110))
    return ground.filter(ImageFilter.GaussianBlur(0.6))


GROUNDS = [wood, photograph, dotted_paper]


def pasted(image, ground, seed, size=(2400, 1800)):
    """At half size and any angle."""
    dice = random.Random(seed)
    turned = (
        image.convert("RGBA").rotate(dice.uniform(0, 360), Image.Resampling.BICUBIC, expand=True).reduce(2)
    )
    scene = ground(size, seed)
    corner = tuple(dice.randint(0, room - side) for room, side in zip(size, turned.size, strict=True))
    scene.paste(turned, corner, turned)
    return scene


def under_headline(image, seed):
    """Gives the picture and the headline."""
    dice = random.Random(seed)
    word, face = dice.choice(["SALE", "NEWS", "Storm", "VOTE", "Wanted"]), dice.choice(["Sans-Bold", "Serif"])
    size = round(0.9 * image.width / font(100, f"DejaVu{face}").getlength(word) * 100)
    scene = Image.new("RGB", (image.width, image.height + round(1.2 * size)), "white")
    ImageDraw.Draw(scene).text((image.width / 20, 0), word, "black", font(size, f"DejaVu{face}"))
    scene.paste(image, (0, round(1.2 * size)))
    return scene, word


def cases(seeds, lines=14):
    """Each kind of scene for each seed: its name, the picture and the text."""
    for seed in seeds:
        sheet = page(seed, lines)
        for number, ground in enumerate(GROUNDS):
            yield ground.__name__, pasted(sheet.image, ground, 3 * seed + number), sheet.text
        scene, word = under_headline(sheet.image, seed)
        yield "headline", scene, f"{word} {sheet.text}"


def kept_and_gained(got, wanted):
    """As shares of the wanted words."""
    got, wanted = Counter(got.split()), Counter(wanted.split())
    return (got & wanted).total() / wanted.total(), (got - wanted).total() / wanted.total()
