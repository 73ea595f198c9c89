"""Whether a JPEG holds all its rows. Given zeros or an early end marker, libjpeg makes up the rest."""

import io
import re

from fleetocr.errors import InputError

END, SCAN = b"\xff\xd9", b"\xff\xda"
_SCAN_HEADER = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e]")
# Encoders write about ten. Each one costs a pass over the whole picture, in a dozen bytes.
MOST_SCANS = 256
# The decoder reads a little past the last row.
LOOK_AHEAD = 16


def is_whole(data: bytes) -> bool:
    end = data.rfind(END)
    return end > data.find(SCAN, max(end, 0)) or fills_its_rows(data.rstrip(b"\0"))


def fills_its_rows(data: bytes) -> bool:
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        image = JpegImageFile(io.BytesIO(data + bytes(LOOK_AHEAD)))
        image.draft(None, (1, 1))
        image.load()
    except OSError, SyntaxError:
        return False
    return True


def check_scans(data: bytes) -> None:
    if len(_SCAN_HEADER.findall(data)) > MOST_SCANS:
        raise InputError(f"it has more progressive scans than the limit of {MOST_SCANS}")
