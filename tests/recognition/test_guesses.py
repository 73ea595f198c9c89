"""How far a short, unsure reading is believed."""

import pytest

from fleetocr.recognition.guesses import discounted, with_closing_brackets
from readings import reading


@pytest.mark.parametrize(
    ("text", "confidence", "wanted"),
    [
        ("n", 0.6, 0.36),
        ("J A(D", 0.6, 0.36),
        ("n", 0.7, 0.7),
        ("0", 0.6, 0.6),
        ("B2", 0.6, 0.6),
        ("价", 0.6, 0.6),
        ("}", 0.6, 0.6),
    ],
)
def test_only_unsure_letters_are_taken_for_a_guess(text, confidence, wanted):
    assert discounted(reading(text, confidence)).confidence == pytest.approx(wanted)


@pytest.mark.parametrize(("above", "wanted"), [("if (a) {", 0.75), ("if (a) { b }", 0.4), ("rows = [", 0.4)])
def test_a_lone_bracket_is_believed_if_it_closes_one(above, wanted):
    assert with_closing_brackets([reading(above), reading("}", 0.4)])[1].confidence == pytest.approx(wanted)
