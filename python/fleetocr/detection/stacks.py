"""Cutting a column of row numbers, which a detector takes for one vertical line, into its rows."""

import numpy as np

from fleetocr.core.arrays import Floats
from fleetocr.core.geometry import Box
from fleetocr.detection.body import Body, Changes
from fleetocr.detection.ink import outlines

# In line heights: the least height of a box over two rows, the least of a figure, and the paper around one.
TWO_ROWS, LOWEST_FIGURE, MARGIN = 1.4, 0.4, 0.2
# Figures differ in height by less than this ratio. The letters of a sideways word differ by more.
EVEN = 1.3
# In heights of a figure. One that stands upright is narrower than this, unlike Chinese or a sideways letter.
NARROW = 0.85
# Small figures run together. Then they are this wide, and their rows follow each other no closer than this.
TWO_FIGURES, LEAST_PITCH = 1.3, 1.35


def cut_stacks(body: Body, changes: Changes) -> None:
    widths, heights = (body.boxes[:, 2:] - body.boxes[:, :2]).T
    tall = np.flatnonzero((heights > TWO_ROWS * body.height) & (heights > widths))
    if not len(tall):
        return
    glyphs = np.flatnonzero(np.isin(body.owners, tall) & body.is_strong & ~body.ink.is_rule & ~body.ink.ruled)
    glyphs = glyphs[np.lexsort([body.glyphs[glyphs, 1], body.owners[glyphs]])]
    owners, starts = np.unique(body.owners[glyphs], return_index=True)
    for owner, members in zip(owners.tolist(), np.split(glyphs, starts)[1:], strict=True):
        rows = bands(body.glyphs[members])
        if are_figures(rows, body.glyphs[members], body.height) and _stand_in_rows(rows, body):
            changes.dropped.add(owner)
            changes.added += [Box(*row).grown(MARGIN * body.height) for row in rows.tolist()]


def bands(glyphs: Floats) -> Floats:
    """The boxes of the runs of glyphs that paper parts. The glyphs are in order from the top."""
    starts = np.flatnonzero(np.append(True, glyphs[1:, 1] >= np.maximum.accumulate(glyphs[:-1, 3])))
    return outlines(glyphs, starts)


def are_figures(rows: Floats, glyphs: Floats, line_height: float) -> bool:
    widths, heights = (rows[:, 2:] - rows[:, :2]).T
    if len(rows) < 2 or heights.min() < max(LOWEST_FIGURE * line_height, heights.max() / EVEN):
        return False
    height = np.median(heights)
    sizes = glyphs[:, 2:] - glyphs[:, :2]
    upright = (sizes[:, 0] < NARROW * height) & (sizes[:, 1] > height / EVEN)
    with_upright = np.unique(np.searchsorted(rows[:, 1], glyphs[upright, 1], side="right"))
    run_together = (
        np.median(widths) > TWO_FIGURES * height and np.diff(rows[:, 1]).min() > LEAST_PITCH * height
    )
    return bool(len(with_upright) > 2 / 3 * len(rows) or run_together)


def _stand_in_rows(rows: Floats, body: Body) -> bool:
    """Some may number blank lines."""
    return 2 * sum(len(body.row_at((top + bottom) / 2)) > 0 for _, top, _, bottom in rows.tolist()) >= len(
        rows
    )
