"""0 or O, 1 or l, and the case of a letter, as their neighbours settle them."""

import pytest

from fleetocr.recognition.lookalikes import settled
from readings import torn


@pytest.mark.parametrize(
    ("text", "at", "rival", "probability", "wanted"),
    [
        ("Fr0m", 2, "o", 0.15, "From"),
        ("Fr0m", 2, "o", 0.05, "Fr0m"),
        ("2O24", 1, "0", 0.15, "2024"),
        ("sPECIMEN", 0, "S", 0.4, "SPECIMEN"),
        ("a.1og", 2, "l", 0.4, "a.log"),
        ("0pened", 0, "O", 0.15, "Opened"),
        ("0px", 0, "O", 0.15, "0px"),
        ("0xfdcOa51e", 5, "0", 0.02, "0xfdc0a51e"),
        ("Ox1f", 0, "0", 0.3, "0x1f"),
        ("and l do", 4, "I", 0.2, "and I do"),
        ("and l do", 4, "I", 0.05, "and I do"),
        ("and l do", 4, "I", 0.01, "and l do"),
        ("Which", 0, "w", 0.45, "Which"),
        ("Also", 1, "I", 0.45, "Also"),
        ("AB012", 2, "O", 0.45, "AB012"),
        ("v1.189.4", 1, "l", 0.4, "v1.189.4"),
        ("6e:10:e1:f2", 7, "l", 0.4, "6e:10:e1:f2"),
        ("build_7.1og", 8, "l", 0.4, "build_7.log"),
        ("go t0 10", 4, "o", 0.4, "go to 10"),
        ("22°℃", 3, "C", 0.1, "22°C"),
        ("22℃", 2, "C", 0.4, "22℃"),
        ("c4t", 1, "a", 0.45, "c4t"),
        ("#bale9c", 3, "1", 0.01, "#ba1e9c"),
        ("0xc1bd4a67", 3, "l", 0.4, "0xc1bd4a67"),
        ("0\xd7a24db9", 1, "x", 0.01, "0xa24db9"),
        ("#called", 3, "1", 0.01, "#called"),
        ("10\xd7100000", 2, "x", 0.01, "10\xd7100000"),
    ],
)
def test_neighbours_settle_characters_of_one_shape(text, at, rival, probability, wanted):
    result = settled(torn(text, at, rival, probability))
    assert result.text == wanted
    assert result.char_confidences[at] == pytest.approx(probability if wanted != text else 1 - probability)
