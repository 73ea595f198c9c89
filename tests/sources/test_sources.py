"""Every way to pass a picture gives the same pixels, and every bad one a clear error."""

import gc
import io
import os
import pickle
import socket
import struct
import sys
import threading
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageFile, ImageOps, ImageSequence, TiffImagePlugin

from drawing import draw, encode, encode_pages, oriented, png_chunk
from fleetocr import InputError
from fleetocr.concurrency import heap
from fleetocr.sources import SourceOptions, count_pages, each_page, only_page
from fleetocr.sources.pillow import muted
from fleetocr.sources.pillow_memory import LAYOUTS, copied, shared_memory
from waiting import until

pytestmark = pytest.mark.filterwarnings("error")

PICTURE = draw("Total 42", ink="navy", paper="ivory")
RGB = np.asarray(PICTURE)
GREY = np.asarray(PICTURE.convert("L"))


def pixels(source, **options):
    return only_page(source, SourceOptions(**options)).decode().pixels


def all_pages(sources, numbers=None):
    return [page.decode().pixels for page in list(each_page(sources, SourceOptions(), numbers))]


def distance(got, wanted):
    return np.abs(got.astype(int) - np.atleast_3d(wanted)).mean()


def shades(*levels):
    return [Image.new("L", (30 + level, 20), level) for level in levels]


def test_every_route_gives_the_same_pixels(tmp_path):
    path = tmp_path / "収据 счёт.jpg"
    data = encode(PICTURE)
    path.write_bytes(data)
    just_written = io.BytesIO()
    just_written.write(data)
    reading_end, writing_end = os.pipe()
    os.write(writing_end, data)
    os.close(writing_end)
    with path.open("rb") as file, open(reading_end, "rb") as pipe, Image.open(path) as lazy:
        for source in [path, str(path), data, bytearray(data), memoryview(data), file, pipe, just_written]:
            assert np.array_equal(pixels(source), RGB)
        assert np.array_equal(pixels(lazy), RGB)
        assert not file.closed


@pytest.mark.parametrize(
    "array",
    [
        np.asfortranarray(RGB),
        RGB[::-1, ::-1].copy()[::-1, ::-1],
        RGB.astype(np.uint16) * 257,
        (RGB.astype(np.uint16) * 257).astype(">u2"),
        RGB.astype(np.uint16) << 4,
        np.asarray(PICTURE.convert("RGBA")),
        np.asfortranarray(PICTURE.convert("RGBA")),
        np.asarray(PICTURE.convert("RGBA")).astype(np.uint16) * 257,
        np.dstack([RGB, np.zeros_like(GREY)]),
    ],
)
def test_arrays_of_any_depth_and_strides(array):
    assert np.array_equal(pixels(array), RGB)
    assert np.array_equal(pixels(array, bgr=True), RGB[:, :, ::-1])


def test_plain_arrays_are_not_copied_and_grey_keeps_one_channel():
    assert np.shares_memory(pixels(RGB), RGB)
    for source in [GREY, encode(PICTURE.convert("L")), encode(PICTURE.convert("1"), "TIFF")]:
        assert pixels(source).shape == (*GREY.shape, 1)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "AVIF", "JPEG2000"])
def test_formats(format):
    assert distance(pixels(encode(PICTURE, format)), RGB) < 4


def test_heic(monkeypatch):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(PICTURE).save(buffer)
    assert distance(pixels(buffer), RGB) < 4
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"fleetocr\[heic\].*GPL"):
        pixels(buffer)


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *[(mode, "PNG") for mode in ("1", "P", "LA", "RGBA")],
        *[(mode, "TIFF") for mode in ("1", "P", "CMYK", "YCbCr", "I", "F")],
        ("CMYK", "JPEG"),
        ("1", "BMP"),
        ("1", "PPM"),
    ],
)
def test_pixel_modes(mode, format):
    image = draw("Total 42").convert(mode)
    wanted = np.asarray(image.convert("RGB"))
    assert distance(pixels(encode(image, format)), wanted) < 2
    assert distance(pixels(image), wanted) < 2


def test_a_1_bit_image_drawn_with_ones_is_white():
    assert pixels(Image.new("1", (4, 4), 1)).min() == 255


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_16_bit_grey_is_scaled_not_clipped(format):
    deep = Image.fromarray(GREY.astype(np.uint16) * 257)
    assert distance(pixels(encode(deep, format)), GREY) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_exif_orientation(format, orientation):
    data = encode(PICTURE, format, exif=oriented(orientation))
    wanted = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    assert wanted.shape[0] == (PICTURE.width if orientation > 4 else PICTURE.height)
    assert np.array_equal(pixels(data), wanted)
    assert np.array_equal(pixels(Image.open(io.BytesIO(data))), wanted)


@pytest.mark.parametrize("exif", [b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\x05\0\x12\x01"])
def test_damaged_metadata_is_ignored(exif):
    assert distance(pixels(encode(PICTURE, "JPEG", exif=exif)), RGB) < 4


@pytest.mark.parametrize(("ink", "background"), [("black", 255), ("white", 0), ("yellow", 0), ("gray", 255)])
def test_transparency_gets_a_background_that_contrasts(ink, background):
    image = draw("Total 42", ink=ink, paper=(0, 0, 0, 0), mode="RGBA")
    for source in [encode(image), encode(image.convert("LA")), encode(image, "GIF"), np.asarray(image)]:
        assert (pixels(source)[0, 0] == background).all()


def test_a_bright_shape_does_not_hide_dark_text_beside_it():
    image = Image.new("RGBA", (600, 200))
    image.paste("white", (300, 0, 600, 200))
    image.paste(draw("Total 42", paper=(0, 0, 0, 0), mode="RGBA"))
    assert pixels(image)[0, 0, 0] >= 128


@pytest.mark.parametrize(
    ("format", "options"), [("TIFF", {}), ("TIFF", {"compression": "tiff_lzw"}), ("GIF", {}), ("PNG", {})]
)
def test_several_pages_are_never_dropped(format, options):
    data = encode_pages([Image.new("L", (30, 20), level) for level in (10, 20, 30)], format, **options)
    assert [page[0, 0, 0] for page in all_pages(data)] == [10, 20, 30]
    assert [page[0, 0, 0] for page in all_pages(data, {1, 3, 9})] == [10, 30]
    assert count_pages(data) == 3
    with pytest.raises(InputError, match=r"3 pages.*read_many"):
        pixels(data)


def test_a_tiff_may_mix_sizes_modes_orientations_and_thumbnails():
    first, thumbnail, turned, last = shades(10, 20, 30, 40)
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    turned.encoderinfo = {"tiffinfo": {0x0112: 6}}
    data = encode_pages([first, thumbnail, turned, last.convert("RGB")], "TIFF")
    found = [(page.shape, page[0, 0, 0]) for page in all_pages(data)]
    assert found == [((20, 40, 1), 10), ((60, 20, 1), 30), ((20, 70, 3), 40)]


@pytest.mark.parametrize("unknown", [{"resolution_unit": 1, "resolution": 1}, {"dpi": (0, 0)}])
def test_a_tiffs_page_takes_no_resolution_or_profile_from_another(unknown):
    plain, fax = Image.new("L", (30, 20)), Image.new("L", (30, 20))
    with TiffImagePlugin.AppendingTiffWriter(file := io.BytesIO()) as writer:
        for image, options in (plain, unknown), (fax, {"dpi": (200, 100), "icc_profile": b"of the fax"}):
            image.save(writer, "TIFF", **options)
            writer.newFrame()
        data = file.getvalue()
    first, second = each_page(data, SourceOptions(), None)
    assert [page.decode().pixels.shape for page in (second, first)] == [(40, 30, 1), (20, 30, 1)]
    with first.document.frame(0) as image:
        assert "icc_profile" not in image.info


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_later_page_never_writes_to_an_earlier_one(compression):
    pages = [Image.new("L", (30, 20), level) for level in (10, 20, 30, 40)]
    for page in pages[1::2]:
        page.encoderinfo = {"tiffinfo": {0x0112: 3}}
    data = encode_pages(pages, "TIFF", compression=compression)
    assert [np.unique(page).tolist() for page in all_pages(data)] == [[10], [20], [30], [40]]


def test_a_tiffs_transparency_mask_is_no_page():
    first, mask, last = shades(10, 20, 30)
    mask.encoderinfo = {"tiffinfo": {254: 4}}
    data = encode_pages([first, mask, last], "TIFF")
    photometric = struct.pack("<HHIH", 262, 3, 1, 1)
    before, between, after, rest = data.split(photometric)
    data = before + photometric + between + struct.pack("<HHIH", 262, 3, 1, 4) + after + photometric + rest
    assert [page[0, 0, 0] for page in all_pages(data)] == [10, 30]


@pytest.mark.parametrize(
    ("dpi", "orientation", "shape"),
    [
        ((204, 98), 1, (102, 204)),
        ((100, 200), 1, (49, 408)),
        ((204, 98), 6, (204, 102)),
        ((204, 196), 1, (49, 204)),
        ((300, 1), 1, (49, 204)),
    ],
)
@pytest.mark.parametrize("format", ["TIFF", "PNG"])
def test_pixels_that_are_not_square_are_stretched(format, dpi, orientation, shape):
    data = encode(Image.new("1", (204, 49)), format, dpi=dpi, exif=oriented(orientation))
    assert pixels(data).shape[:2] == pixels(Image.open(io.BytesIO(data))).shape[:2] == shape
    assert sorted(pixels(data, square_pixels=False).shape) == [1, 49, 204]


@pytest.mark.parametrize("format", ["TIFF", "PNG", "BMP", "JPEG"])
def test_a_stretched_picture_keeps_its_ink_however_often_it_is_decoded(format):
    page = only_page(encode(PICTURE, format, dpi=(200, 100)), SourceOptions())
    wanted = np.asarray(PICTURE.resize((PICTURE.width, 2 * PICTURE.height), Image.Resampling.LANCZOS))
    assert distance(page.decode().pixels, wanted) < 4
    assert distance(page.decode().pixels, wanted) < 4


def test_a_damaged_png_fax_is_an_error():
    data = bytearray(encode(PICTURE, dpi=(200, 100)))
    at = data.index(b"IDAT") + 4
    data[at : at + 20] = b"\xff" * 20
    with pytest.raises(InputError, match="damaged"):
        pixels(data)


@pytest.mark.parametrize(("bits", "step"), [(10, 64), (12, 16), (16, 1)])
def test_16_bit_colour_is_scaled_by_the_bits_in_use(bits, step):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in RGB.astype(np.uint16) << bits - 8)
    header = struct.pack(">IIBBBBB", *PICTURE.size, 16, 2, 0, 0, 0)
    data = encode(PICTURE)[:8] + png_chunk(b"IHDR", header) + png_chunk(b"IDAT", zlib.compress(rows))
    assert np.array_equal(pixels(data + png_chunk(b"IEND", b"")), RGB // step * step)


def animation(format, count):
    data = encode_pages((Image.new("L", (8, 8), 5 * at) for at in range(count)), format, lossless=True)
    return list(each_page(data, SourceOptions(), None))


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP", "TIFF"])
def test_frames_may_be_decoded_in_any_order(format):
    pages, order = animation(format, 6), [3, 1, 1, 4, 0, 5, 2]
    assert [pages[at].decode().pixels[0, 0, 0] for at in order] == [5 * at for at in order]


def test_threads_that_wait_for_frames_do_not_rewind_the_animation(monkeypatch):
    pages = animation("GIF", 6)
    document = pages[0].document
    monkeypatch.setattr(document, "_open", lambda: pytest.fail("it was rewound"))
    with ThreadPoolExecutor(5) as pool:
        with document.frame(0):
            decoding = [pool.submit(page.decode) for page in pages[:0:-1]]
            until(lambda: len(document._wanted) >= len(pages))
        assert [each.result().pixels[0, 0, 0] for each in decoding] == [25, 20, 15, 10, 5]


@pytest.mark.parametrize("fault", [np.s_[3, 3], np.s_[3:5, 3:6], np.s_[:, 3], np.s_[::7, ::5]])
def test_a_sensors_faults_do_not_darken_the_picture(fault):
    deep, wanted = GREY.astype(np.uint16) << 2, GREY.copy()
    deep[fault], wanted[fault] = 65535, 255
    assert distance(pixels(deep), wanted) == 0
    assert distance(pixels(Image.fromarray(deep.astype(np.float32))), wanted) < 15


def test_a_phone_jpeg_with_a_second_image_is_one_page():
    data = encode_pages([PICTURE, PICTURE.reduce(4)], "MPO")
    assert distance(pixels(data), RGB) < 4


def test_a_waiting_page_is_safe_from_a_caller_who_reuses_the_source():
    def video():
        frame = np.zeros((4, 4), np.uint8)
        for level in (10, 20):
            frame[:] = level
            yield frame

    frames = ImageSequence.Iterator(Image.open(io.BytesIO(encode_pages(shades(10, 20), "TIFF"))))
    for sources in (video(), frames):
        assert [page[0, 0, 0] for page in all_pages(sources)] == [10, 20]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "empty"),
        (b"Dear reader,", "not a PDF or an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a PDF or an image"),
        (b"%PDF-1.7\n", "damaged"),
        ("no-such-file.png", "no-such-file.png: No such file"),
        (".", "directory"),
        (io.StringIO("text"), "'rb'"),
        (None, "pass a path"),
        (["a.png"], "read_many"),
        (RGB / 255, "float64.*uint8"),
        (GREY > 0, "bool.*uint8"),
        (RGB.transpose(2, 0, 1), "height x width x 3"),
        (np.zeros(9, np.uint8), "bytes of an encoded file"),
        (RGB[:0], "no pixels"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(InputError, match=message):
        pixels(source)


def test_a_url_is_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(InputError, match="URLs are not fetched"):
            pixels(f"https://127.0.0.1:{server.getsockname()[1]}/a.png")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "AVIF", "JPEG2000"])
@pytest.mark.parametrize("kept", [0.02, 0.6])
def test_a_truncated_file_is_an_error_that_names_it(tmp_path, format, kept):
    data = encode(PICTURE, format)
    path = tmp_path / "cut"
    path.write_bytes(data[: max(16, int(len(data) * kept))])
    with pytest.raises(InputError, match="cut: it is damaged or cut short") as caught:
        pixels(path)
    assert pickle.loads(pickle.dumps(caught.value)).source == str(path)


def test_a_huge_image_is_refused_from_its_header():
    data = bytearray(encode(PICTURE))
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="60000x60000 pixels is over the limit of 179 megapixels"):
        pixels(data)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "GIF"])
def test_the_limit_is_pillows_own_and_no_warning_comes_below_it(monkeypatch, format):
    data = encode(PICTURE.convert("P"), format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", GREY.size // 2 + 1)
    assert pixels(data).shape == RGB.shape
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", GREY.size // 2 - 1)
    for source in (data, RGB, PICTURE):
        with pytest.raises(InputError, match="over the limit"):
            pixels(source)


def test_muting_pillow_leaves_the_applications_warnings_alone():
    with warnings.catch_warnings(record=True, action="always") as caught:
        with muted():
            warnings.warn("ours", stacklevel=1)
            other = threading.Thread(target=warnings.warn, args=["another thread's"])
            other.start()
            other.join()
        warnings.warn("later", stacklevel=1)
    assert [str(warning.message) for warning in caught] == ["another thread's", "later"]


def test_reading_leaves_the_warning_filters_as_they_were():
    before = list(warnings.filters)
    pixels(encode(PICTURE))
    with pytest.raises(InputError):
        pixels(encode(PICTURE)[:100])
    assert warnings.filters == before


def test_pillows_warnings_on_another_thread_stay_errors(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", GREY.size - 1)
    with muted(), ThreadPoolExecutor() as pool, pytest.raises(Image.DecompressionBombWarning):
        pool.submit(Image.open, io.BytesIO(encode(PICTURE))).result()


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        *((mode, "TIFF") for mode in LAYOUTS if mode != "RGBX"),
        *((mode, format) for mode in ("L", "RGB") for format in ("PNG", "JPEG", "BMP", "PPM")),
    ],
)
def test_pillows_private_call_still_decodes_into_our_array(mode, format):
    data = encode(PICTURE.convert(mode), format)
    reference, image = (Image.open(io.BytesIO(data)) for _ in range(2))
    wanted = np.atleast_3d(reference.convert("L") if mode == "1" else reference)
    array, memory = shared_memory(image, will_fill=False)
    image.im = memory
    image.load()
    assert image.im is memory
    assert np.array_equal(array, wanted)
    assert np.array_equal(copied(reference), wanted)


@pytest.fixture
def no_spare_block():
    """An earlier test's picture would become the spare one whenever it was collected."""
    gc.collect()
    heap.trim()


def large(level, format, **options):
    return encode(Image.new("RGB", (1100, 1000), (level,) * 3), format, **options)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_large_pictures_memory_is_used_again_only_when_no_view_of_it_is_left(no_spare_block, format):
    first = pixels(large(50, format))
    address, corner = first.ctypes.data, first[::-1][:9, :9].T
    del first
    second = pixels(large(100, format))
    assert (corner == 50).all() and (second == 100).all()
    del corner
    # This would take the place of a block that had only been freed.
    _ = np.empty(4 * 1100 * 1000, np.uint8)
    assert pixels(large(150, format)).ctypes.data == address


def test_a_picture_that_ends_early_shows_nothing_of_the_last_one(no_spare_block, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    heap.recycled(5_000_000).fill(77)
    data = large(200, "PNG")
    assert np.unique(pixels(data[: len(data) // 2])).tolist() == [0, 200]
