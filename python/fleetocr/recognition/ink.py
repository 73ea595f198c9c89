"""Readings checked against their ink: spaces, underscores, and marks that were passed over."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import idle_threads
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading

# What the ink alone can add to a reading.
MARKS = " _.,-!<=>"


class Findings(NamedTuple):
    """Each field has a row for each line."""

    # The share of its ink that lies far from any character.
    unread: Floats
    # How far its words go on before and after its quad, as fractions of the length.
    overhang: Floats
    # Whether it seems to stand in a row of boxes.
    boxed: Mask
    # Its top and bottom, as shares of the quad's height.
    edges: Floats


def check_ink(
    pixels: Pixels, quads: Quads, readings: list[Reading], barred: str = ""
) -> tuple[list[Reading], Findings]:
    """`barred` are those of MARKS that may not be added. There must be a line."""
    confidences, spans, spaces, rivals, rivalry, missed, chances = (
        np.concatenate(column) for column in zip(*[reading.columns for reading in readings], strict=True)
    )
    texts = [reading.text for reading in readings]
    with idle_threads() as threads:
        corrected, unread, overhang, boxed, edges = _native.proofread(
            pixels,
            quads,
            texts,
            confidences,
            spans,
            spaces,
            missed.view(np.uint32),
            chances,
            rivals.view(np.uint32),
            rivalry,
            barred,
            threads,
        )
    checked = readings.copy()
    for at, correction in corrected.items():
        checked[at] = _corrected(readings[at], *correction)
    return checked, Findings(unread, overhang, boxed, edges)


def _corrected(
    reading: Reading, text: str, sources: NDArray[np.int32], confidences: Floats, spans: Floats
) -> Reading:
    """The line stays as sure as it was, so that no correction drops it."""
    others = [column[sources] for column in reading.columns[2:]]
    for column in others:
        column[sources < 0] = column.dtype.type()
    return replace(Reading.of(text, [confidences, spans, *others]), confidence=reading.confidence)
