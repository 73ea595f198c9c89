"""The frames of a GIF. Pillow takes the end of a file that was cut short for the end of its frames."""

import os
from typing import IO

IMAGE, EXTENSION, TRAILER = b",", b"!", b";"


def count_frames(file: IO[bytes]) -> tuple[int, bool]:
    """How many frames are whole, and whether the file's trailer follows them."""
    file.seek(0)
    _skip_palette(file, file.read(13)[10:11])
    frames = 0
    while (kind := file.read(1)) not in (b"", TRAILER):
        if kind == IMAGE:
            _skip_palette(file, file.read(9)[8:])
        elif kind != EXTENSION:
            continue
        file.read(1)
        while (length := file.read(1)) not in (b"", b"\0"):
            file.seek(length[0], os.SEEK_CUR)
        frames += kind == IMAGE and length == b"\0"
    return frames, kind == TRAILER


def _skip_palette(file: IO[bytes], flags: bytes) -> None:
    if flags and flags[0] & 0x80:
        file.seek(6 << (flags[0] & 7), os.SEEK_CUR)
