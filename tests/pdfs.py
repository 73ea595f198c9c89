"""PDFs made to order."""

import io
import zlib

from pikepdf import Dictionary, Name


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
