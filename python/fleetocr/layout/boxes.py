"""Lines as level rectangles that know their neighbours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Quads

# A detected quad overshoots its ink by about this many heights at each end.
PADDING = 0.2


@dataclass(slots=True, eq=False)
class Box:
    """Line number `index`, in a frame where the text is level."""

    index: int
    text: str
    left: float
    right: float
    middle: float
    height: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.middle - self.height / 2

    @property
    def bottom(self) -> float:
        return self.middle + self.height / 2

    def level_with(self, other: "Box") -> bool:
        return abs(self.middle - other.middle) < 0.25 * min(self.height, other.height)


by_middle = attrgetter("middle")
by_left = attrgetter("left")


def level_boxes(quads: Quads, texts: Sequence[str] | None, indices: Sequence[int]) -> list[Box]:
    """Turn these lines by the angle that most of their length has."""
    chosen = quads[indices]
    lengths, heights = geometry.sizes(chosen)
    directions = _as_complex(geometry.directions(chosen))
    mean_angle = np.angle(directions.sum())
    angles = np.angle(directions * np.exp(-1j * mean_angle))
    order = np.argsort(angles)
    weights = np.cumsum((lengths * lengths / heights)[order])
    skew = angles[order[np.searchsorted(weights, weights[-1] / 2)]]
    centres = _as_complex(chosen.mean(axis=1)) * np.exp(-1j * (mean_angle + skew))
    # A short label that runs across the page's direction stands in its row like a character.
    lengths = np.where(np.abs(angles - skew) > np.pi / 4, heights, lengths)
    reach = np.maximum(lengths / 2 - PADDING * heights, lengths / 4)
    columns = centres.real - reach, centres.real + reach, centres.imag, heights
    chosen_texts = [texts[index] if texts else "" for index in indices]
    return list(map(Box, indices, chosen_texts, *(column.tolist() for column in columns)))


def _as_complex(points: Floats) -> NDArray[np.complex128]:
    return points[:, 0].astype(np.complex128) + 1j * points[:, 1]


def _usual_height(boxes: list[Box]) -> float:
    return sorted(box.height for box in boxes)[len(boxes) // 2]


def side_by_side(boxes: list[Box]) -> Iterator[tuple[Box, Box]]:
    """Each box after the nearest one to its left that comes within half a line of its level."""
    return _nearest_before(
        sorted(boxes, key=by_left),
        lambda box: (box.middle - box.height / 4, box.middle + box.height / 4),
        _usual_height(boxes) / 8,
    )


def stacked(boxes: list[Box]) -> Iterator[tuple[Box, Box]]:
    """Each box after the nearest one above its beginning."""
    return _nearest_before(
        sorted(boxes, key=by_middle),
        lambda box: (box.left, min(box.right, box.left + 8 * box.height)),
        _usual_height(boxes) / 2,
    )


def _nearest_before(
    boxes: list[Box], extent: Callable[[Box], tuple[float, float]], cell: float
) -> Iterator[tuple[Box, Box]]:
    """Sweep through the boxes, noting for each cell across the sweep the last box that covered it."""
    extents = np.array([extent(box) for box in boxes])
    cells = ((extents - extents.min()) // cell).astype(int)
    latest = [-1] * (cells.max() + 1)
    for position, (first, last) in enumerate(cells.tolist()):
        nearest = max(latest[first : last + 1])
        latest[first : last + 1] = [position] * (last + 1 - first)
        if nearest >= 0:
            yield boxes[nearest], boxes[position]
