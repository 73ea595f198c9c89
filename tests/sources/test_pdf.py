"""PDF pages to pixels."""

import struct
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageCms

from drawing import draw, encode
from fleetocr import InputError
from fleetocr.sources import SourceOptions, each_page, only_page
from fleetocr.sources.pdf import renderers
from fleetocr.sources.pdf.page import View
from fleetocr.sources.pdf.profiles import without_srgb_profiles
from pdfs import add_page, form, picture, saved

pytestmark = pytest.mark.filterwarnings("error")


def drawn(*sizes):
    """Pages with a red square in the bottom left corner."""
    pdf = pikepdf.new()
    for size in sizes:
        pdf.add_blank_page(page_size=size).Contents = pdf.make_stream(b"1 0 0 rg 0 0 20 20 re f")
    return pdf


def render(data, **options):
    return only_page(data, SourceOptions(**options)).decode()


def test_pages_keep_their_sizes_rotations_and_colours():
    pdf = drawn((612, 792), (144, 72), (144, 72))
    pdf.pages[2].Rotate = 90
    pages = list(each_page(saved(pdf), SourceOptions(dpi=150), None))
    pictures = [page.decode() for page in pages]
    assert [page.number for page in pages] == [1, 2, 3]
    assert [picture.pixels.shape[:2] for picture in pictures] == [(1650, 1275), (150, 300), (300, 150)]
    assert {picture.dpi for picture in pictures} == {150}
    assert pictures[1].pixels[-1, 0].tolist() == pictures[2].pixels[0, 0].tolist() == [255, 0, 0]


def test_choosing_pages():
    data = saved(drawn(*[(72, 72)] * 3))
    assert [page.number for page in each_page(data, SourceOptions(), range(2, 10**12))] == [2, 3]
    [error] = each_page(data, SourceOptions(), {4})
    assert "its last is page 3" in str(error)
    with pytest.raises(InputError, match="read_many"):
        render(data)


def test_a_scan_is_rendered_at_its_own_resolution_up_to_300_dpi():
    scan = draw("Total 42").convert("1")
    pixels, dpi = render(encode(scan, "PDF", resolution=144))
    assert dpi == 144
    assert np.array_equal(pixels, np.asarray(scan.convert("L"))[:, :, None])
    assert render(encode(scan, "PDF", resolution=600)).dpi == 300
    assert render(saved(drawn((72, 72)))).dpi == 200


def test_passwords():
    data = saved(drawn((72, 72)), encryption=pikepdf.Encryption(user="sésame", owner="other"))
    assert render(data, password="sésame").pixels.shape == (200, 200, 3)
    with pytest.raises(InputError, match="encrypted"):
        render(data)
    with pytest.raises(InputError, match="password is wrong"):
        render(data, password="guess")


@pytest.mark.parametrize("xfa", [False, True])
def test_what_was_typed_into_a_form_is_drawn(xfa):
    pdf = drawn((200, 100))
    name = pikepdf.Name
    field = pdf.make_indirect(
        pikepdf.Dictionary(
            Type=name.Annot, Subtype=name.Widget, FT=name.Tx, T="who", V="Harbour", DA="/Helv 18 Tf 0 g", F=4
        )
    )
    field.Rect = [50, 50, 190, 90]
    pdf.pages[0].Annots = [field]
    pdf.Root.AcroForm = pikepdf.Dictionary(Fields=[field], NeedAppearances=True)
    if xfa:
        pdf.Root.AcroForm.XFA = pdf.make_stream(b"<xdp/>")
    assert render(saved(pdf), dpi=72).pixels[10:50, 50:190].min() < 60


def test_a_huge_page_is_rendered_within_the_limit(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 500_000)
    pixels, dpi = render(saved(drawn((14400, 7000))))
    assert 990_000 < pixels[:, :, 0].size <= 1_000_000
    assert pixels.shape[1] == pytest.approx(200 * dpi, abs=1)


def test_many_threads_may_render():
    data = saved(drawn(*[(72 + at, 72) for at in range(40)]))

    def widths(_):
        return [page.decode().pixels.shape[1] for page in each_page(data, SourceOptions(dpi=72), None)]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(widths, range(8))) == [list(range(72, 112))] * 8


@pytest.mark.parametrize("kind", ["Mask", "SMask"])
@pytest.mark.parametrize("in_form", [False, True])
def test_a_mask_is_rendered_as_finely_as_it_is_stored(kind, in_form):
    pdf, text = pikepdf.new(), draw("Total 42").convert("1", dither=None).resize((200, 75))
    mask = picture(pdf, text, ImageMask=True) if kind == "Mask" else picture(pdf, text, Decode=[1, 0])
    ink = picture(pdf, Image.new("RGB", (2, 2)), **{kind: mask})
    if in_form:
        # Masks of under 500 pixels would count as icons.
        mask.write(text.resize((600, 225)).tobytes())
        mask.Width, mask.Height = 600, 225
        add_page(pdf, (144, 54), "2 0 0 2 0 0 cm /X Do", X=form(pdf, "72 0 0 27 0 0 cm /I Do", I=ink))
    else:
        add_page(pdf, (48, 18), "48 0 0 18 0 0 cm /I Do", I=ink)
    pixels, dpi = render(saved(pdf))
    assert dpi == 300
    assert ((pixels[:, :, 0] > 127) == np.asarray(text.resize(pixels.shape[1::-1]))).mean() > 0.99


def test_letters_cut_out_of_a_coarse_picture_are_not_rendered_coarsely():
    pdf = pikepdf.new()
    outline = "0 0 m 9 0 l 9 9 l 20 9 l 20 20 l 0 20 l 5 9 l h W n"
    for clip in ("", outline):
        add_page(pdf, (72, 72), f"{clip} 72 0 0 72 0 0 cm /I Do", I=picture(pdf, Image.new("L", (2, 2))))
    assert [page.decode().dpi for page in each_page(saved(pdf), SourceOptions(), None)] == [72, 200]


@pytest.mark.parametrize("packing", list(pikepdf.ObjectStreamMode.__members__.values()))
def test_a_page_in_larger_units_is_the_same_page(packing):
    def page(unit, **options):
        pdf = pikepdf.new()
        text = f"{1 / unit} 0 0 {1 / unit} 0 0 cm BT /F 12 Tf 20 30 Td (Total 42) Tj ET"
        add_page(pdf, (288 / unit, 144 / unit), text).UserUnit = unit
        return render(saved(pdf, object_stream_mode=packing), **options)

    for options in ({}, {"dpi": 100}):
        got, wanted = page(8, **options), page(1, **options)
        assert got.dpi == wanted.dpi
        assert np.array_equal(got.pixels, wanted.pixels)


@pytest.mark.parametrize(("size", "dpi"), [(10, 200), (3, 384), (0.1, 600)])
def test_small_type_gets_enough_pixels(size, dpi):
    pdf = pikepdf.new()
    add_page(pdf, (400, 400), f"BT /F {size} Tf 20 30 Td (Total 42) Tj ET")
    assert render(saved(pdf)).dpi == pytest.approx(dpi)


def test_a_huge_page_is_rendered_in_bands_and_in_colour_only_if_it_has_any():
    pdf = pikepdf.new()
    for ink in ("0 g", "1 0 0 rg"):
        add_page(pdf, (14400, 14400), f"{ink} 0 0 7200 14400 re f")
    pages = each_page(saved(pdf), SourceOptions(), None)
    for page, ink in zip(pages, ([0], [255, 0, 0]), strict=True):
        pixels = page.decode().pixels
        assert pixels.shape == (8000, 8000, len(ink))
        assert (pixels[:, 3990] == ink).all() and (pixels[:, 4010] == 255).all()


def test_a_large_file_is_fetched_in_pieces(tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1500, 1500), np.uint8))
    pdf = pikepdf.new()
    for _ in range(3):
        add_page(pdf, (360, 360), "360 0 0 360 0 0 cm /I Do", I=picture(pdf, noise))
    pdf.save(tmp_path / "large.pdf")
    pages = each_page(tmp_path / "large.pdf", SourceOptions(), None)
    assert [np.array_equal(page.decode().pixels[:, :, 0], noise) for page in pages] == [True] * 3


@pytest.mark.parametrize(("side", "dpi"), [(20, 200), (300, 300)])
def test_a_fine_icon_does_not_make_its_page_finer(side, dpi):
    pdf = pikepdf.new()
    icon = picture(pdf, Image.new("L", (1500, 1500), 99))
    add_page(pdf, (612, 792), f"0 0 9 9 re f {side} 0 0 {side} 50 50 cm /I Do", I=icon)
    assert render(saved(pdf)).dpi == dpi


def test_closing_one_reader_leaves_the_renderers_to_another(reader):
    reader.read(saved(drawn((72, 72))))
    idle = list(renderers._pool.idle)
    copy(reader).close()
    assert idle and all(renderer.is_alive() for renderer in idle)


def test_a_view_that_is_rendered_ahead_stands_only_for_its_like():
    pdf = pikepdf.new()
    add_page(pdf, (300, 150), "BT /F 20 Tf 20 30 Td (Total 42) Tj ET")
    source, coarse = only_page(saved(pdf), SourceOptions(dpi=192)), View((400, 200), grey=True, rough=True)
    with source.opened() as page:
        ahead, again = page.render(coarse, coarse)
    with source.opened() as page:
        [bare] = page.render(coarse._replace(without=[0]))
    assert np.array_equal(ahead, again)
    assert (ahead.min(), bare.min()) == (0, 255)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
COLOURS = np.random.default_rng(0).integers(0, 256, (72, 72, 3), np.uint8)


def with_tag(name, data):
    """Little CMS's sRGB, with other data for the tags of this name's last letters."""
    profile, [count] = bytearray(SRGB + data), struct.unpack_from(">I", SRGB, 128)
    for entry in range(132, 132 + 12 * count, 12):
        if profile[entry : entry + 4].endswith(name):
            struct.pack_into(">II", profile, entry + 4, len(SRGB), len(data))
    struct.pack_into(">I", profile, 0, len(profile))
    return bytes(profile)


def tabulated(curve):
    return with_tag(b"TRC", struct.pack(">4s4xI256H", b"curv", 256, *np.rint(65535 * curve).astype(int)))


LEVELS = np.linspace(0, 1, 256)
SRGB_CURVE = np.where(LEVELS < 0.04045, LEVELS / 12.92, ((LEVELS + 0.055) / 1.055) ** 2.4)


def profiled(profile, deflated=True, **entries):
    pdf = pikepdf.new()
    colours = [pikepdf.Name.ICCBased, pdf.make_stream(profile, N=3, **entries)]
    image = picture(pdf, Image.fromarray(COLOURS), ColorSpace=colours)
    add_page(pdf, (72, 72), "72 0 0 72 0 0 cm /P Do", P=image)
    return saved(pdf, compress_streams=deflated)


@pytest.mark.parametrize("deflated", [True, False])
@pytest.mark.parametrize("profile", [SRGB, tabulated(SRGB_CURVE)], ids=["by formula", "by table"])
def test_an_srgb_profile_is_skipped(profile, deflated):
    data = profiled(profile, deflated)
    assert len(without_srgb_profiles(data)) == len(data) and without_srgb_profiles(data) != data
    assert np.array_equal(render(data).pixels, COLOURS)


@pytest.mark.parametrize(
    "profile",
    [tabulated(LEVELS), with_tag(b"rXYZ", struct.pack(">4s4x3i", b"XYZ ", 40000, 20000, 1000))],
    ids=["another curve", "another red"],
)
def test_any_other_profile_is_applied(profile):
    assert np.abs(render(profiled(profile)).pixels.astype(int) - COLOURS).mean() > 5


@pytest.mark.parametrize(
    "data",
    [
        profiled(SRGB[:200]),
        profiled(SRGB.replace(b"chrm", b"A2B0")),
        profiled(SRGB, Alternate=[pikepdf.Name.Lab]),
    ],
    ids=["cut short", "with a table", "with another alternate"],
)
def test_a_profile_that_plain_rgb_may_not_equal_is_left(data):
    assert without_srgb_profiles(data) == data


@pytest.mark.parametrize(
    "call", ["/P Do", "/#50\nDo", "/P%note\nDo", "(50%) pop /P Do", "/# Do /#00 Do /\xe9 Do /P Do"]
)
def test_a_damaged_picture_is_noticed_however_it_is_drawn(call):
    pdf = pikepdf.new()
    cut = picture(pdf, Image.fromarray(COLOURS)).read_raw_bytes()[:-999]
    for content in call, "/P /Q Do":
        add_page(pdf, (72, 72), content, P=picture(pdf, Image.fromarray(COLOURS), cut))
    drawing, other = each_page(
        saved(pdf, stream_decode_level=pikepdf.StreamDecodeLevel.none), SourceOptions(), None
    )
    with pytest.raises(InputError, match="a picture on it is damaged"):
        drawing.decode()
    assert other.decode().pixels.min() == 255
