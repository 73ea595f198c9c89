"""Text that a viewer does not show never comes out, and text that it shows does."""

import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image

from pdfs import form, one_page, picture, text
from readings import found

SHOWN = text("Quarterly report", y=250)
SECRET = text("Secret 4711 plan")
BOX = "35 194 120 20 re f\n"


def resources(pdf, page):
    page.Resources.ExtGState = Dictionary(
        Clear=Dictionary(ca=0),
        Half=Dictionary(ca=0.5),
        Dense=Dictionary(ca=0.99),
        Lighten=Dictionary(BM=Name.Lighten),
        Masked=Dictionary(SMask=Dictionary(S=Name.Luminosity, G=form(pdf, ""))),
    )
    page.Resources.ExtGState.Masked.SMask.G.Group = Dictionary(S=Name.Transparency, CS=Name.DeviceGray)
    off = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="off"))
    pdf.Root.OCProperties = Dictionary(OCGs=[off], D=Dictionary(OFF=[off]))
    page.Resources.Properties = Dictionary(Off=off, NeedsOff=Dictionary(Type=Name.OCMD, OCGs=[off]))
    ramp = Dictionary(FunctionType=2, Domain=[0, 1], C0=[0.2], C1=[0.9], N=1)
    fade = Dictionary(ShadingType=2, ColorSpace=Name.DeviceGray, Coords=[0, 0, 400, 0], Function=ramp)
    cell = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "BBox": [0, 0, 8, 8], "XStep": 8, "YStep": 8}
    hatch = pdf.make_stream(b"0.8 g 0 0 8 8 re f 0.6 g 0 0 8 4 re f", Resources=Dictionary(), **cell)
    page.Resources.Shading, page.Resources.Pattern = Dictionary(Fade=fade), Dictionary(Hatch=hatch)
    blank = Dictionary(Type=Name.Font, Subtype=Name.Type3, FirstChar=32, LastChar=126, Widths=[600] * 95)
    blank.FontMatrix, blank.FontBBox = [0.001, 0, 0, 0.001, 0, 0], [0, 0, 600, 700]
    blank.Encoding = Dictionary(Differences=[97, *(Name(f"/{chr(code)}") for code in range(97, 123))])
    nothing = pdf.make_stream(b"600 0 0 0 600 700 d1")
    blank.CharProcs = Dictionary({f"/{chr(code)}": nothing for code in range(97, 123)})
    page.Resources.Font.Blank = blank
    page.Resources.XObject.Photo = picture(pdf, Image.linear_gradient("L").point(lambda v: 180 + v // 4))
    for name in "Form", "OffForm", "SmallForm":
        page.Resources.XObject[f"/{name}"] = inner = form(pdf, SECRET)
        inner.Resources.Font = page.Resources.Font
    page.Resources.XObject.OffForm.OC = off
    page.Resources.XObject.SmallForm.BBox = [0, 0, 20, 20]


PHOTO = "q 130 0 0 30 30 190 cm /Photo Do Q\n"
HIDDEN = {
    "under a black box": SECRET + BOX,
    "under a white box": SECRET + "1 g " + BOX,
    "under a box that leaves the tips": SECRET + "35 199 120 8 re f",
    "under a thick stroke": SECRET + "16 w 35 204 m 160 204 l S",
    "under a picture": SECRET + PHOTO,
    "under a gradient": SECRET + "35 194 120 20 re W n /Fade sh",
    "under a hatched box": SECRET + "/Pattern cs /Hatch scn " + BOX,
    "under a box that is all but opaque": SECRET + "/Dense gs " + BOX,
    "in the colour of its ground": "0.2 0.4 0.8 rg " + BOX + SECRET,
    "in glyphs that draw nothing": text("Secret 4711 plan", font="Blank"),
    "in a layer that needs one that is off": f"/OC /NeedsOff BDC {SECRET} EMC",
    "in a form under a box": "/Form Do " + BOX,
    "black on black": BOX + SECRET,
    "white on white": "1 g " + SECRET,
    "nearly white on white": "0.99 g " + SECRET,
    "invisible": text("Secret 4711 plan", state="3 Tr"),
    "only a clip": text("Secret 4711 plan", state="7 Tr"),
    "transparent": "/Clear gs " + SECRET,
    "blended away": "1 g " + BOX + "0 g /Lighten gs " + SECRET,
    "masked away": "/Masked gs " + SECRET,
    "clipped": "0 0 30 30 re W n " + SECRET,
    "outside its form": "/SmallForm Do",
    "off the page": text("Secret 4711 plan", x=-300) + text("Secret", y=310) + text("Secret", x=10**9),
    "in a layer that is off": f"/OC /Off BDC {SECRET} EMC",
    "in a form that is off": "/OffForm Do",
    "of no size": text("Secret 4711 plan", size=0),
    "a speck": text("Secret 4711 plan", size=0.2),
    "squeezed to nothing": text("Secret 4711 plan", state="0 Tz"),
    "white behind other text": "1 g " + text("Secret 4711 plan", y=250),
    "invisible over other text": text("Secret 4711 plan", y=250, state="3 Tr"),
}


@pytest.mark.parametrize("way", HIDDEN)
def test_hidden_text_does_not_come_out(reader, way):
    page = reader.read(one_page(f"q {HIDDEN[way]} Q {SHOWN}", change=resources))
    assert found(page) == [("Quarterly report", "pdf")]


VISIBLE = {
    "white on a black box": BOX + "1 g " + SECRET,
    "red on green of the same brightness": "0 0.51 0 rg " + BOX + "1 0 0 rg " + SECRET,
    "on a picture": PHOTO + SECRET,
    "under a highlight": SECRET + "/Half gs 1 1 0 rg " + BOX,
    "struck through": SECRET + "0.8 w 35 203 m 160 203 l S",
    "light grey": "0.8 g " + SECRET,
    "stroked": text("Secret 4711 plan", state="1 Tr 0.3 w"),
    "tiny": text("Secret 4711 plan", size=2),
    "huge": text("Secret 4711 plan", x=10, size=48),
    "in a form": "/Form Do",
    "in fake bold": SECRET + text("Secret 4711 plan", x=40.3) + text("Secret 4711 plan", x=40.6),
    "overprinted in other pieces": SECRET + text("Secret", x=40.3) + text("4711 plan", x=78.3),
    "with a shadow": "0.7 g " + text("Secret 4711 plan", x=40.8, y=199.2) + "0 g " + SECRET,
    "over a white halo": text("Secret 4711 plan", state="1 Tr 1 G 2 w") + SECRET,
}


@pytest.mark.parametrize("way", VISIBLE)
def test_visible_text_comes_out_once(reader, way):
    page = reader.read(one_page(VISIBLE[way], change=resources))
    assert found(page) == [("Secret 4711 plan", "pdf")]


@pytest.mark.parametrize("grey", [0, 1])
@pytest.mark.parametrize("shift", [0, 0.2, 0.4, 0.6])
def test_only_the_covered_part_of_a_line_is_left_out(reader, grey, shift):
    line = text("Paid to Bill Killian, on Monday", x=40 + shift)
    page = reader.read(one_page(f"{line} {grey} g {80.5 + shift} 196 51.7 15 re f"))
    assert page.text.replace(" ,", ",") == "Paid to, on Monday"


def test_a_label_on_a_redaction_does_not_bring_out_what_is_under_it(reader):
    assert reader.read(one_page(SECRET + BOX + "1 g " + text("REDACTED UNDER"))).text == "REDACTED UNDER"


def test_text_under_block_characters_is_hidden(reader):
    page = reader.read(one_page(SHOWN + SECRET + text("█" * 9, x=38, size=15, font="E"), "█"))
    assert page.text.replace("█", "").split() == ["Quarterly", "report"]


@pytest.mark.parametrize("kind", [Name.Redact, Name.Square])
def test_an_annotation_can_cover_text(reader, kind):
    def cover(pdf, page):
        look = Dictionary(N=form(pdf, "0 0 999 999 re f"))
        page.Annots = Array([pdf.make_indirect(Dictionary(Subtype=kind, Rect=[35, 194, 155, 214], AP=look))])

    assert reader.read(one_page(SHOWN + SECRET, change=cover)).text == "Quarterly report"


def test_text_outside_the_crop_box_is_hidden(reader):
    def crop(pdf, page):
        page.CropBox = [20, 230, 300, 290]

    assert reader.read(one_page(SHOWN + SECRET, change=crop)).text == "Quarterly report"


def test_a_replacement_text_does_not_stand_for_what_is_shown(reader):
    content = SHOWN + f"/Span <</ActualText (Secret plan)>> BDC {text('Public notice')} EMC"
    assert reader.read(one_page(content)).text.split() == ["Quarterly", "report", "Public", "notice"]


def test_a_watermark_and_the_lines_that_it_crosses_both_stay(reader):
    mark = "q 0.85 g 0.8 0.6 -0.6 0.8 80 120 cm " + text("DRAFT", 0, 0, 60) + "Q "
    rows = [f"Row {number} holds N2O and some other gases" for number in range(6)]
    page = reader.read(one_page(mark + "".join(text(row, y=240 - 15 * at) for at, row in enumerate(rows))))
    assert sorted(line.text for line in page.lines) == ["DRAFT", *rows]
    assert {line.origin for line in page.lines} == {"pdf"}


@pytest.mark.parametrize("new", ["900", "906", "501"])
def test_a_figure_that_was_whited_out_and_written_anew(reader, new):
    content = text("Total 105") + "1 g 69.9 196 21 15 re f 0 g " + text(new, x=70.012)
    assert reader.read(one_page(content)).text == f"Total {new}"


def test_the_same_figures_in_another_order_are_no_copy(reader):
    assert reader.read(one_page(text("2390") + f"1 g {BOX} 0 g " + text("2930"))).text == "2930"


def test_a_clipped_picture_in_a_moved_form_covers_text(reader):
    def change(pdf, page):
        resources(pdf, page)
        inner = form(pdf, "10 10 70 20 re W n 90 0 0 40 0 0 cm /P Do", P=page.Resources.XObject.Photo)
        inner.Matrix, page.Rotate = [2, 0, 0, 1, 0, 100], 90
        page.Resources.XObject.Cover = inner

    content = SHOWN + SECRET + "1 0 0 1 10 83 cm /Cover Do"
    assert reader.read(one_page(content, change=change)).text == "Quarterly report"
