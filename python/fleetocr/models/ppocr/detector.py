"""Finding lines with DBNet."""

import math
from functools import partial
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.geometry import Box
from fleetocr.detection.ink import Ink
from fleetocr.detection.scale import detect_lines
from fleetocr.inference.network import Network
from fleetocr.models.ppocr.config import DetectorConfig

# The network takes sides that are multiples of this.
STRIDE = 32
# A larger input than this many pixels is cut into tiles, which bounds memory.
LARGEST_INPUT = 1_800_000
TILE_SIDE = 1216
# What a tile sees beyond the part that it answers for.
TILE_MARGIN = 2 * STRIDE
# A full stop is too faint at the detector's scale to lengthen its box, so lines run on by this many heights.
TAIL = 0.2


def input_side(side: float) -> int:
    return max(1, math.ceil(side / STRIDE - 0.3)) * STRIDE


def add_tails(quads: Quads, heat: Floats | NDArray[np.uint8], threshold: float) -> None:
    """Lengthen each line, unless another starts just after it and would lend it a letter."""
    lengths, heights = geometry.sizes(quads)
    step = geometry.directions(quads) * (heights / lengths)[:, None]
    ahead = quads[:, 1:3].mean(axis=1) + np.array([0.2, 0.5, 0.8])[:, None, None] * step
    x, y = ahead.clip(0, np.subtract(heat.shape[::-1], 1)).astype(int).T
    free = (lengths > 2 * heights) & (heat[y, x] <= threshold).all(axis=1)
    quads[free, 1:3] += TAIL * step[free, None]


class LineDetector:
    def __init__(self, network: Network, config: DetectorConfig, workers: Workers) -> None:
        self._network, self._config, self._workers = network, config, workers
        self.path = network.path

    def detect(self, pixels: Pixels) -> Quads:
        with self._workers.borrow() as threads:
            ink = Ink(pixels, threads)
        return detect_lines(ink, partial(self._find, pixels, ink))

    def _find(self, pixels: Pixels, ink: Ink, area: Box[int], zoom: float) -> tuple[Quads, Floats]:
        config = self._config
        height, width = input_side(area.height * zoom), input_side(area.width * zoom)
        heat: Floats | NDArray[np.uint8]
        if height * width <= LARGEST_INPUT:
            heat, full = self._heat(area.of(pixels), height, width), 1
        else:
            heat, full = self._tiled_heat(pixels, ink, area, height, width), 255
        quads, scores = _native.line_boxes(
            heat,
            threshold=config.threshold * full,
            min_score=config.min_score * full,
            unclip=config.unclip,
        )
        add_tails(quads, heat, config.threshold * full)
        quads *= area.width / width, area.height / height
        quads += area[:2]
        return quads.clip(0, ink.whole[2:], out=quads), scores / np.float32(full)

    def _heat(self, pixels: Pixels, height: int, width: int) -> Floats:
        config, image = self._config, self._network.canvas(height, width)
        with self._workers.borrow() as threads:
            _native.resize_normalize(pixels, image, config.scale, config.offset, bgr=True, threads=threads)
            heat: Floats = self._network.run(image, threads)[0, 0]
        return heat

    def _tiled_heat(
        self, pixels: Pixels, ink: Ink, area: Box[int], height: int, width: int
    ) -> NDArray[np.uint8]:
        """One map for all tiles, so that a line across a seam is found once and whole."""
        heat, whole = np.zeros((height, width), np.uint8), Box(0, 0, width, height)
        to_source = np.array([area.width / width, area.height / height] * 2)
        for (top, bottom), (left, right) in product(*map(_tile_spans, (height, width))):
            seen = Box(left, top, right, bottom).grown(TILE_MARGIN).within(whole)
            source = Box(*(np.rint(seen * to_source).astype(int) + area[:2] * 2).tolist())
            if ink.bounds(source):
                tile = self._heat(source.of(pixels), seen.height, seen.width)
                own = tile[top - seen.top : bottom - seen.top, left - seen.left : right - seen.left]
                heat[top:bottom, left:right] = own * 255 + 0.5
        return heat


def _tile_spans(side: int) -> list[tuple[int, int]]:
    count = math.ceil(side / TILE_SIDE)
    return list(pairwise(side // STRIDE * index // count * STRIDE for index in range(count + 1)))
