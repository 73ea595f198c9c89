import numpy as np
import pytest
from PIL import Image, ImageDraw

from drawing import font
from fleetocr.core import words
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding
from fleetocr.results import Line
from fleetocr.subtitles.dashes import Dash, dash_before

FACES = ["DejaVuSans", "DejaVuSansMono", "DejaVuSans-Oblique", "STIXGeneralBol"]


def mended(opening, face, text="Come home now"):
    """What becomes of a reading that lacks the opening. The row above reaches into its box."""
    image, face = Image.new("L", (600, 100)), font(40, face)
    pen = ImageDraw.Draw(image)
    pen.text((60, 70), opening + text, 255, face, anchor="ls")
    pen.text((20, 30), "the row above runs on and on", 255, face, anchor="ls")
    edges = np.float32([60 + face.getlength(opening + text[:at]) for at in range(len(text) + 1)])
    box = Box(edges[0] - 4, 24, edges[-1] + 4, 82)
    spans = (np.column_stack([edges[:-1], edges[1:]]) - box.left) / box.width
    line = Line(text, 1, box.corners, detail=words.pack_exact(spans, Padding(0.1, 0.1)))
    dash = dash_before(np.asarray(image) > 160, line)
    return dash.put_into(text) if dash else text


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize("opening", ["- ", "-", ""])
def test_a_dash_and_its_space_are_told_by_the_ink(face, opening):
    assert mended(opening, face) == f"{opening}Come home now"


def test_a_long_dash_is_an_em_dash():
    assert mended("— ", "DejaVuSans") == "— Come home now"


@pytest.mark.parametrize("opening", ["I ", ". ", "_ ", "• ", "= ", "' ", "-      "])
def test_other_marks_and_a_distant_dash_are_no_dash(opening):
    assert mended(opening, "DejaVuSans") == "Come home now"


def test_a_reading_keeps_its_own_dash_and_one_that_starts_elsewhere_gets_none():
    readings = ["known", "-known", "– known", "well - known"]
    assert list(map(Dash("-", " ", "kn").put_into, readings)) == ["- known"] * 2 + readings[2:]
