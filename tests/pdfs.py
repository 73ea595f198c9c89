"""PDFs made to order."""

import io
import zlib
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags
from pikepdf import Dictionary, Name, Pdf


def saved(pdf, **options):
    buffer = io.BytesIO()
    pdf.save(buffer, **options)
    return buffer.getvalue()


def add_page(pdf, size, content, **xobjects):
    """The font F is Helvetica."""
    page = pdf.add_blank_page(page_size=size)
    page.Contents = pdf.make_stream(content.encode())
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    page.Resources = Dictionary(Font=Dictionary(F=font), XObject=Dictionary(**xobjects))
    return page


def picture(pdf, image, data=None, **entries):
    """A PIL image as a PDF's. `data` stands in for its deflated pixels."""
    stream = pdf.make_stream(b"")
    stream.write(data or zlib.compress(image.tobytes()), filter=entries.pop("Filter", Name.FlateDecode))
    stream.Subtype, stream.Width, stream.Height = Name.Image, *image.size
    stream.BitsPerComponent = 1 if image.mode == "1" else 8
    if "ImageMask" not in entries:
        stream.ColorSpace = Name.DeviceRGB if image.mode == "RGB" else Name.DeviceGray
    for key, value in entries.items():
        stream[f"/{key}"] = value
    return stream


def form(pdf, content, **xobjects):
    resources = Dictionary(XObject=Dictionary(**xobjects))
    return pdf.make_stream(content.encode(), Subtype=Name.Form, BBox=[0, 0, 999, 999], Resources=resources)


def nested_forms(pdf, depth, innermost="0 0 9 9 re f"):
    """A form that draws 10 ** depth others."""
    inner = form(pdf, innermost)
    for _ in range(depth):
        inner = form(pdf, "/X Do " * 10, X=inner)
    return inner


DEJAVU = str(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"))


def embedded_font(pdf, characters, meaning=lambda character: character):
    """DejaVu Sans, for `glyphs`. The file says that each of these characters is `meaning` of it."""
    face = FT2Font(DEJAVU)
    indices = {character: face.get_char_index(ord(character)) for character in characters}
    widths = []
    for index in indices.values():
        glyph = face.load_glyph(index, LoadFlags.NO_SCALE)
        widths += [index, [round(1000 * glyph.horiAdvance / face.units_per_EM)]]
    pairs = [f"<{at:04x}> <{meaning(c).encode('utf-16-be').hex()}>" for c, at in indices.items()]
    name = Name("/ABCDEF+DejaVuSans")
    program = pdf.make_stream(Path(DEJAVU).read_bytes())
    descriptor = Dictionary(FontName=name, Flags=4, Ascent=928, Descent=-236, FontFile2=program)
    system = Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0)
    inner = Dictionary(Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=name, CIDSystemInfo=system)
    inner.FontDescriptor, inner.W, inner.CIDToGIDMap = descriptor, widths, Name.Identity
    font = Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=name, Encoding=Name("/Identity-H"))
    font.DescendantFonts = [inner]
    font.ToUnicode = pdf.make_stream(f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar".encode())
    return pdf.make_indirect(font)


def glyphs(text):
    face = FT2Font(DEJAVU)
    return f"<{''.join(f'{face.get_char_index(ord(character)):04x}' for character in text)}>"


def text(words, x=40, y=200, size=12, font="F", state=""):
    """The font E is for `embedded_font`."""
    string = glyphs(words) if font == "E" else f"({words})"
    return f"q BT /{font} {size} Tf {state} {x} {y} Td {string} Tj ET Q\n"


def one_page(content, characters="", meaning=lambda character: character, change=None, size=(400, 300)):
    """`change` gets the file and its page, before it is saved."""
    pdf = Pdf.new()
    page = add_page(pdf, size, content)
    if characters:
        page.Resources.Font.E = embedded_font(pdf, characters, meaning)
    if change:
        change(pdf, page)
    return saved(pdf, compress_streams=False)


def swelling(megabytes):
    """A few kilobytes, with an object that no page needs and that unpacks to this size."""
    packer = zlib.compressobj()
    head, piece = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (b"5 0 [", b" " * 1_000_000)
    )
    data = zlib.compress(head + piece * megabytes + packer.compress(b"]") + packer.flush())
    stream = b"/Length %d>>stream\n%b\nendstream"
    file, rows = b"%PDF-1.5\n", [(0, 0)]
    for body in (
        b"<</Type/Catalog/Pages 2 0 R/Extra 5 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>",
        b"<</Type/ObjStm/N 1/First 4/Filter[/FlateDecode/FlateDecode]" + stream % (len(data), data),
    ):
        rows.append((1, len(file)))
        file += b"%d 0 obj\n%b\nendobj\n" % (len(rows) - 1, body)
    table = b"".join(bytes([kind]) + at.to_bytes(4) + b"\0" for kind, at in [*rows, (2, 4), (1, len(file))])
    index = b"6 0 obj\n<</Type/XRef/Size 7/W[1 4 1]/Root 1 0 R" + stream % (len(table), table)
    return file + index + b"\nendobj\nstartxref\n%d\n%%%%EOF\n" % len(file)
