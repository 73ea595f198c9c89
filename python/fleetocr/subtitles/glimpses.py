"""Type that comes and goes between two frames that are read. Its sharp edges stand still, for a moment."""

from collections.abc import Sequence
from statistics import median_low

import numpy as np

from fleetocr.subtitles.shots import STILL_FRAMES, Shot, Stretch

# Rows of pixels are sampled this share of the picture's width apart, so that several cross a small letter.
ROWS_APART = 1 / 320
# An edge is a step of this many levels over so many pixels.
SHARP, SPAN = 64, 2
# A short word adds this many to each of two rows, over and above so many times those that the picture has.
FEWEST, TIMES = 10, 2


def glimpse_in(stretch: Stretch, behind: Sequence[Shot]) -> int | None:
    """A frame amid those with far more still edges in some rows than there are just beyond both ends.

    Type that is at an end and not beyond it may have been fading there, and so not read.
    """
    if len(stretch.shots) < STILL_FRAMES + 3:
        return None
    frames = [shot.pixels for shot in (*behind, *stretch.shots, *stretch.ahead)]
    rows = np.array([frame[:: max(1, round(ROWS_APART * frame.shape[1]))] for frame in frames])
    left, right = rows[..., :-SPAN], rows[..., SPAN:]
    still = np.maximum(left, right) - np.minimum(left, right) > SHARP
    for _ in range(STILL_FRAMES):
        still = still[:-1] & still[1:]
    counts = still.view(np.uint8).sum(axis=2, dtype=np.int32)
    added = counts - TIMES * np.maximum(counts[0], counts[-1])
    most = np.minimum(added[:, :-1], added[:, 1:]).max(axis=1, initial=0)
    middles = (np.flatnonzero(most >= FEWEST) + STILL_FRAMES // 2 - len(behind)).tolist()
    inside = [at for at in middles if 0 < at < len(stretch.shots) - 1]
    return median_low(inside) if inside else None
