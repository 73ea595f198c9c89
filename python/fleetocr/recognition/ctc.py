"""Greedy CTC decoding: probabilities to a summary of each frame, and that summary to a `Reading`."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Reading

# A row for each frame, with these columns. Probabilities are renormalised over the allowed classes.
type Frames = Floats
BEST, PROBABILITY, RUNNER_UP, RUNNER_UP_PROBABILITY, SPACE = range(5)


def summarize(probabilities: Floats, allowed: Mask | None, space_class: int) -> Frames:
    """Summarise a frames x classes array."""
    return _native.summarize_frames(probabilities, allowed, space_class)


class Decoder:
    def __init__(self, alphabet: Sequence[str]) -> None:
        self.alphabet = alphabet
        # A class may be several code points, as a flag emoji is.
        self._spellings = np.array(alphabet).view(np.uint32).reshape(len(alphabet), -1)
        self.code_points = self._spellings[:, 0]

    def spell(self, frames: Frames) -> str:
        """The text alone, with its outer spaces."""
        return _native.collapse_frames([frames], [0], self._spellings, strip=False)[0][0]

    def decode(self, frames: Frames, frame_width: float) -> Reading:
        """Merge repeats, and drop blanks and outer spaces. `frame_width` is a share of the quad's length."""
        return self.decode_all([frames], [frame_width])[0]

    def decode_all(self, frames: Sequence[Frames], frame_widths: Sequence[float]) -> list[Reading]:
        return list(
            starmap(Reading, _native.collapse_frames(frames, frame_widths, self._spellings, strip=True))
        )
