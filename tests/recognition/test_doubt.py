"""Each rule that sends a draft's word to be read again."""

import numpy as np
import pytest

from fleetocr.models.ppocr.familiarity import unfamiliar
from fleetocr.recognition.doubt import doubtful_passages
from readings import reading

FRAMES_PER_HEIGHT = 5


def draft(text, frames_each=2):
    """A sure line whose characters each last one frame, and its aspect."""
    line, frames = reading(text), frames_each * max(1, len(text))
    line.char_spans[:, 1] = line.char_spans[:, 0] + 1 / frames
    return line, frames / FRAMES_PER_HEIGHT


def doubted(*drafts, audited=False):
    lines, aspects = zip(*drafts, strict=True)
    passages = doubtful_passages(lines, np.float32(aspects), FRAMES_PER_HEIGHT, unfamiliar())
    return [lines[at].text[a:b] for at, found in passages.items() for a, b, kind in found if kind == audited]


def test_sure_and_empty_lines_pass():
    assert doubted(draft(""), draft("Total 18.50 for user_id"), draft("")) == doubted(draft("")) == []


@pytest.mark.parametrize(
    ("word", "confidence", "in_doubt"),
    [
        ("(Mind),", 0.93, False),
        ("(Mind),", 0.85, True),
        ("18.50", 0.97, True),
        ("user_id", 0.97, True),
        ("miNd", 0.97, True),
        ("18.50", 0.99, False),
    ],
)
def test_figures_and_identifiers_must_be_surer_than_plain_words(word, confidence, in_doubt):
    line = draft(f"in {word} by")
    line[0].char_confidences[5] = confidence
    assert doubted(line) == [word] * in_doubt


def test_neighbours_in_doubt_are_one_passage_but_never_across_lines():
    first, second = draft("up in my bin"), draft("by my inn")
    first[0].char_confidences[[0, 6, 10]] = second[0].char_confidences[0] = 0.5
    assert doubted(first, draft(""), second) == ["up", "my bin", "by"]


def test_each_chinese_character_is_a_word():
    line = draft("白日依山尽", 5)
    line[0].char_confidences[2] = 0.5
    assert doubted(line) == ["依"]


@pytest.mark.parametrize(
    ("at", "missed", "probability", "wanted"),
    [(4, ".", 0.02, ["72"]), (5, ".", 0.02, ["72"]), (4, " ", 0.02, []), (4, " ", 0.2, ["72"])],
)
def test_a_doubtful_blank_counts(at, missed, probability, wanted):
    line = draft("in 72 by")
    line[0].missed_before[at], line[0].missed_probability[at] = missed, probability
    assert doubted(line) == wanted


def test_a_doubtful_blank_after_the_last_character_counts():
    line, aspect = draft("in my bin")
    assert doubted((line._replace(missed_at_end=0.1), aspect), draft("by")) == ["bin"]


def test_a_weak_space_takes_both_words():
    line = draft("in name@ host by")
    line[0].char_confidences[8] = 0.6
    assert doubted(line) == ["name@ host"]


def test_runs_are_always_in_doubt():
    assert doubted(draft("in 1000 by 100 or XIl1 up")) == ["1000", "XIl1"]


def test_crowded_words_are_in_doubt():
    assert doubted(draft("narrow", 1.2)) == ["narrow"]


@pytest.mark.parametrize(("at", "frames", "wanted"), [(1, 2, ["ofset"]), (2, 2, []), (2, 3, ["ofset"])])
def test_a_character_that_lasts_may_be_two(at, frames, wanted):
    line = draft("ofset by", 3)
    line[0].char_spans[at, 1] = line[0].char_spans[at, 0] + frames / 24
    assert doubted(line) == wanted


@pytest.mark.parametrize(("at", "wanted"), [(5, ["buried"]), (4, [])])
def test_an_r_must_be_surer_than_other_letters(at, wanted):
    line = draft("is buried by")
    line[0].char_confidences[at] = 0.95
    assert doubted(line) == wanted


def test_a_long_stretch_with_no_character_is_in_doubt():
    line, aspect = draft("in my bin")
    line.char_spans[:] /= 2
    assert doubted((line, 2 * aspect)) == ["bin"]


def test_a_number_that_stands_alone_is_in_doubt():
    assert doubted(draft("72"), draft("7"), draft("by"), draft("in 64 by")) == ["72"]


@pytest.mark.parametrize(("runner_up", "wanted"), [("ş", ["si"]), ("z", [])])
def test_an_unfamiliar_runner_up_betrays_a_word(runner_up, wanted):
    line = draft("tine si mine")
    line[0].runner_up[5], line[0].runner_up_probability[5] = runner_up, 0.02
    assert doubted(line) == wanted


def test_the_audit_takes_the_least_sure_stand_ins():
    line = draft("man in sana by kitab up bin my dad")
    line[0].char_confidences[[1, 8, 18, 24, 32]] = 0.95, 0.97, 0.94, 0.91, 0.98
    assert (doubted(line), doubted(line, audited=True)) == ([], ["man", "kitab"])


@pytest.mark.parametrize(("unsure_words", "in_doubt"), [(2, False), (6, True)])
def test_on_a_page_that_the_draft_reads_badly_a_word_must_be_surer(unsure_words, in_doubt):
    lines = [draft("in mind by"), *(draft("to harm us") for _ in range(6))]
    lines[0][0].char_confidences[5] = 0.95
    for line, _ in lines[1 : 1 + unsure_words]:
        line.char_confidences[5] = 0.7
    assert ("mind" in doubted(*lines)) == in_doubt
