"""Whether boxes hold text, judged by reading their beginnings whichever way up they are."""

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer

# In heights of the line.
PROBE_LENGTH = 8
# A pattern reads as a few unsure characters, or as one character over and over.
SURE, SURE_SHARE = 0.85, 0.6


def reads_as_text(recognizer: Recognizer, pixels: Pixels, quads: Quads, least_characters: int) -> Mask:
    legible = np.zeros(len(quads), bool)
    lengths, heights = geometry.sizes(quads)
    tall = heights > 2 * lengths
    for quarters, chosen in (
        (0, ~tall | (least_characters == 1)),
        (1, tall),
        (3, tall),
        (2, lengths > 2 * heights),
    ):
        if len(lines := np.flatnonzero(chosen & ~legible)):
            turned = geometry.turned(quads[lines], quarters)
            probes = [
                geometry.stretch(quad, 0, min(1, PROBE_LENGTH / geometry.aspect(quad))) for quad in turned
            ]
            readings = recognizer.skim(pixels, np.stack(probes))
            legible[lines] = [is_text(reading, least_characters) for reading in readings]
    return legible


def is_text(reading: Reading, least_characters: int) -> bool:
    marks = [
        (mark, sure)
        for mark, sure in zip(reading.text, reading.char_confidences >= SURE, strict=True)
        if mark.isalnum()
    ]
    sure = [mark for mark, is_sure in marks if is_sure]
    varied = len(set(sure)) >= min(least_characters, 2) or "".join(sure).isdigit()
    return len(sure) >= max(least_characters, SURE_SHARE * len(marks)) and varied
