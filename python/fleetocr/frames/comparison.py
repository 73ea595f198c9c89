"""Which cells of a frame differ by more than noise from the pixels that its text was read from."""

from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import together
from fleetocr.core.arrays import Mask, Pixels
from fleetocr.core.geometry import Box, bounds
from fleetocr.frames.cells import STILL, Shift, spread, under

type Levels = NDArray[np.uint8]

# Compression rings beside an edge, this many pixels far, by at most one part in so many of its contrast.
RINGING_REACH, RINGING_PARTS = 8, 5
# Grain on paper peaks at this many times its upper quartile, and is taken to lie between these levels.
GRAIN_PEAK, LEAST_GRAIN, MOST_GRAIN = 3, 4, 32
# The same for ringing, which is more uneven.
RINGING_PEAK = 8
# Noise is widespread. There is none unless this many cells differ slightly, far from any change.
LEAST_NOISY_CELLS = 48
# A key frame may shade paper evenly by this much, unnoticed. Renewing part of the reference leaves a seam.
SEAM = 12
# Ink needs this many times the contrast of the grain.
OVER_GRAIN = 2


class Noise(NamedTuple):
    # What could hide in it, even on blank paper.
    grain: int = 0
    # The greatest difference that it explains, in each cell.
    limits: Levels | int = 0

    @property
    def faintest_ink(self) -> int:
        """Less contrast than this could change unseen."""
        return OVER_GRAIN * self.grain


class Comparison:
    """A frame beside its reference, as that stands and as it would after each move. Both are dense."""

    def __init__(self, frame: Pixels, reference: Pixels, last: Pixels | None = None) -> None:
        """`last` is the frame before, if that was noisy."""
        self.frame, self.reference, self.whole = frame, reference, Box[float](*bounds(frame))
        self.levels: dict[Shift, Levels] = {}
        # In a frame with no noise, any difference is a change.
        self.changed: dict[Shift, Mask] = {}
        self._sudden: Mask | bool = False
        if last is None:
            levels = self.measure(STILL)
        else:
            levels, _ = together(partial(self.measure, STILL), lambda: self.contrast)
            # An encoder leaves most of a small change unmade, but noise never comes to just one spot.
            sudden = _native.measure_cells(frame, last) > SEAM
            if np.count_nonzero(sudden) < LEAST_NOISY_CELLS:
                self._sudden = sudden & (levels > SEAM)
        self.add(STILL, levels)

    @cached_property
    def contrast(self) -> Levels:
        return _native.measure_cells(self.frame)

    def measure(self, shift: Shift) -> Levels:
        return _native.measure_cells(self.frame, self.reference, *shift)

    def add(self, shift: Shift, levels: Levels) -> None:
        self.levels[shift] = levels
        self._judge()

    def remove(self, shift: Shift) -> None:
        del self.levels[shift]
        self._judge()

    def redrawn(self, shift: Shift) -> Mask:
        """The cells that changed by much of their own contrast, as a cell does where text appears."""
        changed = self.changed[shift]
        if not self.noise.grain:
            return changed
        levels = self.levels[shift]
        return changed & (levels > self.contrast // 2) & (levels > SEAM)

    def is_too_faint(self, box: Box[float]) -> bool:
        least = self.noise.faintest_ink
        return least > 0 and int(self.contrast[under(box)].max(initial=0)) <= least

    def strokes_in(self, pixels: Pixels) -> Mask:
        """Where ink begins or ends along each row of some pixels."""
        return steps_across(pixels) > self.noise.faintest_ink

    def holds(self, box: Box[float], shift: Shift) -> bool:
        """Whether the frame shows here what the shift would bring."""
        return not self.changed[shift][under(box)].any() and not self.is_too_faint(box)

    def _judge(self) -> None:
        """Noise is what no move explains. A photograph that has moved looks noisy beside its old self."""
        self.noise = self._noise_in(reduce(np.minimum, self.levels.values()))
        self.changed = {shift: levels > self.noise.limits for shift, levels in self.levels.items()}
        self.changed[STILL] |= self._sudden

    def _noise_in(self, levels: Levels) -> Noise:
        differs = levels > 0

        def noisy_beside(changed: Mask) -> Mask | None:
            noisy = differs & ~spread(changed, RINGING_REACH)
            return noisy if np.count_nonzero(noisy) >= LEAST_NOISY_CELLS else None

        # Most frames are seen to be clean without measuring their contrast.
        if (
            np.count_nonzero(differs) < LEAST_NOISY_CELLS
            or noisy_beside(levels > 255 // RINGING_PARTS) is None
        ):
            return Noise()
        sample = levels[::3, ::3]
        grain = min(max(GRAIN_PEAK * _upper_quartile(sample[sample <= MOST_GRAIN]), LEAST_GRAIN), MOST_GRAIN)
        limits = self._ringing.clip(grain, 255)
        if (noisy := noisy_beside(levels > limits)) is None:
            return Noise()
        ringing = RINGING_PEAK * _upper_quartile(levels[noisy & (limits > grain)])
        return Noise(grain, limits.clip(0, min(max(grain, ringing), 254)))

    @cached_property
    def _ringing(self) -> Levels:
        return np.asarray(spread(self.contrast, RINGING_REACH) // RINGING_PARTS)


def steps_across(pixels: Pixels) -> Levels:
    """How far each pixel is from the next in its row, in any channel. Paper and level rules have no steps."""
    return distances(pixels[:, :-1], pixels[:, 1:])


def distances(a: Pixels, b: Pixels) -> Levels:
    """The greatest in any channel. numpy is very slow to reduce so short an axis."""
    apart = np.maximum(a, b) - np.minimum(a, b)
    return np.asarray(reduce(np.maximum, apart.transpose(2, 0, 1)))


def _upper_quartile(levels: Levels) -> int:
    return int(np.searchsorted(np.bincount(levels).cumsum(), 0.75 * len(levels)))
