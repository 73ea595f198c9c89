"""Pictures in the encodings that a PDF can hold. None loses anything."""

import io
import struct
import zlib
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from pikepdf import Dictionary, Name
from PIL import Image
from PIL.TiffImagePlugin import STRIPBYTECOUNTS, STRIPOFFSETS, TiffImageFile

from fleetocr.core.arrays import Pixels
from fleetocr.formats.pdf import jpeg

# By a PNG's colour type. The others have transparency.
GREY, RGB, PALETTE = 0, 2, 3


class Encoded(NamedTuple):
    data: bytes
    width: int
    height: int
    channels: int
    # Of the picture's dictionary.
    entries: dict[str, Any]
    palette: bytes | None = None


def from_jpeg(data: bytes, inverted: bool = False) -> Encoded | None:
    """None for the rare kinds that viewers lack."""
    if not (frame := jpeg.frame_of(data)):
        return None
    entries = {"Filter": Name.DCTDecode, "BitsPerComponent": 8} | ({"Decode": [1, 0] * 4} if inverted else {})
    return Encoded(data, frame.width, frame.height, frame.channels, entries)


def from_jpeg_2000(data: bytes, image: Image.Image) -> Encoded | None:
    entries = {"Filter": Name.JPXDecode, "BitsPerComponent": 8}
    is_plain = image.mode in ("L", "RGB") and data[4:8] == b"jP  "
    return Encoded(data, *image.size, len(image.mode), entries) if is_plain else None


def from_png(data: bytes) -> Encoded | None:
    """A PDF can take a PNG's rows as they are, unless they are interlaced, transparent or very deep."""
    chunks, at = defaultdict(list), 8
    while at + 8 <= len(data) and b"IEND" not in chunks:
        size, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind].append(data[at + 8 : at + 8 + size])
        at += size + 12
    width, height, depth, colours, _, _, interlaced = struct.unpack_from(">IIBBBBB", chunks[b"IHDR"][0])
    if interlaced or depth > 8 or colours not in (GREY, RGB, PALETTE) or {b"tRNS", b"acTL"} & chunks.keys():
        return None
    rows = Dictionary(Predictor=15, Colors=3 if colours == RGB else 1, BitsPerComponent=depth, Columns=width)
    entries = {"Filter": Name.FlateDecode, "DecodeParms": rows, "BitsPerComponent": depth}
    palette = b"".join(chunks[b"PLTE"]) if colours == PALETTE else None
    return Encoded(b"".join(chunks[b"IDAT"]), width, height, 1 if colours == GREY else 3, entries, palette)


def from_pixels(pixels: Pixels) -> Encoded:
    if pixels.shape[2] == 3 and all(np.array_equal(pixels[:, :, 0], pixels[:, :, at]) for at in (1, 2)):
        pixels = pixels[:, :, :1]
    image = Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[:, :, 0])
    colours = {colour for _, colour in image.getcolors(256) or ()}
    if colours and colours <= {0, 255}:
        return _bilevel(image.convert("1", dither=Image.Dither.NONE))
    if colours and image.mode == "RGB":
        image = image.quantize(len(colours))
    # On a scan, the usual level takes three times as long and saves nothing.
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    encoded = from_png(png.getvalue())
    assert encoded
    return encoded


def _bilevel(image: Image.Image) -> Encoded:
    """Group 4 suits print, and Deflate a dithered photograph."""
    image.save(file := io.BytesIO(), "TIFF", compression="group4", strip_size=image.width * image.height)
    file.seek(0)
    tags = TiffImageFile(file).tag_v2
    [start], [size] = tags[STRIPOFFSETS], tags[STRIPBYTECOUNTS]
    fax = Dictionary(K=-1, Columns=image.width, Rows=image.height, BlackIs1=True)
    ways: list[tuple[bytes, dict[str, Any]]] = [
        (file.getvalue()[start : start + size], {"Filter": Name.CCITTFaxDecode, "DecodeParms": fax}),
        (zlib.compress(image.tobytes()), {"Filter": Name.FlateDecode}),
    ]
    data, entries = min(ways, key=lambda way: len(way[0]))
    return Encoded(data, *image.size, 1, entries | {"BitsPerComponent": 1})
