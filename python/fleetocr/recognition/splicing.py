"""One reading of a line from readings of its parts. Places are fractions of the way along the line."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats
from fleetocr.core.protocols import Reading


def placed(reading: Reading, start: float, end: float) -> Reading:
    """A part's reading, with its spans measured along the whole line."""
    moved = reading.copy()
    moved.char_spans[:] = reading.char_spans * (end - start) + start
    return moved


def letters(reading: Reading) -> tuple[NDArray[np.intp], Floats]:
    """The index and the centre of each character that is not a space."""
    indices = np.flatnonzero([not character.isspace() for character in reading.text])
    return indices, reading.char_spans[indices].mean(axis=1)


def widest_gap(reading: Reading, start: float, end: float) -> float:
    """The place between these two that lies farthest from any letter."""
    _, centres = letters(reading)
    stops = np.concatenate([[start], centres[(start < centres) & (centres < end)], [end]])
    gap = np.diff(stops).argmax()
    return float(stops[gap : gap + 2].mean())


def splice(readings: Sequence[Reading], cuts: Sequence[float]) -> Reading:
    """Take each reading's letters up to the next cut. Cuts lie in gaps that both readings saw."""
    parts: list[tuple[Reading, slice]] = []
    gap_was_seen = True
    for reading, start, end in zip(readings, [-np.inf, *cuts], [*cuts, np.inf], strict=True):
        indices, centres = letters(reading)
        first, last = np.searchsorted(centres, [start, end]).tolist()
        bounds = [*indices.tolist(), len(reading.text)]
        # A space at a cut comes from the reading before it, if that one saw both sides.
        opening = bounds[first] if gap_was_seen or first == 0 else bounds[first - 1] + 1
        parts.append((reading, slice(opening, bounds[last])))
        gap_was_seen = last < len(indices)
    return Reading.joined(parts)
