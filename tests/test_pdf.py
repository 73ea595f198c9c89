"""PDF pages to pixels."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pikepdf
import pytest
from PIL import Image

from drawing import draw, encode
from fleetocr import InputError
from fleetocr.sources import SourceOptions, each_page, only_page

pytestmark = pytest.mark.filterwarnings("error")


def saved(pdf, **options):
    buffer = io.BytesIO()
    pdf.save(buffer, **options)
    return buffer.getvalue()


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


def test_what_was_typed_into_a_form_is_drawn():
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
