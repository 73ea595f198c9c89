"""Finding lines with DBNet."""

import math
from copy import copy
from itertools import pairwise, product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Pixels
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, bounds
from fleetocr.detection.finding import find_text
from fleetocr.detection.looks import Sight
from fleetocr.detection.search import Reads, Searcher
from fleetocr.inference.network import Network
from fleetocr.models.ppocr.config import DetectorConfig

SIGHT = Sight(
    glyph=8.25,
    least_glyph=5,
    largest_glyph=50,
    least_box=10,
    overhead=30_000,
    overview=450_000,
    trifle=200_000,
    most_zoom=2,
    thrift=0.8,
)
# The network takes sides that are multiples of this.
STRIDE = 32
# A larger input than this many pixels is cut into tiles, which bounds memory.
LARGEST_INPUT = 1_800_000
TILE_SIDE = 1216
# What a tile sees beyond the part that it answers for.
TILE_MARGIN = 2 * STRIDE
# A network's least score is meant for a blob's rectangle, which is cooler than the blob itself.
OWN_PIXELS = 1.35


def input_side(side: float) -> int:
    return max(1, math.ceil(side / STRIDE - 0.3)) * STRIDE


class LineDetector:
    def __init__(self, network: Network, config: DetectorConfig, reads: Reads, workers: Workers) -> None:
        self._network, self._config, self._workers = network, config, workers
        self._reads, self._sight = reads, SIGHT
        self.path = network.path

    def detect(self, pixels: Pixels) -> Found:
        return find_text(Searcher(self._sight, self._see, self._reads, self._workers), pixels)

    def for_part(self, share: float) -> Self:
        part = copy(self)
        part._sight = SIGHT.for_part(share)
        return part

    def _see(self, pixels: Pixels, area: Box[int], zoom: float) -> Found:
        height, width = input_side(area.height * zoom), input_side(area.width * zoom)
        find = self._heat if height * width <= LARGEST_INPUT else self._tiled_heat
        config, heat = self._config, find(area.of(pixels), height, width)
        min_score = min(OWN_PIXELS * config.min_score, (1 + config.min_score) / 2)
        with self._workers.borrow() as threads:
            quads, _, bends = _native.line_boxes(
                heat, threshold=config.threshold, min_score=min_score, unclip=config.unclip, threads=threads
            )
        steps, origin, size = np.array(
            [(area.width / width, area.height / height), area[:2], bounds(pixels)[2:]], np.float32
        )
        return Found((quads * steps + origin).clip(0, size), bends)

    def _heat(self, pixels: Pixels, height: int, width: int) -> Floats:
        config, image = self._config, self._network.canvas(height, width)
        with self._workers.borrow() as threads:
            _native.resize_normalize(pixels, image, config.scale, config.offset, bgr=True, threads=threads)
            heat: Floats = self._network.run(image, threads)[0, 0]
        return heat

    def _tiled_heat(self, pixels: Pixels, height: int, width: int) -> NDArray[np.uint8]:
        """One map for all tiles, so that a line across a seam is found once and whole."""
        heat, whole = np.zeros((height, width), np.uint8), Box(0, 0, width, height)
        to_source = np.array([pixels.shape[1] / width, pixels.shape[0] / height] * 2)
        for (top, bottom), (left, right) in product(*map(_tile_spans, (height, width))):
            seen = Box(left, top, right, bottom).grown(TILE_MARGIN).within(whole)
            source = Box(*np.rint(seen * to_source).astype(int).tolist())
            tile = self._heat(source.of(pixels), seen.height, seen.width)
            own = tile[top - seen.top : bottom - seen.top, left - seen.left : right - seen.left]
            heat[top:bottom, left:right] = own * 255 + 0.5
        return heat


def _tile_spans(side: int) -> list[tuple[int, int]]:
    count = math.ceil(side / TILE_SIDE)
    return list(pairwise(side // STRIDE * index // count * STRIDE for index in range(count + 1)))
