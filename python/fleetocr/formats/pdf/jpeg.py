"""A JPEG's header, and the strips of a TIFF joined into one JPEG without being decoded."""

import math
import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from PIL import TiffImagePlugin as tiff

from fleetocr.sources.jpeg import END

START = b"\xff\xd8"
# The frames that every viewer decodes. The others are lossless, or coded arithmetically.
BASELINE, EXTENDED, PROGRESSIVE = 0xC0, 0xC1, 0xC2
SCAN, RESTART_INTERVAL = 0xDA, 0xDD
# Comments, and applications' segments other than JFIF's and Adobe's, which say how colours are coded.
METADATA = {*range(0xE1, 0xEE), 0xEF, 0xFE}
# By a TIFF's photometric interpretation, whether its JPEG is in YCbCr: grey, RGB and YCbCr.
TRANSFORMS = {1: 0, 2: 0, 6: 1}


class Frame(NamedTuple):
    width: int
    height: int
    channels: int


def frame_of(data: bytes) -> Frame | None:
    for marker, start, _ in _segments(data):
        if marker in (BASELINE, EXTENDED, PROGRESSIVE):
            depth, height, width, channels = struct.unpack_from(">BHHB", data, start + 4)
            return Frame(width, height, channels) if depth == 8 and height else None
    return None


def without_metadata(data: bytes) -> bytes:
    """The same coded pixels. A phone's previews and video, which follow them, go too."""
    segments = list(_segments(data))
    header = (data[start:end] for marker, start, end in segments if marker not in METADATA)
    coded, _, _ = data[segments[-1][2] :].partition(END)
    return b"".join([START, *header, coded, END])


def joined_strips(file: bytes, tags: Mapping[int, Any]) -> bytes | None:
    """Each strip starts afresh, just as a JPEG does after a restart marker. None if they do not fit so."""
    places = zip(tags.get(tiff.STRIPOFFSETS, ()), tags.get(tiff.STRIPBYTECOUNTS, ()), strict=False)
    strips = [_Strip.of(file[start : start + size]) for start, size in places]
    transform = TRANSFORMS.get(tags.get(tiff.PHOTOMETRIC_INTERPRETATION, 0))
    if not strips or None in strips or transform is None or tags.get(tiff.PLANAR_CONFIGURATION, 1) != 1:
        return None
    first, *rest = (strip for strip in strips if strip)
    across, down = first.block
    interval, height = math.ceil(first.width / across) * (first.height // down), tags[tiff.IMAGELENGTH]
    if (
        any((strip.before, strip.after) != (first.before, first.after) for strip in rest)
        or any(strip.height != first.height for strip in rest[:-1])
        or (rest and (first.height % down or interval > 0xFFFF))
        or not height <= min(0xFFFF, sum(strip.height for strip in (first, *rest)))
        or first.width != tags[tiff.IMAGEWIDTH]
    ):
        return None
    return b"".join(
        [
            START + b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0" + bytes([transform]),
            tags.get(tiff.JPEGTABLES, b"")[len(START) : -len(END)],
            struct.pack(">BBHH", 0xFF, RESTART_INTERVAL, 4, interval) if rest else b"",
            first.before + struct.pack(">H", height) + first.after + first.coded,
            *(bytes([0xFF, 0xD0 + order % 8]) + strip.coded for order, strip in enumerate(rest)),
            END,
        ]
    )


class _Strip(NamedTuple):
    # Its header on either side of the height.
    before: bytes
    after: bytes
    coded: bytes
    width: int
    height: int
    # The pixels that are coded together.
    block: tuple[int, int]

    @staticmethod
    def of(data: bytes) -> _Strip | None:
        segments = {marker: (start, end) for marker, start, end in _segments(data)}
        if not (segments.keys() >= {BASELINE, SCAN} and data.endswith(END)) or RESTART_INTERVAL in segments:
            return None
        (at, end), (scan, coded) = segments[BASELINE], segments[SCAN]
        height, width, channels = struct.unpack_from(">HHB", data, at + 5)
        if data[scan + 4] != channels:
            return None
        factors = data[at + 11 : end : 3] if channels > 1 else b"\x11"
        block = 8 * max(factor >> 4 for factor in factors), 8 * max(factor & 15 for factor in factors)
        return _Strip(data[2 : at + 5], data[at + 7 : coded], data[coded : -len(END)], width, height, block)


def _segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each marker up to the first scan's, with where its segment starts and ends."""
    at, marker = len(START), 0
    while marker != SCAN and at + 4 <= len(data):
        if data[at] != 0xFF or data[at + 1] in (0, 0xFF):
            # Decoders pass over padding and debris.
            at += 1
            continue
        marker, size = struct.unpack_from(">BH", data, at + 1)
        yield marker, at, at + 2 + size
        at += 2 + size
