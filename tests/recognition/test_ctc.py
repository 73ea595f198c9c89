"""CTC decoding against plain numpy. Probabilities agree to 1e-5, relatively."""

import numpy as np
import pytest

from fleetocr.core.protocols import Reading, warning_confidences
from fleetocr.recognition import ctc

ALPHABET = ["", "a", "b", "🇩🇪", " "]


decode = ctc.Decoder(ALPHABET).decode


def frames(best, probability=1, space=0, runner_up=0, its_probability=0):
    return np.stack(
        np.broadcast_arrays(best, probability, runner_up, its_probability, space), 1, dtype=np.float32
    )


@pytest.mark.parametrize("masked", [False, True])
def test_summary_matches_numpy(isa, masked):
    rng = np.random.default_rng(0)
    for classes in [*range(2, 35), 18710]:
        probabilities = rng.dirichlet(np.full(classes, 0.3), size=7).astype(np.float32)
        allowed = rng.random(classes) < (0.5 if masked else 1)
        allowed[0] = True
        expected = probabilities * allowed / (probabilities * allowed).sum(axis=1, keepdims=True, dtype=float)
        summary = ctc.summarize(probabilities, allowed if masked else None, classes - 1)
        np.testing.assert_array_equal(summary[:, ctc.BEST], expected.argmax(axis=1))
        np.testing.assert_allclose(summary[:, ctc.PROBABILITY], expected.max(axis=1), rtol=1e-5)
        np.testing.assert_allclose(summary[:, ctc.SPACE], expected[:, -1], rtol=1e-5)
        expected[np.arange(7), expected.argmax(axis=1)] = 0
        np.testing.assert_array_equal(summary[:, ctc.RUNNER_UP], expected.argmax(axis=1))
        np.testing.assert_allclose(summary[:, ctc.RUNNER_UP_PROBABILITY], expected.max(axis=1), rtol=1e-5)


def test_frames_with_no_usable_probability_are_blank(isa):
    probabilities = np.float32([[0, 1, 0], [np.nan] * 3])
    summary = ctc.summarize(probabilities, np.array([True, False, True]), 2)
    assert summary.tolist() == [[0] * 5] * 2


@pytest.mark.parametrize(("allowed", "space"), [(np.ones(4, bool), 0), (None, 3), (None, -1)])
def test_summary_refuses_classes_that_do_not_fit(allowed, space):
    with pytest.raises(ValueError, match="class"):
        ctc.summarize(np.ones((2, 3), np.float32), allowed, space)


def test_repeats_merge_unless_a_blank_parts_them():
    summary = frames([0, 1, 1, 0, 0, 1, 2], [1, 0.5, 0.7, 1, 1, 0.9, 0.2], [0, 0.3, 0, 0.4, 0.1, 0, 0.2])
    reading = decode(summary, 0.15)
    assert reading.text == "aab"
    assert reading.confidence == pytest.approx(0.6)
    np.testing.assert_allclose(reading.char_confidences, [0.7, 0.9, 0.2])
    np.testing.assert_allclose(reading.char_spans, [[0.15, 0.45], [0.75, 0.9], [0.9, 1]], atol=1e-6)
    np.testing.assert_allclose(reading.space_before, [0, 0.4, 0])


@pytest.mark.parametrize(("best", "text"), [([], ""), ([0, 4, 0], ""), ([4, 1, 4, 3, 4], "a 🇩🇪")])
def test_arrays_have_a_row_for_each_character(best, text):
    reading = decode(frames(best), 0.1)
    assert (reading.text, reading.confidence) == (text, bool(text))
    assert reading.char_spans.shape == (len(text), 2)
    assert len(reading.table) == len(text)


def test_a_character_has_the_runner_up_of_its_surest_frame():
    reading = decode(frames([1, 1, 0, 2], [0.5, 0.7, 1, 0.6], 0, [0, 2, 0, 0], [0.5, 0.25, 0, 0.375]), 0.25)
    assert (reading.runner_up.tolist(), reading.runner_up_probability.tolist()) == (["b", ""], [0.25, 0.375])


def test_a_gap_holds_the_likeliest_character_that_would_change_the_text():
    # The likelier "a" beside an "a" would only merge with it.
    reading = decode(
        frames([1, 0, 0, 0, 1, 0], 0.5, 0, [0, 1, 2, 4, 0, 2], [0, 0.4, 0.25, 0.1, 0, 0.125]), 0.1
    )
    assert (reading.missed_before.tolist(), reading.missed_probability.tolist()) == (["", "b"], [0, 0.25])
    assert reading.missed_at_end == 0.125


def test_the_neighbours_of_a_nearly_read_character_are_less_sure():
    reading = decode(frames([1, 0, 1, 2, 1, 0], 1, 0, [0, 2, 0, 0, 0, 2], [0, 0.25, 0, 0, 0, 0.5]), 0.1)
    assert warning_confidences([reading]).tolist() == [0.75, 0.75, 1, 0.5]
    empty = Reading.of("", reading.table[:0], 0.9)
    assert warning_confidences([empty, reading, empty, reading]).tolist() == [0.75, 0.75, 1, 0.5] * 2
