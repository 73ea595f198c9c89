"""A draft with some passages read again."""

import numpy as np
import pytest

from fleetocr.recognition import patching
from fleetocr.recognition.doubt import Passage
from readings import reading

DRAFT = reading("pay -72 now")
FIGURE = Passage(4, 7)


def test_a_passage_is_read_with_context_that_is_then_left_out():
    patch = patching.patch_for(DRAFT, FIGURE, aspect=5)
    assert patch.start < 3 / 11 < patch.opening < 4 / 11 and 7 / 11 < patch.closing < 8 / 11 < patch.end
    second = patching.within(patch, reading("ay -7.2 no"))
    assert second.text == "-7.2"
    line = patching.patched(DRAFT, [FIGURE], [second])
    assert line.text == "pay -7.2 now"
    assert (np.diff(line.char_spans.mean(axis=1)) > 0).all()
    assert len(line.table) == len(line.text)


def test_a_passage_at_an_end_reaches_that_end():
    assert patching.patch_for(DRAFT, Passage(0, 3), 5).start == 0
    assert patching.patch_for(DRAFT, Passage(8, 11), 5).end == 1


@pytest.mark.parametrize(
    ("passage", "left"), [((0, 3), "-72 now"), ((4, 7), "pay now"), ((8, 11), "pay -72")]
)
def test_a_passage_that_vanishes_leaves_no_stray_space(passage, left):
    assert patching.patched(DRAFT, [Passage(*passage)], [reading("")]).text == left


@pytest.mark.parametrize(
    ("text", "lowered"),
    [("-72", ""), ("-12", "1"), ("-2", "-2"), ("-7.2", "")],
    ids=["same", "other", "fewer", "more"],
)
def test_overruling_a_sure_character_lowers_confidence(text, lowered):
    second = patching.reconciled(DRAFT, FIGURE, reading(text))
    assert "".join(np.array(list(text))[second.char_confidences < 0.9]) == lowered


@pytest.mark.parametrize(("trace", "wanted"), [(0.2, "-72"), (0.05, "72")])
def test_a_drafted_character_stands_if_the_second_reading_saw_a_trace_of_it(trace, wanted):
    second = reading("72")
    second.missed_before[0], second.missed_probability[0] = "-", trace
    kept = patching.reconciled(DRAFT, FIGURE, second)
    assert kept.text == wanted
    assert kept.char_confidences[0] < 0.9


@pytest.mark.parametrize(
    ("drafted", "second", "stretches"),
    [
        ("pay 1000", "pay 100", [(7, 8, 7, 7)]),
        ("pay -72 now", "pay -12 now", [(5, 6, 5, 6)]),
        ("pay -72 now", "bay -72 no", [(0, 1, 0, 1), (10, 11, 10, 10)]),
        ("pay 72", "pay -72", []),
    ],
)
def test_only_what_the_second_reading_drops_or_changes_is_overruled(drafted, second, stretches):
    assert list(patching.overruled(drafted, second)) == stretches


def test_a_space_that_only_the_draft_saw_stays_a_candidate():
    second = patching.reconciled(DRAFT, Passage(0, 7), reading("pay-72"))
    assert np.flatnonzero(second.space_before).tolist() == [3]


@pytest.mark.parametrize(("confidence", "wanted"), [(0.55, "-72"), (0.8, "-12")])
def test_a_sure_draft_settles_a_character_over_which_the_second_reading_is_torn(confidence, wanted):
    second = reading("-12", [1, confidence, 1])
    second.runner_up[1], second.runner_up_probability[1] = "7", 1 - confidence
    assert patching.reconciled(DRAFT, FIGURE, second).text == wanted


def test_a_sure_draft_that_loses_still_strengthens_the_runner_up():
    second = reading("-12", [1, 0.9, 1])
    second.runner_up[1], second.runner_up_probability[1] = "7", 0.1
    kept = patching.reconciled(DRAFT, FIGURE, second)
    assert (kept.text, kept.runner_up_probability[1]) == ("-12", pytest.approx(0.37))
