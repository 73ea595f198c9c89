"""Images as the pages of a searchable PDF."""

import io
from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from drawing import Sheet, draw, encode, oriented
from extraction import check, inked_shares, needs_programs, poppler_texts
from fleetocr import InputError, Page, write_pdf

pytestmark = needs_programs


@pytest.fixture(scope="module")
def picture():
    return draw("winter garden\nriver market", ink="navy", paper="khaki")


def blank_page(image):
    return Page((), *image.size)


def searchable_pdf(pages, source):
    write_pdf(pages, buffer := io.BytesIO(), source=source)
    return buffer.getvalue()


def written(image, data):
    return pikepdf.open(io.BytesIO(searchable_pdf(blank_page(image), data)))


def stored(pdf, index=0):
    return pdf.pages[index].Resources.XObject.Picture


def difference(pdf, image):
    """The mean, between the picture and the page rendered at its size."""
    with pypdfium2.PdfDocument(pdf) as document:
        shown = document[0].render(image.width / document[0].get_width() * (1 - 1e-6)).to_pil()
    return np.abs(np.int16(shown.convert("RGB")) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "JPEG", {}),
        ("L", "JPEG", {"progressive": True}),
        ("CMYK", "JPEG", {}),
        ("RGB", "JPEG2000", {}),
    ],
)
def test_a_jpeg_goes_in_as_it_is(picture, mode, kind, options):
    data = encode(picture.convert(mode), kind, **options)
    with written(picture, data) as pdf:
        assert stored(pdf).read_raw_bytes() == data
    # PDFium shows inks as they print.
    allowed = 20 if mode == "CMYK" else 0.5
    assert difference(searchable_pdf(blank_page(picture), data), Image.open(io.BytesIO(data))) < allowed


@pytest.mark.parametrize("place", ["exif", "xmp", "progressive", "previews"])
def test_a_photograph_s_location_stays_out(picture, place):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Harbour Road"
    options = {
        "exif": {"exif": exif},
        "xmp": {"xmp": b'<rdf:Description exif:GPSLatitude="Harbour Road"/>'},
        "progressive": {"exif": exif, "progressive": True},
        "previews": {"exif": exif.tobytes(), "save_all": True, "append_images": [picture]},
    }[place]
    data = encode(picture, "MPO" if place == "previews" else "JPEG", **options)
    with written(picture, data) as pdf:
        kept = stored(pdf).read_raw_bytes()
    assert b"Harbour Road" in data and b"Harbour Road" not in kept
    assert np.array_equal(Image.open(io.BytesIO(kept)), Image.open(io.BytesIO(data)))


def test_a_thumbnail_and_a_video_stay_out_without_a_location_too(picture):
    plain, thumbnail = encode(picture, "JPEG"), encode(draw("before it was cropped"), "JPEG")
    exif = Image.Exif().tobytes() + thumbnail
    with written(picture, encode(picture, "JPEG", exif=exif, comment="mine") + b"ftypmp42") as pdf:
        assert stored(pdf).read_raw_bytes() == plain


def test_a_jpeg_2000_s_metadata_stays_out(picture):
    plain = encode(picture, "JPEG2000")
    at, box = plain.index(b"jp2c") - 4, b"\0\0\0\x24uuidJpgTiffExif->JP2Harbour Road"
    with written(picture, plain[:at] + box + plain[at:] + box) as pdf:
        assert stored(pdf).read_raw_bytes() == plain


@pytest.mark.parametrize(
    ("mode", "name", "dpi"), [("L", "a.tif", 200), ("RGB", "a.bmp", 200), ("RGBA", "a.png", 196)]
)
def test_a_picture_that_is_given_twice_is_shown_twice(picture, tmp_path, mode, name, dpi):
    picture.convert(mode).save(tmp_path / name, dpi=(200, dpi))
    write_pdf([replace(blank_page(picture), source=str(tmp_path / name))] * 2, buffer := io.BytesIO())
    with pikepdf.open(buffer) as pdf:
        for index in 0, 1:
            shown = pikepdf.PdfImage(stored(pdf, index)).as_pil_image()
            assert np.array_equal(shown.convert(mode), picture.convert(mode))


@pytest.mark.parametrize("shape", [(1, 40, 3), (40, 1, 3), (30, 41, 3), (30, 41)])
def test_noise_keeps_every_pixel(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[:, ::-1]
    image = Image.fromarray(pixels)
    assert difference(searchable_pdf(blank_page(image), pixels), image) == 0


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
def test_a_tiff_s_jpeg_strips_go_in_as_they_are(picture, mode):
    data = encode(picture.convert(mode), "TIFF", compression="jpeg", strip_size=4000)
    with Image.open(io.BytesIO(data)) as image, written(picture, data) as pdf:
        assert len(image.tag_v2[273]) > 3
        assert stored(pdf).Filter == "/DCTDecode"
        assert len(stored(pdf).read_raw_bytes()) < len(data)
        assert difference(searchable_pdf(blank_page(picture), data), image) < 0.5


@pytest.mark.parametrize("tags", [{262: 0}, {262: 1}, {262: 0, 266: 2}, {262: 1, 274: 6}])
@pytest.mark.parametrize("strip_size", [1 << 20, 500])
def test_a_group_4_scan_of_one_strip_is_not_decoded(picture, monkeypatch, tags, strip_size):
    scan = picture.convert("1", dither=Image.Dither.NONE)
    data = encode(scan, "TIFF", compression="group4", tiffinfo=tags, strip_size=strip_size)
    upright = ImageOps.exif_transpose(opened := Image.open(io.BytesIO(data)))
    assert all(opened.tag_v2[tag] == value for tag, value in tags.items() if tag != 274)
    if strip_size > 500:
        monkeypatch.delattr(Image.core, "libtiff_decoder")
    assert difference(searchable_pdf(blank_page(upright), data), upright) == 0


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        *((mode, "PNG", {}) for mode in ("1", "L", "P", "RGB", "RGBA")),
        ("P", "PNG", {"bits": 4}),
        ("P", "GIF", {}),
        ("1", "TIFF", {"compression": "group4"}),
        ("RGB", "TIFF", {"compression": "tiff_lzw"}),
        ("RGB", "WEBP", {}),
        ("L", "BMP", {}),
    ],
)
def test_other_pictures_keep_their_pixels(picture, tmp_path, mode, kind, options):
    data = encode(picture.quantize(16) if mode == "P" else picture.convert(mode), kind, **options)
    write_pdf(blank_page(picture), pdf := tmp_path / "out.pdf", source=data)
    check(pdf)
    assert difference(pdf, Image.open(io.BytesIO(data))) == 0
    if kind == "PNG" and mode != "RGBA":
        assert pdf.stat().st_size < len(data) + 1000


def test_pictures_in_memory(reader, picture, tmp_path):
    pixels = np.asarray(picture)
    sources = (
        (picture, False),
        (pixels, False),
        (pixels[:, :, ::-1], True),
        (io.BytesIO(encode(picture)), False),
    )
    for source, bgr in sources:
        write_pdf(reader.read(source, bgr=bgr), pdf := tmp_path / "out.pdf", source=source, bgr=bgr)
        assert difference(pdf, picture) == 0
        assert poppler_texts(pdf)[0].split() == ["winter", "garden", "river", "market"]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("kind", "options"), [("JPEG", {}), ("PNG", {}), ("TIFF", {}), ("TIFF", {"compression": "jpeg"})]
)
def test_a_picture_stands_as_its_exif_says(picture, orientation, kind, options):
    data = encode(picture, kind, exif=oriented(orientation), **options)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert difference(searchable_pdf(blank_page(upright), data), upright) < 0.5


def test_text_follows_a_turned_photograph(reader, picture, tmp_path):
    picture.rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=oriented(6))
    write_pdf(reader.read(tmp_path / "photo.jpg"), pdf := tmp_path / "out.pdf")
    [(on_ink, covered)] = inked_shares(pdf)
    assert on_ink == 1
    assert covered > 0.85


@pytest.mark.parametrize(
    ("size", "dpi", "points"),
    [
        ((600, 300), (300, 300), (144, 72)),
        ((204, 196), (204, 196), (72, 72)),
        ((96, 192), None, (72, 144)),
        ((96, 192), (1, 1), (72, 144)),
        ((40000, 100), None, (14400, 36)),
        ((1, 2), None, (3, 6)),
    ],
)
def test_a_page_is_as_large_as_the_picture_says(size, dpi, points):
    image = Image.new("L", size)
    with written(image, encode(image, "TIFF", **({"dpi": dpi} if dpi else {}))) as pdf:
        assert list(map(float, pdf.pages[0].MediaBox[2:])) == pytest.approx(points)


def test_a_coarse_fax_is_stretched_by_its_page(reader, tmp_path):
    image = draw("winter garden", 60, mode="L")
    squashed = image.resize((image.width, image.height // 2)).convert("1", dither=Image.Dither.NONE)
    squashed.save(tmp_path / "fax.tif", dpi=(200, 100), compression="group3")
    write_pdf(reader.read(tmp_path / "fax.tif"), path := tmp_path / "out.pdf")
    with pikepdf.open(path) as pdf:
        assert stored(pdf).Height == squashed.height
        assert float(pdf.pages[0].MediaBox[3]) == pytest.approx(squashed.height * 0.72)
    assert next(inked_shares(path))[1] > 0.85


def test_a_bilevel_scan_of_many_pages_stays_small(tmp_path):
    sheets = [Sheet(1700, 1100, size=32) for _ in range(3)]
    for seed, sheet in enumerate(sheets):
        sheet.paragraph(100, 100, 1500, 20, seed=seed)
    first, *rest = images = [sheet.image.convert("1", dither=Image.Dither.NONE) for sheet in sheets]
    first.save(scan := tmp_path / "scan.tif", save_all=True, append_images=rest, compression="group4")
    pages = [replace(blank_page(first), source=str(scan), number=number) for number in (1, 2, 3)]
    write_pdf(pages, pdf := tmp_path / "out.pdf")
    assert pdf.stat().st_size < scan.stat().st_size + 2000
    write_pdf(pages[2], pdf)
    assert difference(pdf, images[2]) == 0


def test_pages_share_a_colour_profile(picture):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    sources = [encode(picture, kind, icc_profile=profile) for kind in ("JPEG", "PNG")]
    write_pdf([blank_page(picture)] * 2, buffer := io.BytesIO(), source=sources)
    with pikepdf.open(buffer) as pdf:
        first, second = (stored(pdf, index).ColorSpace[1] for index in (0, 1))
        assert first.objgen == second.objgen
        assert first.read_bytes() == profile


def test_a_picture_given_for_one_page_serves_whatever_its_number(picture):
    pages = [replace(blank_page(picture), number=number) for number in (5, 9)]
    assert difference(searchable_pdf(pages[0], picture), picture) == 0
    write_pdf(pages, buffer := io.BytesIO(), source=[picture.rotate(180), picture])
    assert difference(buffer.getvalue(), picture.rotate(180)) == 0
    with pytest.raises(InputError, match="no page 5"):
        searchable_pdf(pages, picture)
