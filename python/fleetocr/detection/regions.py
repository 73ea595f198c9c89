"""Questions about many quads or rectangles at once, answered in time that grows as n log n."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import geometry
from fleetocr.core.arrays import Quads
from fleetocr.core.geometry import Box


class Owners:
    """Tells which quad lies over a point, from a map of the picture at some scale."""

    def __init__(self, quads: Quads, whole: Box[int], scale: float) -> None:
        from PIL import Image, ImageDraw

        image = Image.new("I", (math.ceil(whole.right * scale), math.ceil(whole.bottom * scale)), -1)
        pen = ImageDraw.Draw(image)
        for index, corners in enumerate((quads * scale).reshape(-1, 8).tolist()):
            pen.polygon(corners, index)
        self._map, self._scale, self._count = np.asarray(image), scale, len(quads)

    def at(self, points: NDArray[Any]) -> NDArray[np.int32]:
        """An index for each (x, y), or -1."""
        cells = np.clip(points * self._scale, 0, np.subtract(self._map.shape[::-1], 1)).astype(int)
        indices: NDArray[np.int32] = self._map[cells[..., 1], cells[..., 0]]
        return indices

    def beneath(self, quads: Quads) -> NDArray[np.int32]:
        """The indices under the start, the middle and the end of other quads: 3 x N."""
        along = np.array([-0.35, 0, 0.35])[:, None, None]
        return self.at(quads.mean(axis=1) + along * geometry.directions(quads))

    def totals(self, indices: NDArray[np.int32], amounts: NDArray[Any] | None = None) -> NDArray[Any]:
        """For each quad, the sum of the amounts at its index, or else their count."""
        return np.bincount(indices + 1, amounts, self._count + 1)[1:]


def per_owner(values: NDArray[Any], for_none: float) -> NDArray[Any]:
    """A value for each quad, with one more that the index -1 finds."""
    return np.concatenate([values, [for_none]])


def outline(rectangles: NDArray[Any]) -> Box[int]:
    return Box(*rectangles[:, :2].min(axis=0), *rectangles[:, 2:4].max(axis=0)).outwards()


def gaps(starts: NDArray[Any], ends: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any], NDArray[Any]]:
    """The order of some intervals, and where the gap after each starts and ends. An overlap ends first."""
    order = np.argsort(starts, kind="stable")
    return order, np.maximum.accumulate(ends[order])[:-1], starts[order][1:]


def clusters(rectangles: NDArray[Any]) -> Iterator[NDArray[np.intp]]:
    """Groups of rectangles, such that the outlines of the groups do not overlap."""

    def split(group: NDArray[np.intp], axis: int) -> list[NDArray[np.intp]]:
        order, starts, ends = gaps(rectangles[group, axis], rectangles[group, axis + 2])
        return np.split(group[order], np.flatnonzero(ends >= starts) + 1)

    unsplit = [np.arange(len(rectangles))] if len(rectangles) else []
    while unsplit:
        group = unsplit.pop()
        parts = [group] if len(group) == 1 else max(split(group, 1), split(group, 0), key=len)
        if len(parts) == 1:
            yield group
        else:
            unsplit += parts
