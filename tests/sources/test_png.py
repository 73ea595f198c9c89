"""Plain PNGs are unfiltered natively, and must come out just as Pillow gives them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from drawing import oriented, png_chunk
from fleetocr import InputError
from fleetocr.sources import SourceOptions, only_page, png

COLOUR_TYPES = {1: 0, 3: 2, 4: 6}


def noise(height, width, channels):
    """Filtered rows. Small steps make the ties that Paeth's predictor must settle in the right order."""
    dice = np.random.default_rng(0)
    rows = dice.choice(np.uint8([0, 1, 2, 255, 254, 90]), (height, 1 + width * channels))
    rows[:, 0] = dice.integers(0, 5, height)
    return rows


def file_of(rows, channels, stream=None, chunk_bytes=8192, after=b""):
    stream = stream or zlib.compress(rows.tobytes())
    header = struct.pack(
        ">IIB4B", rows[0, 1:].size // channels, len(rows), 8, COLOUR_TYPES[channels], 0, 0, 0
    )
    data = [png_chunk(b"IDAT", stream[at : at + chunk_bytes]) for at in range(0, len(stream), chunk_bytes)]
    return b"".join([b"\x89PNG\r\n\x1a\n", png_chunk(b"IHDR", header), *data, after, png_chunk(b"IEND", b"")])


def decoded(source):
    return only_page(source, SourceOptions()).decode().pixels


@pytest.mark.parametrize("channels", COLOUR_TYPES)
@pytest.mark.parametrize(
    ("height", "width", "chunk_bytes"), [(1, 1, 99), (40, 33, 1), (500, 401, 1 << 20), (3, 150_000, 8192)]
)
def test_every_filter_in_any_chunks(monkeypatch, channels, height, width, chunk_bytes):
    data = file_of(noise(height, width, channels), channels, chunk_bytes=chunk_bytes)
    wanted = decoded(Image.open(io.BytesIO(data)))
    monkeypatch.delattr(Image.core, "zip_decoder")
    np.testing.assert_array_equal(decoded(data), wanted)


def test_a_few_bytes_may_inflate_to_many_bands():
    rows = np.zeros((8 * png.BAND_BYTES // 1000, 1000), np.uint8)
    rows[:, 1:] = 200
    assert (decoded(file_of(rows, 1)) == 200).all()


def test_an_orientation_after_the_pixels_counts():
    rows = noise(20, 30, 3)
    turned = decoded(file_of(rows, 3, after=png_chunk(b"eXIf", oriented(6).tobytes()[6:])))
    np.testing.assert_array_equal(turned, np.rot90(decoded(file_of(rows, 3)), -1))


def test_data_beyond_the_last_row_is_not_inflated():
    rows = noise(20, 30, 1)
    longer = file_of(rows, 1, zlib.compress(rows.tobytes() + b"\xff" * 1_000_000))
    np.testing.assert_array_equal(decoded(longer), decoded(file_of(rows, 1)))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda raw: zlib.compress(raw[:-5]),
        lambda raw: zlib.compress(raw)[:-40],
        lambda raw: zlib.compress(b"\x05" + raw[1:]),
        lambda raw: zlib.compress(raw)[:-4] + b"junk",
        lambda raw: b"no zlib stream",
    ],
    ids=["too few rows", "cut", "unknown filter", "checksum", "junk"],
)
def test_damaged_pixels_are_an_error(spoil):
    rows = noise(20, 30, 3)
    with pytest.raises(InputError):
        decoded(file_of(rows, 3, spoil(rows.tobytes())))
