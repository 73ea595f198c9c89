"""Questions about many quads or rectangles at once, answered in time that grows as n log n."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.arrays import Quads
from fleetocr.models.ink import Area


class Owners:
    """Tells which quad lies over a point, from a map of the picture at some scale."""

    def __init__(self, quads: Quads, whole: Area, scale: float) -> None:
        from PIL import Image, ImageDraw

        image = Image.new("I", (math.ceil(whole.right * scale), math.ceil(whole.bottom * scale)), -1)
        pen = ImageDraw.Draw(image)
        for index, corners in enumerate((quads * scale).reshape(-1, 8).tolist()):
            pen.polygon(corners, index)
        self._map, self._scale = np.asarray(image), scale

    def at(self, points: NDArray[Any]) -> NDArray[np.int32]:
        """An index for each (x, y), or -1."""
        cells = np.clip(points * self._scale, 0, np.subtract(self._map.shape[::-1], 1)).astype(int)
        indices: NDArray[np.int32] = self._map[cells[..., 1], cells[..., 0]]
        return indices


def clusters(rectangles: NDArray[Any]) -> Iterator[NDArray[np.intp]]:
    """Groups of rectangles, such that the outlines of the groups do not overlap."""

    def split(group: NDArray[np.intp], axis: int) -> list[NDArray[np.intp]]:
        group = group[np.argsort(rectangles[group, axis], kind="stable")]
        starts, ends = rectangles[group, axis], rectangles[group, axis + 2]
        return np.split(group, np.flatnonzero(starts[1:] >= np.maximum.accumulate(ends)[:-1]) + 1)

    unsplit = [np.arange(len(rectangles))] if len(rectangles) else []
    while unsplit:
        group = unsplit.pop()
        parts = [group] if len(group) == 1 else max(split(group, 1), split(group, 0), key=len)
        if len(parts) == 1:
            yield group
        else:
            unsplit += parts
