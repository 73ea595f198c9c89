"""Each rule of orientation, with a recogniser whose answers are given."""

import numpy as np
import pytest

from drawing import corners
from fleetocr.recognition.orientation import is_upside_down, reads_as_upright, sideways_quarters, turn_lines
from readings import THRESHOLDS, Scripted, reading

JUNK, WORD = reading("?!", 0.3), reading("harbour")
WIDE, TALL = (70, 10), (10, 70)


def quads_of(*sizes):
    return np.float32([corners((0, 0, *size)) for size in sizes])


@pytest.mark.parametrize(
    ("sizes", "answers", "quarters"),
    [
        pytest.param([TALL, TALL, WIDE], [], 0, id="tall lines must hold most of the text"),
        pytest.param([(10, 14)] * 5, [], 0, id="squarish quads show no direction"),
        pytest.param([TALL], [reading("1"), JUNK], 0, id="a lone digit is tall too"),
        pytest.param([TALL], [JUNK, WORD], 3, id="text that runs up"),
        pytest.param([TALL], [WORD, JUNK, *[JUNK] * 14], 1, id="text that runs down"),
        pytest.param([TALL], [reading("白日"), JUNK, *map(reading, "白日??")], 0, id="vertical writing"),
        pytest.param(
            [TALL],
            [reading("45"), JUNK, *map(reading, ["4", "5", "45", "5."])],
            1,
            id="sideways figures that read from either side, with their neighbours",
        ),
    ],
)
def test_sideways_pages(sizes, answers, quarters):
    assert sideways_quarters(Scripted(*answers), None, quads_of(*sizes)) == quarters


@pytest.mark.parametrize(
    ("readings", "upright"),
    [
        pytest.param([reading("harbour", 0.95)] * 3, True, id="sure on average"),
        pytest.param([reading("harbour", 0.9)] * 3, False, id="unsure on average"),
        pytest.param([reading("harbour", 0.95)], False, id="a label may read that well by luck"),
        pytest.param([reading("swims", 0.98)], True, id="but not this well"),
        pytest.param([reading("hrbr")], False, id="too few characters for its length"),
        pytest.param([WORD, JUNK], True, id="a good share of sure lines"),
        pytest.param([WORD, JUNK, JUNK, JUNK], False, id="a small share of sure lines"),
        pytest.param([reading("swims"), JUNK], False, id="a short word proves nothing"),
    ],
)
def test_a_page_that_reads_well_is_upright(readings, upright):
    assert reads_as_upright(quads_of(*[WIDE] * len(readings)), readings, THRESHOLDS) is upright


@pytest.mark.parametrize(
    ("lines", "answers", "flipped"),
    [
        pytest.param(4, [WORD, JUNK], False, id="one plainly upright probe is enough"),
        pytest.param(2, [WORD, WORD, JUNK, WORD], True, id="a tie asks for more probes"),
        pytest.param(1, [reading("harbor"), WORD], False, id="a narrow win"),
        pytest.param(1, [JUNK, reading("harbour", 0.7)], False, id="a win for noise"),
    ],
)
def test_upside_down_pages(lines, answers, flipped):
    assert is_upside_down(Scripted(*answers), None, quads_of(*[WIDE] * lines)) is flipped


@pytest.mark.parametrize(
    ("size", "first", "answers", "quarters"),
    [
        pytest.param(WIDE, WORD, [], 0, id="a sure wide line is left"),
        pytest.param((10, 15), reading("8"), [], 0, id="a sure tallish line is left"),
        pytest.param((10, 15), JUNK, [reading("12"), JUNK], 1, id="a doubtful tallish line is tried"),
        pytest.param(TALL, reading("1"), [JUNK, WORD], 3, id="a tall line is tried however sure"),
        pytest.param(TALL, JUNK, [WORD], 1, id="a long clean reading settles it"),
        pytest.param(TALL, JUNK, [reading("swims"), WORD], 3, id="a shorter one can be beaten"),
        pytest.param(TALL, JUNK, [reading("-"), JUNK], 0, id="one character shows no direction"),
        pytest.param(TALL, reading("harbor"), [WORD, JUNK], 0, id="a narrow win"),
        pytest.param(WIDE, JUNK, [WORD], 2, id="a doubtful long line is flipped"),
        pytest.param(WIDE, JUNK, [reading("harbour", [1] * 6 + [0.7])], 0, id="but only if clean"),
        pytest.param(WIDE, JUNK, [reading("pod")], 0, id="and not for a short word"),
        pytest.param((25, 10), JUNK, [], 0, id="a short line is not flipped"),
    ],
)
def test_turned_lines(size, first, answers, quarters):
    recognizer, quads, readings = Scripted(*answers), quads_of(size), [first]
    [quad], [best] = turn_lines(recognizer, None, quads, readings, None, THRESHOLDS)
    assert quad[0].tolist() == quads_of(size)[0, quarters].tolist()
    assert (best is first) == (quarters == 0)
    assert not recognizer.unread
    assert (quads == quads_of(size)).all() and readings[0] is first


def test_doubt_under_an_allow_list_or_a_lower_threshold_flips_nothing():
    for allowed, thresholds in (np.ones(3, bool), THRESHOLDS), (None, THRESHOLDS._replace(doubtful_line=0.2)):
        assert turn_lines(Scripted(WORD), None, quads_of(WIDE), [JUNK], allowed, thresholds)[1][0] is JUNK
