"""Which words of a draft must be read again. The rules are in cpp/text/doubt.cpp."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import cjk_places
from fleetocr.recognition import spaces


class Passage(NamedTuple):
    """Some neighbouring words of a line, as indices into its text."""

    start: int
    stop: int
    # Whether it passed every rule, and is read again only to audit the draft.
    audited: bool = False


def doubtful_passages(
    readings: Sequence[Reading], aspects: Floats, frames_per_height: float, unfamiliar: Mask
) -> dict[int, list[Passage]]:
    """For each line that has any. `unfamiliar` flags the code points that the draft knows poorly or not."""
    if not readings:
        return {}
    page = Reading.end_to_end(readings)
    is_chinese = np.zeros(len(page.text), bool)
    is_chinese[cjk_places(page.text)] = True
    passages: dict[int, list[Passage]] = {}
    for line, start, stop, audited in _native.doubtful_passages(
        [reading.text for reading in readings],
        page.table,
        is_chinese,
        aspects,
        [reading.missed_at_end for reading in readings],
        frames_per_height=frames_per_height,
        likely_space=spaces.LEAST_PROBABILITY,
        unfamiliar=unfamiliar,
    ):
        passages.setdefault(line, []).append(Passage(start, stop, audited))
    return passages
