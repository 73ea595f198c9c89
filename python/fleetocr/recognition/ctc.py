"""Greedy CTC decoding: probabilities to a summary of each frame, and that summary to a `Reading`."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Reading

# A row for each frame, with these columns. Probabilities are renormalised over the allowed classes.
Frames: TypeAlias = Floats
BEST, PROBABILITY, RUNNER_UP, RUNNER_UP_PROBABILITY, SPACE = range(5)


def summarize(probabilities: Floats, allowed: Mask | None, space_class: int) -> Frames:
    """Summarise a frames x classes array."""
    return _native.summarize_frames(probabilities, allowed, space_class)


class Decoder:
    def __init__(self, alphabet: Sequence[str]) -> None:
        self.alphabet = alphabet
        self.code_points = np.array(alphabet, "U1").view(np.uint32)

    def spell(self, frames: Frames) -> str:
        """The text alone, with its outer spaces."""
        labels = _native.collapse_frames(frames, self.code_points, 0)[0]
        return "".join([self.alphabet[label] for label in labels])

    def decode(self, frames: Frames, frame_width: float) -> Reading:
        """Merge repeats, and drop blanks and outer spaces. `frame_width` is a share of the quad's length."""
        alphabet = self.alphabet
        labels, missed_at_end, *columns = _native.collapse_frames(frames, self.code_points, frame_width)
        columns[3], columns[5] = columns[3].view("U1"), columns[5].view("U1")
        text = "".join([alphabet[label] for label in labels])
        if len(text) != len(labels):  # A class may be several code points, as a flag emoji is.
            lengths = [len(alphabet[label]) for label in labels]
            columns = [column.repeat(lengths, axis=0) for column in columns]
        return Reading.of(text, columns, missed_at_end)
