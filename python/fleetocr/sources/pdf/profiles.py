"""Colour profiles that change nothing.

PDFium draws in sRGB, and knows one of its many profiles. With any other it converts every pixel from sRGB to
sRGB, which takes longer than decoding a picture. A profile that it cannot read, it takes for plain RGB.
"""

import re
import struct
from functools import lru_cache

from zlib_ng import zlib_ng

_THREE_COLOURS = re.compile(rb"/N\s{1,9}3\b[^>]{0,200}>>\s{0,9}stream\r?\n")
_OTHER_ALTERNATE = re.compile(rb"/Alternate(?!\s*/DeviceRGB)")
# In bytes. A longer profile has tables, and the first so many hold its signature.
LONGEST_PROFILE, SIGNED = 1 << 13, 40
# The X, Y and Z of each of sRGB's primaries under a profile's white, and the terms of its curve.
PRIMARIES = {b"r": (0.4361, 0.2225, 0.0139), b"g": (0.3851, 0.7169, 0.0971), b"b": (0.1431, 0.0606, 0.7141)}
POWER, SCALE, OFFSET, SLOPE, KNEE = CURVE = 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045
TOLERANCE = 0.001
# So many of a tabulated curve's entries are compared.
SAMPLES = 32


def without_srgb_profiles(content: bytes) -> bytes:
    """The same PDF, with those profiles made unreadable. Nothing in it moves."""
    parts, done = list[bytes](), 0
    for stream in _THREE_COLOURS.finditer(content):
        start = stream.end()
        entries = content[max(0, start - 400) : start].rpartition(b"obj")[2]
        if start >= done and not _OTHER_ALTERNATE.search(entries) and _is_srgb(_profile_at(content, start)):
            parts += content[done:start], bytes(SIGNED)
            done = start + SIGNED
    return b"".join([*parts, content[done:]])


def _profile_at(content: bytes, start: int) -> bytes:
    data = content[start : start + LONGEST_PROFILE]
    try:
        return zlib_ng.decompressobj().decompress(data, LONGEST_PROFILE)
    except zlib_ng.error:  # type: ignore[misc]
        return data


@lru_cache(8)
def _is_srgb(profile: bytes) -> bool:
    if profile[16:24] != b"RGB XYZ " or profile[36:SIGNED] != b"acsp":
        return False
    try:
        [count] = struct.unpack_from(">I", profile, 128)
        tags = dict(struct.iter_unpack(">4sI4x", profile[132 : 132 + 12 * count]))
        # A table takes the place of the primaries and curves.
        return not any(name.startswith((b"A2B", b"D2B")) for name in tags) and all(
            _are_near(profile, tags[colour + b"XYZ"] + 8, primary)
            and _is_srgb_curve(profile[tags[colour + b"TRC"] :])
            for colour, primary in PRIMARIES.items()
        )
    except KeyError, struct.error:
        return False


def _are_near(data: bytes, start: int, expected: tuple[float, ...]) -> bool:
    numbers = struct.unpack_from(f">{len(expected)}i", data, start)
    return all(abs(number / 65536 - near) < TOLERANCE for number, near in zip(numbers, expected, strict=True))


def _is_srgb_curve(curve: bytes) -> bool:
    if curve.startswith(b"para\0\0\0\0\0\3"):
        return _are_near(curve, 12, CURVE)
    kind, count = struct.unpack_from(">4s4xI", curve)
    if kind != b"curv" or count < SAMPLES:
        return False
    entries = struct.unpack_from(f">{count}H", curve, 12)
    places = range(0, count, count // SAMPLES)
    return all(abs(entries[at] / 65535 - _light(at / (count - 1))) < TOLERANCE for at in places)


def _light(level: float) -> float:
    return float((SCALE * level + OFFSET) ** POWER) if level >= KNEE else SLOPE * level
