"""What tells a file from a later one at the same path."""

import hashlib
import os
from typing import IO

# Of a file over 32 MB only so many blocks count, so that reading one page of it stays quick.
BLOCK, MOST_BLOCKS = 1 << 16, 512


def digest(file: IO[bytes]) -> str:
    position, size = file.tell(), file.seek(0, os.SEEK_END)
    hashed = hashlib.sha256(str(size).encode())
    for end in range(size, 0, -max(BLOCK, size // MOST_BLOCKS)):
        hashed.update(file.read(end - file.seek(max(0, end - BLOCK))))
    file.seek(position)
    return hashed.hexdigest()[:16]
