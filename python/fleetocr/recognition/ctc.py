"""Greedy CTC decoding: probabilities to a summary of each frame, and that summary to a `Reading`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Reading


class Frames(NamedTuple):
    """Each frame's best class, its probability and the space's, renormalised over the allowed classes."""

    best: NDArray[np.int32]
    probability: Floats
    space: Floats


def summarize(probabilities: Floats, allowed: Mask | None, space_class: int) -> Frames:
    """Summarise a frames x classes array."""
    return Frames(*_native.summarize_frames(probabilities, allowed, space_class))


def decode(frames: Frames, alphabet: Sequence[str], frame_width: float) -> Reading:
    """Merge repeats, and drop blanks and outer spaces. `frame_width` is a fraction of the quad's length."""
    labels, *columns = _native.collapse_frames(*frames)
    text = "".join([alphabet[label] for label in labels])
    if len(text) != len(labels):  # A class may be several code points, as a flag emoji is.
        lengths = [len(alphabet[label]) for label in labels]
        columns = [column.repeat(lengths, axis=0) for column in columns]
    confidences, spans, space_before = columns
    return Reading.of(text, confidences, np.minimum(spans * frame_width, 1), space_before)
