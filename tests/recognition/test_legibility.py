import pytest

from fleetocr.recognition.legibility import is_text
from readings import reading


@pytest.mark.parametrize(
    ("text", "confidence", "least", "wanted"),
    [
        ("Total", 0.95, 2, True),
        ("Total", 0.6, 2, False),
        ("曰曰曰", 1, 2, False),
        ("...", 1, 1, False),
        ("7", 1, 1, True),
        ("7", 1, 2, False),
        ("111", 1, 2, True),
    ],
)
def test_what_counts_as_text(text, confidence, least, wanted):
    assert is_text(reading(text, confidence), least) == wanted
