"""Readings checked against their ink: spaces, underscores, and marks that were passed over."""

from typing import NamedTuple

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
    texts, table = [reading.text for reading in readings], Reading.end_to_end(readings).table
    with idle_threads() as threads:
        corrected, unread, overhang, boxed, edges = _native.proofread(
            pixels, quads, texts, table, barred, threads
        )
    checked = readings.copy()
    for at, (text, table) in corrected.items():
        # The line stays as sure as it was, so that no correction drops it.
        checked[at] = Reading(text, readings[at].confidence, table)
    return checked, Findings(unread, overhang, boxed, edges)
