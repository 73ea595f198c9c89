"""Type that comes and goes between two frames that are read. Its sharp edges stand still, for a moment."""

from collections.abc import Sequence

import numpy as np

from fleetocr.core.arrays import Pixels
from fleetocr.subtitles.shots import STILL_FRAMES

# Rows of pixels are sampled this share of the picture's width apart, so that several cross a small letter.
ROWS_APART = 1 / 320
# An edge is a step of this many levels over so many pixels.
SHARP, SPAN = 64, 2
# A short word adds this many to each of two rows, over and above so many times those that the picture has.
FEWEST, TIMES = 10, 2


def glimpse_in(frames: Sequence[Pixels]) -> int | None:
    """A frame with far more still edges in some rows than the first and the last have there."""
    if len(frames) < STILL_FRAMES + 3:
        return None
    rows = np.array([frame[:: max(1, round(ROWS_APART * frame.shape[1]))] for frame in frames])
    left, right = rows[..., :-SPAN], rows[..., SPAN:]
    still = np.maximum(left, right) - np.minimum(left, right) > SHARP
    for _ in range(STILL_FRAMES):
        still = still[:-1] & still[1:]
    counts = still.view(np.uint8).sum(axis=2, dtype=np.int32)
    added = counts - TIMES * np.maximum(counts[0], counts[-1])
    most = np.minimum(added[:, :-1], added[:, 1:]).max(axis=1, initial=0)
    return int(most.argmax()) + STILL_FRAMES // 2 if most.max() >= FEWEST else None
