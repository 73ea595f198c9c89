"""Each rule of channels, columns and joined lines, on a few boxes that are 10 high."""

import numpy as np
import pytest

from drawing import corners
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding
from fleetocr.layout import find_blocks, split_at_gutters
from fleetocr.layout.channels import Gap, follow
from fleetocr.layout.lines import LevelLine, level_lines

BARE = Padding(0, 0)
PROSE = "And so the long day went on"


def quads_of(*spans):
    return np.float32([corners((left, top, right, top + 10)) for left, right, top, *_ in spans])


def test_a_level_line_ends_where_its_ink_does():
    [line] = level_lines(quads_of((0, 100, 0)), [0], Padding(ends=0.5, edges=0.1))
    assert line.box == (5, 0, 95, 10)


@pytest.mark.parametrize(
    ("below", "through", "wanted"),
    [
        pytest.param((0, 90), None, ((100, 120), range(3)), id="misses"),
        pytest.param((0, 105), None, ((105, 120), range(3)), id="narrows"),
        pytest.param((112, 115), None, ((100, 112), range(3)), id="takes the wider side"),
        pytest.param((0, 119), None, ((100, 120), range(2)), id="ends before it is too narrow"),
        pytest.param((0, 200), Gap(104, 110), ((104, 110), range(3)), id="goes through"),
    ],
)
def test_a_channel(below, through, wanted):
    lines = [LevelLine(0, "", Box(left, 0, right, 10)) for left, right in ((0, 100), (120, 200), below)]
    assert follow(lines, 1, Gap(100, 120), lambda line, gap: through) == wanted


def columns(rows, lefts=(0, 130), top=0, texts=(PROSE,) * 3):
    return [(x, x + 100, top + 12 * row, texts[at]) for at, x in enumerate(lefts) for row in range(rows)]


def cells(rows):
    return columns(rows, top=62, texts=("Tea", "1.50"))


def blocks_of(spans, unsure=()):
    return find_blocks(quads_of(*spans), BARE, [span[3] for span in spans], unsure)


@pytest.mark.parametrize(
    ("spans", "sizes"),
    [
        pytest.param(columns(2), [2, 2], id="two rows of prose make columns"),
        pytest.param([*columns(1), (0, 40, 12, "A"), (0, 40, 24, "B")], [4], id="one row does not"),
        pytest.param(columns(2) + cells(2), [8], id="nor two, against two rows of cells"),
        pytest.param(columns(5, (0, 130, 260)), [5, 5, 5], id="gutters share a section"),
        pytest.param([*columns(5), (0, 135, 60, "End")], [6, 5], id="a box may run on into the gutter"),
        pytest.param([*columns(5), (0, 200, 60, "End")], [5, 5, 1], id="a line across it ends the columns"),
        pytest.param([*columns(5), (0, 20, 68, "End")], [6, 5], id="a near line is in its column"),
        pytest.param([*columns(5), (0, 20, 78, "End")], [5, 5, 1], id="a footer stands apart"),
        pytest.param(
            [*columns(5), (0, 20, 95, "End"), (0, 20, 200, "9")],
            [5, 5, 2],
            id="the first tall strip ends them",
        ),
        pytest.param(
            [*columns(5), (0, 100, 150, PROSE), (0, 100, 162, PROSE.lower())],
            [7, 5],
            id="prose goes on alone",
        ),
        pytest.param(columns(5) + cells(3), [5, 5, 6], id="a table that shares the gutter is not cut"),
        pytest.param(columns(5) + cells(2), [7, 7], id="two rows are no table"),
    ],
)
def test_columns(spans, sizes):
    assert [sum(len(row) for rows in block for row in rows) for block in blocks_of(spans)] == sizes


def test_unsure_lines_are_left_out_and_shape_nothing():
    spans = [*columns(3), (40, 180, 18, "~~~"), (200, 230, -20, "~")]
    assert blocks_of(spans, {6, 7}) == [[[[0], [1], [2]]], [[[3], [4], [5]]]]
    assert blocks_of(spans) != blocks_of(spans[:6])
    assert blocks_of(spans[:2], {0, 1}) == []


def row(*spaces, ends=(0, 400)):
    return ends, spaces


GUTTER = (196, 204)
PARTED = [row(ends=(0, 196)), row(ends=(204, 400))]
WIDELY_PARTED = [row(ends=(0, 180)), row(ends=(204, 400))]


@pytest.mark.parametrize(
    ("rows", "cuts"),
    [
        pytest.param([row(GUTTER)] * 4, 4, id="spaces that line up are a gutter"),
        pytest.param([row(GUTTER)] * 3 + [row()], 0, id="three may be chance"),
        pytest.param([row(GUTTER)] * 3 + PARTED, 3, id="but not beside a row that was parted"),
        pytest.param([row(GUTTER)] * 3 + WIDELY_PARTED, 0, id="unless by a much wider gap"),
        pytest.param([row(GUTTER, (20, 28), (370, 378))] * 4, 0, id="like spaces make it less surprising"),
        pytest.param([row((198, 202))] * 6, 0, id="too narrow for a gutter"),
        pytest.param([row((30, 38))] * 6, 0, id="too narrow a column"),
        pytest.param([row((196, 204), (20, 27), (370, 377))] * 9, 0, id="no wider than the usual space"),
        pytest.param([row((196, 204), (20, 24), (370, 374))] * 9, 9, id="wider than the usual space"),
        pytest.param([row(GUTTER), row((202, 210))] * 3, 0, id="spaces that barely meet"),
    ],
)
def test_joined_lines(rows, cuts):
    pixels = np.full((12 * len(rows), 400, 1), 255, np.uint8)
    for at, ((left, right), spaces) in enumerate(rows):
        pixels[12 * at + 4 : 12 * at + 6, left:right] = 0
        for start, end in spaces:
            pixels[12 * at : 12 * at + 9, start:end] = 255
        # An underline runs on through the spaces.
        pixels[12 * at + 9, left:right] = 0
    quads = quads_of(*((*ends, 12 * at) for at, (ends, _) in enumerate(rows)))
    assert len(split_at_gutters(pixels, quads, BARE)) == len(rows) + cuts
