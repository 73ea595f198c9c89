"""Type and pictures, as they are measured on pixels."""

import numpy as np
import pytest

from drawing import Sheet, corners
from fleetocr.layout.appearance import pictures_in, styles_in
from fleetocr.layout.blocks.headings import LARGER, SMALLER


def boxed(sheet):
    quads = np.float32([corners(box) for box in sheet.boxes]) + 4 * np.float32(corners((-1, -1, 1, 1)))
    return np.asarray(sheet.image)[..., None], quads


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif"])
@pytest.mark.parametrize("negative", [False, True])
def test_size_and_weight_are_measured(face, negative):
    sheet = Sheet(1200, 500, 24, face)
    sheet.paragraph(20, 20, 900, 4)
    sheet.write(20, 200, "Heavy water under the bridge", face=f"{face}-Bold")
    sheet.write(20, 260, "THE SAME SIZE IN CAPITALS")
    sheet.write(20, 320, "Larger and no bolder", 36)
    pixels, quads = boxed(sheet)
    styles = styles_in(255 - pixels if negative else pixels, quads, sheet.texts)
    assert [style.bold for style in styles[:6]] == [False] * 4 + [True, False]
    *plain, capitals, larger = (style.size / styles[0].size for style in styles)
    assert [*plain, larger] == pytest.approx([1] * 5 + [1.5], rel=0.1)
    # Fonts differ in how tall their capitals are for their small letters.
    assert SMALLER < capitals < LARGER["ocr"]


def test_a_picture_is_what_is_neither_paper_nor_text():
    sheet = Sheet(1000, 800)
    sheet.paragraph(20, 20, 900, 8)
    assert not len(pictures_in(*boxed(sheet)))
    sheet.pen.ellipse((300, 400, 600, 700), fill=150)
    [picture] = pictures_in(*boxed(sheet))
    np.testing.assert_allclose(picture, (300, 400, 600, 700), atol=12)
