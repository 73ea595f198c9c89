"""The pixels of a plain 8-bit PNG. Pillow still reads the file, but decodes it more slowly."""

from typing import Any

from PIL import Image, ImageFile
from zlib_ng import zlib_ng

from fleetocr import _native
from fleetocr.core.arrays import Pixels
from fleetocr.errors import CUT_SHORT, InputError

CODEC = "fleetocr.png"
# So many are inflated at a time, which stay in cache until they are unfiltered.
BAND_BYTES = 1 << 17


def is_plain(image: Any) -> bool:
    if image.format != "PNG" or image.info.get("interlace") or len(image.tile) != 1:
        return False
    [tile] = image.tile
    return bool(tile.args == image.mode != "1" and tile.extents in (None, (0, 0, *image.size)))


def hasten_decoding(image: Any, pixels: Pixels) -> None:
    """Have `image.load` fill `pixels`, which are the image's own memory."""
    image.tile = [image.tile[0]._replace(codec_name=CODEC, args=(pixels,))]


class Decoder(ImageFile.PyDecoder):
    def init(self, args: tuple[Any, ...]) -> None:
        self._pixels: Pixels = args[0]
        self._inflater, self._filtered, self._done = zlib_ng.decompressobj(), bytearray(), 0

    def decode(self, buffer: Any) -> tuple[int, int]:
        height, width, channels = self._pixels.shape
        row_bytes, waiting = 1 + width * channels, buffer
        while self._done < height:
            owed = (height - self._done) * row_bytes - len(self._filtered)
            try:
                band = self._inflater.decompress(waiting, min(BAND_BYTES, owed))
                self._filtered += band
                rows = len(self._filtered) // row_bytes
                _native.unfilter_rows(self._filtered, self._pixels, self._done, rows)
            except zlib_ng.error, ValueError:  # type: ignore[misc]
                raise InputError(CUT_SHORT) from None
            del self._filtered[: rows * row_bytes]
            self._done, waiting = self._done + rows, self._inflater.unconsumed_tail
            if not band:
                return len(buffer), 0
        return -1, 0


Image.register_decoder(CODEC, Decoder)
