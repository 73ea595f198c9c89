"""Which way a page runs, and which of its lines run other ways."""

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Indices, Mask, Quads

# In heights. A shorter line shows no direction.
SHORTEST_LINE = 1.5
# Curled paper turns its lines little by little. A step this large between their angles parts two bundles.
SLANT = np.radians(9)
# Most pictures are about level, so lines that are level with the picture count this many times.
LEVEL_BIAS = 3
# A line that runs across the page's direction and is longer than this many heights is read apart.
LONGEST_LABEL = 3
# A row of slanted labels has this many, and the step from one to the next is at most this many lengths.
LEAST_LABELS, WIDEST_STEP = 3, 2.5
# Their middles rise and fall by less than this share of the row's length. A paragraph's form no such row.
FLAT = 0.2
# In heights. The box of a short word may be turned so far that its ends differ by this much.
WOBBLE = 0.6


def as_complex(points: Floats) -> NDArray[np.complex128]:
    return points[:, 0].astype(np.complex128) + 1j * points[:, 1]


def turn_from(angles: NDArray[np.float64], origin: float) -> NDArray[np.float64]:
    return (angles - origin + np.pi) % (2 * np.pi) - np.pi


class Directions:
    """Lines in bundles of like direction. The page runs as the heaviest does, unless that is of labels."""

    def __init__(self, quads: Quads) -> None:
        self._lengths, self._heights = geometry.sizes(quads)
        self.angles = np.arctan2(*geometry.directions(quads).T[::-1], dtype=float)
        self._others: list[Indices] = []
        # As on most pages of a PDF's own text.
        if not self.angles.any():
            self.page_angle = 0.0
            return
        self._weights = self._lengths**2 / self._heights
        self._quads, bundles = quads, self._bundles()
        first, *self._others = sorted(bundles, key=self._weight, reverse=True) if bundles[1:] else bundles
        if self._others and self._are_labels(first, self._angle(self._others[0])).all():
            first, self._others[0] = self._others[0], first
        self.page_angle = self._angle(first)

    def flows(self) -> list[Indices]:
        """The lines that are read together: the page's own, then each bundle that is read apart."""
        if not self._others:
            return [np.arange(len(self.angles))]
        apart = []
        for bundle in self._others:
            if self._is_square_to(self._angle(bundle) - self.page_angle):
                apart.append(bundle[self._lengths[bundle] >= LONGEST_LABEL * self._heights[bundle]])
            else:
                rises = self._lengths[bundle] * np.abs(np.sin(self.angles[bundle] - self.page_angle))
                slanted = rises > WOBBLE * self._heights[bundle]
                apart.append(bundle[slanted & ~self._are_labels(bundle, self.page_angle)])
        own = np.delete(np.arange(len(self.angles)), np.concatenate([np.empty(0, np.intp), *apart]))
        return [np.sort(flow) for flow in (own, *apart) if len(flow)]

    def _bundles(self) -> list[Indices]:
        lines = np.flatnonzero(self._lengths >= SHORTEST_LINE * self._heights)
        if not len(lines):
            return [np.arange(len(self.angles))]
        lines = lines[np.argsort(self.angles[lines])]
        if self.angles[lines[-1]] - self.angles[lines[0]] <= SLANT:
            return [lines]
        steps = np.diff(self.angles[lines], append=self.angles[lines[0]] + 2 * np.pi)
        # The circle of angles is opened at its widest step.
        start = -1 - int(steps.argmax())
        return np.split(np.roll(lines, start), np.flatnonzero(np.roll(steps, start)[:-1] > SLANT) + 1)

    def _weight(self, bundle: Indices) -> float:
        is_level = self._is_square_to(self.angles[bundle[len(bundle) // 2]])
        return float(self._weights[bundle].sum()) * (LEVEL_BIAS if is_level else 1)

    def _angle(self, bundle: Indices) -> float:
        """That which most of its length has."""
        angles = self.angles[bundle]
        order = turn_from(angles, angles[len(angles) // 2]).argsort()
        reached = self._weights[bundle[order]].cumsum()
        return float(angles[order[reached.searchsorted(reached[-1] / 2)]])

    @staticmethod
    def _is_square_to(turn: float) -> bool:
        return bool(abs((turn + np.pi / 4) % (np.pi / 2) - np.pi / 4) < SLANT)

    def _are_labels(self, bundle: Indices, page_angle: float) -> Mask:
        """Those that slant, and stand close together in a row of the page, as under the bars of a chart."""
        if self._is_square_to(self._angle(bundle) - page_angle):
            return np.zeros(len(bundle), bool)
        places, length = (
            as_complex(self._quads[bundle].mean(axis=1)) * np.exp(-1j * page_angle),
            float(np.median(self._lengths[bundle])),
        )
        rows = _runs(places.imag, np.zeros(len(bundle), np.intp), length / 2)
        runs = _runs(places.real, rows, WIDEST_STEP * length)
        counts = np.bincount(runs)
        offsets = (
            places
            - (np.bincount(runs, places.real) + 1j * np.bincount(runs, places.imag))[runs] / counts[runs]
        )
        flat = np.bincount(runs, np.abs(offsets.imag)) < FLAT * np.bincount(runs, np.abs(offsets.real))
        labels: Mask = (flat & (counts >= LEAST_LABELS))[runs]
        return labels


def _runs(places: NDArray[np.float64], groups: Indices, widest_step: float) -> Indices:
    """Number the runs of places within each group."""
    order, runs = np.lexsort([places, groups]), np.zeros(len(places), np.intp)
    runs[order[1:]] = np.cumsum((np.diff(places[order]) > widest_step) | (np.diff(groups[order]) > 0))
    return runs
