"""Pictures of known text, for tests and benchmarks."""

import io
import os
import random
import struct
import zlib
from functools import cache

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

import weights

# Moves all text right and down by this many pixels. A test that then fails rests on a marginal reading.
SHIFT = int(os.environ.get("FLEETOCR_TEST_SHIFT", "0"))

VOCABULARY = (  # noqa: SIM905
    "the of and to a in that was for with as on by at from they which were their when there been would more "
    "river market winter garden engine letter harbour morning question village number teacher window paper "
    "station bridge evening mountain journey history answer kitchen forest people water money school street "
    "carried opened found measured watched built changed crossed counted painted followed brought remained "
    "narrow early quiet heavy distant simple bright common several another between through under before"
).split()


@cache
def font(size=32, name="DejaVuSans"):
    """A DejaVu face by name, or "cjk"."""
    return ImageFont.truetype(weights.cjk_font() if name == "cjk" else weights.font(name), size)


def draw(text, size=32, face="DejaVuSans", *, margin=20, ink="black", paper="white", mode="RGB"):
    """A picture just large enough for `text`, which may have several lines."""
    options = {"font": font(size, face), "spacing": size // 2}
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, **options)
    left, top = left - SHIFT, top - SHIFT
    image = Image.new(mode, (int(right - left) + 2 * margin, int(bottom - top) + 2 * margin), paper)
    ImageDraw.Draw(image).text((margin - left, margin - top), text, ink, **options)
    return image


class Sheet:
    """A page to write on. `texts` and `boxes` record each line, in the order written."""

    def __init__(self, width, height, size=20, face="DejaVuSans", mode="L"):
        self.image = Image.new(mode, (width, height), "white")
        self.pen = ImageDraw.Draw(self.image)
        self.size, self.face = size, face
        self.texts, self.boxes = [], []

    @property
    def text(self):
        return "\n".join(self.texts)

    def write(self, x, y, text, size=None, *, face=None, ink="black", anchor="la"):
        """Write one line, and return the box of its ink: left, top, right, bottom."""
        x, y = x + SHIFT, y + SHIFT
        options = {"font": font(size or self.size, face or self.face), "anchor": anchor}
        self.pen.text((x, y), text, ink, **options)
        self.texts.append(text)
        self.boxes.append(self.pen.textbbox((x, y), text, **options))
        return self.boxes[-1]

    def paragraph(self, x, y, width, lines, *, seed=0, justify=False, indent=0, leading=1.4):
        """Write `lines` lines of prose, the last one short, and return the y below them."""
        face = font(self.size, self.face)
        supply = prose(lines * width // self.size, seed).split()
        for number in range(lines):
            last = number == lines - 1
            left = x + (indent if number == 0 else 0)
            room = (x + width - left) * (0.6 if last else 1)
            words = [supply.pop()]
            while face.getlength(" ".join([*words, supply[-1]])) <= room:
                words.append(supply.pop())
            if justify and not last and len(words) > 1:
                self._justified(left, y, room, words)
            else:
                self.write(left, y, " ".join(words))
            y += round(self.size * leading)
        return y

    def _justified(self, x, y, width, words):
        x, y = x + SHIFT, y + SHIFT
        face = font(self.size, self.face)
        gap = (width - sum(map(face.getlength, words))) / (len(words) - 1)
        _, top, _, bottom = self.pen.textbbox((x, y), " ".join(words), face)
        self.texts.append(" ".join(words))
        self.boxes.append((x, top, x + width, bottom))
        for word in words:
            self.pen.text((x, y), word, "black", face)
            x += face.getlength(word) + gap


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(VOCABULARY, k=words))


def tilt(image, degrees):
    """Turn a picture clockwise, on a white ground that holds all of it."""
    return image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def encode(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def encode_pages(images, format, **options):
    first, *rest = images
    return encode(first, format, save_all=True, append_images=rest, **options)


def oriented(orientation):
    """EXIF that says only which way up its picture is."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def word_error_rate(got, wanted):
    """Edits per wanted word, so that order counts."""
    return Levenshtein.distance(got.split(), wanted.split()) / len(wanted.split())


def corners(box):
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def overlap(first, second):
    """Intersection over union of the upright boxes around two quads."""
    a, b = (np.array([np.min(quad, axis=0), np.max(quad, axis=0)]) for quad in (first, second))
    shared = (np.minimum(a[1], b[1]) - np.maximum(a[0], b[0])).clip(0).prod()
    return shared / ((a[1] - a[0]).prod() + (b[1] - b[0]).prod() - shared)
