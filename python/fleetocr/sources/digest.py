"""What tells a file from a later one at the same path."""

import io
import os
from typing import IO

from zlib_ng import zlib_ng

# Of a file over 32 MB only so many blocks count, so that reading one page of it stays quick.
BLOCK, MOST_BLOCKS = 1 << 16, 512


def digest(file: IO[bytes]) -> str:
    """Every read of a path pays for it, and it guards only against accidents, so a checksum serves."""
    position, size, checksum = file.tell(), file.seek(0, os.SEEK_END), 0
    for end in range(size, 0, -max(BLOCK, size // MOST_BLOCKS)):
        checksum = zlib_ng.crc32(file.read(end - file.seek(max(0, end - BLOCK))), checksum)
    if size > BLOCK * MOST_BLOCKS and not isinstance(file, io.BytesIO):
        # An edit between the blocks, as in a redacted scan, shows only in the date.
        checksum = zlib_ng.crc32(b"%d" % os.fstat(file.fileno()).st_mtime_ns, checksum)
    file.seek(position)
    return f"{size:08x}{checksum:08x}"
