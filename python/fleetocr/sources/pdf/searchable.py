"""The text that a search of a page would find, whether it shows or not."""

from array import array
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw

from fleetocr.sources.pdf.bulk import address, returned, written
from fleetocr.sources.pdf.listing import Columns


def searchable_text(pdf: Any, index: int) -> Columns:
    """With that of annotations and form fields, which become part of the page in this open file."""
    with closing(pdf[index]) as page:
        if raw.FPDFPage_GetAnnotCount(page):
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
        count = text.count_chars()
        each = address(text.raw), range(count)
        return {
            "codes": array("i", returned(raw.FPDFText_GetUnicode, *each)),
            "cells": written(raw.FPDFText_GetLooseCharBox, "f", [4], *each),
        }
