"""What Poppler, PDFium and qpdf make of a PDF."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest

from command import run

needs_programs = pytest.mark.skipif(
    not all(map(shutil.which, ["pdftotext", "qpdf"])), reason="needs pdftotext and qpdf"
)


def poppler_texts(pdf, *options):
    return run("pdftotext", *options, pdf, "-").split("\f")[:-1]


def pdfium_texts(pdf, password=None):
    with pypdfium2.PdfDocument(pdf, password) as document:
        return [page.get_textpage().get_text_range() for page in document]


def renderings(pdf, scale=1, password=None):
    with pypdfium2.PdfDocument(pdf, password) as document:
        return [page.render(scale, rev_byteorder=True).to_numpy().copy() for page in document]


def check(pdf, *options):
    """It fails on a warning too."""
    run("qpdf", "--check", *options, pdf)


def inked_shares(pdf):
    """For each page, the share of pdftotext's words that lie on ink, and of the ink that lies under them."""
    pages = ElementTree.fromstring(run("pdftotext", "-cropbox", "-bbox", pdf, "-")).findall(".//{*}page")
    sides = "xMin", "yMin", "xMax", "yMax"
    for words, pixels in zip(pages, renderings(pdf, 2), strict=True):
        yield _shares([[2 * float(word.get(side)) for side in sides] for word in words], pixels)


def selected_shares(pdf):
    """The same for what PDFium highlights of each word."""
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            text, bitmap = page.get_textpage(), page.render(2)
            to_bitmap, boxes = bitmap.get_posconv(page).to_bitmap, []
            for word in re.finditer(r"\S+", text.get_text_range()):
                for at in range(text.count_rects(word.start(), len(word[0]))):
                    left, bottom, right, top = text.get_rect(at)
                    corners = np.array([to_bitmap(left, top), to_bitmap(right, bottom)])
                    boxes.append([*corners.min(axis=0), *corners.max(axis=0)])
            yield _shares(boxes, bitmap.to_numpy())


def _shares(boxes, pixels):
    ink = pixels[:, :, 1] < 160
    covered, on_ink = np.zeros_like(ink), []
    for x0, y0, x1, y1 in np.round(boxes).astype(int).clip(0):
        covered[y0:y1, x0:x1] = True
        on_ink.append(ink[y0:y1, x0:x1].sum() > 0.03 * (x1 - x0) * (y1 - y0))
    return np.mean(on_ink), covered[ink].mean()
