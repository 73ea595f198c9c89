"""Spaces that the recogniser nearly read."""

import pytest

from fleetocr.recognition.spaces import restore_spaces
from readings import reading


@pytest.mark.parametrize(
    ("text", "probability", "wanted"),
    [
        ("NETPAY", 0.4, "NET PAY"),
        ("NETPAY", 0.15, "NETPAY"),
        ("so,and", 0.4, "so, and"),
        ("123456", 0.4, "123456"),
        ("12,456", 0.4, "12,456"),
        ("白日依山尽黄", 0.45, "白日依山尽黄"),
        ("NE PAY", 0.4, "NE PAY"),
    ],
)
def test_a_space_is_restored_only_on_clear_evidence(text, probability, wanted):
    before = reading(text)
    before.space_before[3] = probability
    after = restore_spaces(before)
    assert after.text == wanted
    assert len(after.char_confidences) == len(after.char_spans) == len(wanted)
