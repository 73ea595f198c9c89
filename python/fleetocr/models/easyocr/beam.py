"""CTC prefix beam search, with no language model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fleetocr.core.arrays import Floats


def beam_search(probabilities: Floats, alphabet: Sequence[str], width: int) -> str:
    """The likeliest text, summed over its alignments, that a beam of `width` prefixes finds."""
    # For each prefix, the probability that the frames so far spell it and end in a blank, or do not.
    beams: dict[tuple[int, ...], list[float]] = {(): [1.0, 0.0]}
    for frame in probabilities:
        likely = [
            (label, float(frame[label])) for label in np.flatnonzero(frame >= 0.5 / len(frame)).tolist()
        ]
        grown: dict[tuple[int, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (closed, open_) in beams.items():
            last = prefix[-1] if prefix else 0
            grown[prefix][0] += (closed + open_) * float(frame[0])
            grown[prefix][1] += open_ * float(frame[last])
            for label, probability in likely:
                if label:
                    grown[(*prefix, label)][1] += probability * (closed if label == last else closed + open_)
        best = sorted(grown.items(), key=lambda beam: -sum(beam[1]))[:width]
        # Rescaled, since a long line's product would underflow.
        top = sum(best[0][1]) or 1
        beams = {prefix: [closed / top, open_ / top] for prefix, (closed, open_) in best}
    return "".join(alphabet[label] for label in next(iter(beams)))
