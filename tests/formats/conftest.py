"""A page of two paragraphs, as drawn and as read."""

import pytest

from drawing import Sheet


@pytest.fixture(scope="module")
def sheet():
    sheet = Sheet(760, 300)
    sheet.paragraph(20, sheet.paragraph(20, 20, 700, 4) + 40, 700, 3, seed=1)
    return sheet


@pytest.fixture(scope="module")
def page(tiny_reader, sheet):
    return tiny_reader.read(sheet.image)
