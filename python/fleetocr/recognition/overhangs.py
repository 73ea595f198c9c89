"""A detector may end a line too soon, as before its last bracket. Such a line is read again, longer."""

from collections.abc import Callable

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Quads
from fleetocr.core.covering import covering
from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import cjk_places
from fleetocr.recognition.ink import Findings

START, END = 0, 1
# Ink is seen for a character or two beyond a quad. The ends take turns, so that no two lines claim one mark.
TURNS = (END, END, END, START, START)
# In heights: the paper that a grown quad leaves beyond its ink.
MARGIN = 0.2
# The line must be this sure, and so must every character that it gains. A scrap that is surer stays a line.
SURE, SURE_SCRAP = 0.7, 0.9


def completed(
    quads: Quads,
    readings: list[Reading],
    overhang: Floats,
    read: Callable[[Quads], tuple[list[Reading], Findings]],
) -> tuple[Quads, list[Reading]]:
    if not (overhang > 0).any():
        return quads, readings
    quads, readings = quads.copy(), readings.copy()
    overhang = overhang * np.array([[reading.confidence > SURE] for reading in readings])
    # A detector may have made a line of the missing mark, which then reads badly for want of neighbours.
    scraps = np.array([len(one.text) <= 2 and one.confidence < SURE_SCRAP for one in readings])
    overhang[scraps], grown = 0, np.zeros(len(quads), bool)
    for side in TURNS:
        if not len(lines := _reaching_free_ink(quads, overhang[:, side], side, quads[~scraps])):
            continue
        wider = np.stack([_grown(quads[at], float(overhang[at, side]), side) for at in lines])
        overhang[lines, side] = 0
        again, findings = read(wider)
        for at, quad, second, still in zip(lines, wider, again, findings.overhang, strict=True):
            if _only_adds(second, readings[at]):
                quads[at], readings[at], overhang[at], grown[at] = quad, second, still, True
    swallowed = np.flatnonzero(scraps)[covering(quads[grown], quads[scraps].mean(axis=1))[0]]
    kept = np.delete(np.arange(len(quads)), swallowed)
    return quads[kept], [readings[at] for at in kept]


def _reaching_free_ink(quads: Quads, overhang: Floats, side: int, taken: Quads) -> list[int]:
    lines = np.flatnonzero(overhang > 0)
    if not len(lines):
        return []
    # Halfway too, as the tip may lie just past a short line that has the rest of the ink.
    reach = (0.5 + overhang[lines, None, None] * [[0.5], [1]]) * geometry.directions(quads[lines])[:, None]
    points = quads[lines].mean(axis=1)[:, None] + (reach if side == END else -reach)
    return list(np.delete(lines, covering(taken, points.reshape(-1, 2).astype(np.float32))[0] // 2))


def _grown(quad: Floats, overhang: float, side: int) -> Floats:
    more = overhang + MARGIN / geometry.aspect(quad)
    return geometry.stretch(quad, 0, 1 + more) if side == END else geometry.stretch(quad, -more, 1)


def _only_adds(second: Reading, first: Reading) -> bool:
    before, found, _ = second.text.partition(first.text)
    added = np.delete(second.char_confidences, slice(len(before), len(before + found)))
    return bool(found and len(added) and added.min() > SURE and not cjk_places(second.text))
