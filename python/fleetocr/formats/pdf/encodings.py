"""Pictures in the encodings that a PDF can hold. None changes a pixel.

Metadata stays out. No viewer would show a photograph's location, or its thumbnail from before it was cropped,
so its owner would pass them on unawares.
"""

import io
import struct
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from pikepdf import Dictionary, Name
from PIL import Image
from PIL import TiffImagePlugin as tiff
from zlib_ng import zlib_ng

from fleetocr.core.arrays import Pixels
from fleetocr.formats.pdf import jpeg

# By a PNG's colour type. The others have transparency.
GREY, RGB, PALETTE = 0, 2, 3
# PNG's filter that takes from each byte the one above it.
UP = 2
# With that filter, a scan takes a fifth of the time that Pillow's PNG does, and a twentieth more room.
DEFLATE_LEVEL = 2
JPEG_2000_METADATA = b"uuid", b"uinf", b"xml ", b"asoc"
# Of a TIFF. Viewers lack the one option, which is rows that are not compressed.
GROUP_4_OPTIONS, BLACK_IS_ZERO, LOWEST_BIT_FIRST = 293, 1, 2
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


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
    return Encoded(jpeg.without_metadata(data), frame.width, frame.height, frame.channels, entries)


def from_jpeg_2000(data: bytes, image: Image.Image) -> Encoded | None:
    if image.mode not in ("L", "RGB") or data[4:8] != b"jP  ":
        return None
    boxes, at = [], 0
    while at + 16 <= len(data):
        size, kind, long_size = struct.unpack_from(">I4sQ", data, at)
        size = (long_size if size == 1 else size) or len(data)
        if kind not in JPEG_2000_METADATA:
            boxes.append(data[at : at + size])
        at += max(size, 8)
    entries = {"Filter": Name.JPXDecode, "BitsPerComponent": 8}
    return Encoded(b"".join(boxes), *image.size, len(image.mode), entries)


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
    entries = _filtered_rows(width, 3 if colours == RGB else 1, depth)
    palette = b"".join(chunks[b"PLTE"]) if colours == PALETTE else None
    return Encoded(b"".join(chunks[b"IDAT"]), width, height, 1 if colours == GREY else 3, entries, palette)


def from_group_4(file: bytes, tags: Mapping[int, Any]) -> Encoded | None:
    """None for a TIFF in several strips, as each is coded from a blank row."""
    starts, sizes = tags.get(tiff.STRIPOFFSETS, ()), tags.get(tiff.STRIPBYTECOUNTS, ())
    if len(starts) != 1 or len(sizes) != 1 or tags.get(GROUP_4_OPTIONS):
        return None
    data, width, height = (
        file[starts[0] : starts[0] + sizes[0]],
        tags[tiff.IMAGEWIDTH],
        tags[tiff.IMAGELENGTH],
    )
    if tags.get(tiff.FILLORDER) == LOWEST_BIT_FIRST:
        data = data.translate(_REVERSED_BITS)
    inverted = tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == BLACK_IS_ZERO
    fax = Dictionary(K=-1, Columns=width, Rows=height, BlackIs1=inverted)
    entries = {"Filter": Name.CCITTFaxDecode, "DecodeParms": fax, "BitsPerComponent": 1}
    return Encoded(data, width, height, 1, entries)


def from_pixels(pixels: Pixels) -> Encoded:
    if pixels.shape[2] == 3 and all(np.array_equal(pixels[:, :, 0], pixels[:, :, at]) for at in (1, 2)):
        pixels = pixels[:, :, :1]
    height, width, channels = (pixels := _packed(pixels)).shape
    image = Image.fromarray(pixels if channels == 3 else pixels[:, :, 0])
    colours = [colour for _, colour in image.getcolors(256) or ()]
    if colours and set(colours) <= {0, 255}:
        return _bilevel(image.convert("1", dither=Image.Dither.NONE))
    if colours and channels == 3:
        palette = np.array(colours, np.uint8)
        data = zlib_ng.compress(_places(pixels, palette).data, DEFLATE_LEVEL)
        entries = {"Filter": Name.FlateDecode, "BitsPerComponent": 8}
        return Encoded(data, width, height, channels, entries, palette.tobytes())
    rows, filtered = pixels.reshape(height, -1), np.empty((height, 1 + width * channels), np.uint8)
    filtered[:, 0], filtered[0, 1:] = UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    data = zlib_ng.compress(filtered.data, DEFLATE_LEVEL)
    return Encoded(data, width, height, channels, _filtered_rows(width, channels, 8))


def _packed(pixels: Pixels) -> Pixels:
    """NumPy copies a channel at a time several times as fast as three of each pixel's four bytes."""
    packed = np.empty(pixels.shape, np.uint8)
    for channel in range(pixels.shape[2]):
        packed[:, :, channel] = pixels[:, :, channel]
    return packed


def _places(pixels: Pixels, palette: Pixels) -> Pixels:
    """Of each pixel's colour in the palette."""
    places = np.zeros((256, 256, 256), np.uint8)
    places[*palette.T] = range(len(palette))
    return np.ascontiguousarray(places[*np.moveaxis(pixels, 2, 0)])


def _filtered_rows(width: int, channels: int, depth: int) -> dict[str, Any]:
    rows = Dictionary(Predictor=15, Colors=channels, BitsPerComponent=depth, Columns=width)
    return {"Filter": Name.FlateDecode, "DecodeParms": rows, "BitsPerComponent": depth}


def _bilevel(image: Image.Image) -> Encoded:
    """Group 4 suits print, and Deflate a dithered photograph."""
    image.save(file := io.BytesIO(), "TIFF", compression="group4", strip_size=image.width * image.height)
    file.seek(0)
    fax = from_group_4(file.getvalue(), tiff.TiffImageFile(file).tag_v2)
    entries = {"Filter": Name.FlateDecode, "BitsPerComponent": 1}
    deflated = Encoded(zlib_ng.compress(image.tobytes()), *image.size, 1, entries)
    return fax if fax and len(fax.data) <= len(deflated.data) else deflated
