"""A detector that learnt from straight lines loses them where they bend, so curled paper is flattened for it.

The paper's shape comes from the ink, which also shows it where the lines were lost.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr.core import curves, geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import quantile
from fleetocr.detection.overlap import sides
from fleetocr.detection.tilt import levelled, rotated

# Ink is traced in this many pixels for each line height, and the paper's shape is held in cells of so many.
HEIGHT, CELL_WIDTH, CELL_HEIGHT = 12, 6, 48
# In line heights: the paper that is taken around the lines.
MARGIN = 3
# Each round measures the slope that the last one left.
ROUNDS = 4
# How much the rest of its column says about a cell's slope, and how little ink leaves a cell level.
COLUMN, BLANK = 0.1, 0.02
# Paper is curled if this share of its lines' length is curved, or one line sags by this many heights.
CURLED, PLAIN_SAG = 0.15, 0.5
# In line heights. If the ink strays less from straight, slight bends have another cause, such as leaders.
LEAST_CURL = 0.055
# In pixels. Larger lines are flattened at a fraction of their size, but no smaller than this.
AMPLE_HEIGHT = 32
# In its heights. A line that strays less is straight.
LEAST_BEND = 0.05
# If flattening leaves less than this share of the lines' length, the curves were not the paper's.
KEPT = 0.9


def on_flat_paper(detect: Callable[[Pixels], Found], pixels: Pixels) -> Found:
    found = detect(pixels)
    if not is_curled(found):
        return Found.of(found.quads)
    paper = Paper(pixels, found.quads)
    if paper.curl < LEAST_CURL and _sag(found) <= PLAIN_SAG:
        return Found.of(found.quads)
    again = paper.restore(detect(paper.flattened()))
    return again if _length(again) >= KEPT * _length(found) else found


def is_curled(found: Found) -> bool:
    """A line or two of a flat page may seem slightly bent, as where a word is raised."""
    if not found.bends.any():
        return False
    # In their own heights, or one thick box around a chart's bars would outweigh all its labels.
    short, long = sides(found.quads)
    return _sag(found) > PLAIN_SAG or bool((long / short)[found.curved].sum() > CURLED * (long / short).sum())


def _sag(found: Found) -> float:
    return float(np.ptp(found.bends, axis=1).max())


def _length(found: Found) -> float:
    return float(np.maximum(*geometry.sizes(found.quads)).sum())


class Paper:
    """The part of a picture around some lines, turned so that they run across it."""

    def __init__(self, pixels: Pixels, quads: Quads) -> None:
        self._pixels = pixels
        lengths, heights = geometry.sizes(quads)
        ways = geometry.directions(quads) @ np.array([1, 1j])
        # Twice the angle is the same for both ways along a line. Lines run rightwards, or else downwards.
        angle = np.angle((ways**2 / lengths**2 * (lengths - heights)).sum()) / 2
        self._tilt = float(angle + np.pi * (angle < -np.pi / 4))
        height = quantile(np.minimum(lengths, heights), np.maximum(lengths, heights), 0.5)
        self._reduction = max(1, int(height // AMPLE_HEIGHT))
        corners = rotated(quads, -self._tilt).reshape(-1, 2).tolist()
        self._area = Box.around(corners).grown(MARGIN * height).outwards()
        grey = levelled(pixels, self._area, HEIGHT / height, self._tilt).sum(axis=2, dtype=np.float32)
        drops, self.curl = traced(grey)
        self._steps = np.divide((self._area.width, self._area.height), grey.shape[::-1])
        self._drops = drops * self._steps[1]

    def flattened(self) -> Pixels:
        # Reading an array of straight lines does without Pillow, which is slow to import.
        from PIL import Image

        reduction = self._reduction
        width, height = self._area.width // reduction, self._area.height // reduction
        xs, ys = (
            np.linspace(0, side, cells + 1).round().astype(int)
            for side, cells in zip((width, height), self._drops.shape[::-1], strict=True)
        )
        grid = np.stack(np.meshgrid(xs, ys), axis=-1)
        places = self._in_picture(grid) / reduction
        boxes = np.dstack([grid[:-1, :-1], grid[1:, 1:]]).reshape(-1, 4)
        sources = np.dstack([places[:-1, :-1], places[1:, :-1], places[1:, 1:], places[:-1, 1:]])
        mesh = list(zip(boxes.tolist(), sources.reshape(-1, 8).tolist(), strict=True))
        channels = self._pixels.shape[2]
        image = Image.fromarray(self._pixels[..., 0] if channels == 1 else self._pixels).reduce(reduction)
        paper = tuple(np.median(self._pixels[::8, ::8], axis=(0, 1)).astype(int).tolist())
        flat = image.transform(
            (width, height), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=paper
        )
        return np.asarray(flat).reshape(height, width, channels)

    def restore(self, flat: Found) -> Found:
        """Where lines on the flattened paper lie in the picture."""
        found = Found.of(self._in_picture(flat.quads))
        lengths, heights = geometry.sizes(flat.quads)
        for at in np.flatnonzero(lengths > 2 * heights):
            middle = self._in_picture(curves.points(flat.quads[at], flat.bends[at], curves.KNOTS, 0.5))
            quad, bends = _along(middle, heights[at] * self._reduction)
            found.quads[at], found.bends[at] = quad, bends * (np.abs(bends).max() > LEAST_BEND)
        size = np.array(self._pixels.shape[1::-1], np.float32)
        centres = found.quads.mean(axis=1)
        quads = geometry.turned(found.quads, -(self._tilt > np.pi / 4)).clip(0, size)
        return Found(quads, found.bends)[((centres > 0) & (centres < size)).all(axis=1)]

    def _in_picture(self, points: Floats) -> Floats:
        points = points * self._reduction
        columns, rows = np.moveaxis(points / self._steps / (CELL_WIDTH, CELL_HEIGHT) - 0.5, -1, 0)
        drops = _between_cells(self._drops, rows, columns)
        return rotated(points + self._area[:2] + drops[..., None] * (0, 1), self._tilt).astype(np.float32)


def traced(grey: Floats) -> tuple[Floats, float]:
    """How far the ink of each cell has dropped, and by how many heights it strays from straight on average.

    This is optical flow from each column of cells to the next, on the strokes of the letters.
    """
    down, across = math.ceil(len(grey) / CELL_HEIGHT), (grey.shape[1] - 1) // CELL_WIDTH
    strokes = np.abs(np.diff(grey))[:, : across * CELL_WIDTH].reshape(len(grey), across, -1).sum(axis=2)
    strokes = np.sqrt(_smoothed(strokes, 0, 6))
    rows, columns = np.ogrid[: down * CELL_HEIGHT, :across]
    drops = np.zeros((down, across), np.float32)
    for _ in range(ROUNDS):
        moved = rows + _between_cells(drops, (rows + 0.5) / CELL_HEIGHT - 0.5, columns)
        flat = _smoothed(_between_cells(strokes, moved, columns), 1, 1)
        rises = np.gradient(flat[:, 1:] + flat[:, :-1], axis=0) / 2
        flow, weights = (
            _smoothed(_smoothed(product.reshape(down, CELL_HEIGHT, -1).sum(axis=1), 0, 1), 1, 6)
            for product in (-np.diff(flat) * rises, rises**2)
        )
        slopes = (flow + COLUMN * flow.mean(axis=0)) / (
            weights + COLUMN * weights.mean(axis=0) + BLANK * weights.mean() + 1e-6
        )
        drops[:, 1:] += slopes.cumsum(axis=1)
        drops -= drops.mean(axis=1, keepdims=True)
    return drops, _stray(drops[:, 1:], weights + 1e-6) / HEIGHT


def _stray(drops: Floats, weights: Floats) -> float:
    places = np.arange(drops.shape[1])
    fits = [
        np.polyval(np.polyfit(places, row, 1, w=np.sqrt(weight)), places)
        for row, weight in zip(drops, weights, strict=True)
    ]
    return float(np.average(np.abs(drops - fits), weights=weights))


def _smoothed(values: Floats, axis: int, passes: int) -> Floats:
    values = values.swapaxes(0, axis)
    for _ in range(passes):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = (padded[:-2] + 2 * values + padded[2:]) / 4
    return values.swapaxes(0, axis)


def _between_cells(cells: Floats, rows: NDArray[Any], columns: NDArray[Any]) -> Floats:
    (top, down), (left, across) = (
        np.divmod(places.clip(0, side - 1.001), 1)
        for places, side in zip((rows, columns), cells.shape, strict=True)
    )
    top, left = top.astype(int), left.astype(int)
    upper, lower = (cells[row, left] * (1 - across) + cells[row, left + 1] * across for row in (top, top + 1))
    return np.asarray(upper * (1 - down) + lower * down, np.float32)


def _along(middle: Floats, height: float) -> tuple[Floats, Floats]:
    """The quad and bends of the line whose middle runs through these points."""
    path = middle @ np.array([1, 1j])
    chord = path[-1] - path[0]
    places, down = (path - path[0]) / chord, 1j * chord / abs(chord) * height
    corners = path[[0, -1, -1, 0]] + down * np.array([-0.5, -0.5, 0.5, 0.5])
    offsets = np.interp(curves.KNOTS, places.real, places.imag * abs(chord) / height)
    return curves.piece(np.stack([corners.real, corners.imag], axis=1), offsets, 0, 1)
