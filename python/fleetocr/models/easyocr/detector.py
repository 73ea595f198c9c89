"""Finding words with CRAFT."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.geometry import bounds
from fleetocr.inference.network import Network
from fleetocr.models.easyocr.blocks import Block, plan_blocks
from fleetocr.models.easyocr.grouping import Corners, Grouping

SCALE = tuple(1 / (255 * deviation) for deviation in (0.229, 0.224, 0.225))
OFFSET = (-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225)
# The input's pixels for each of the heat map's, each way.
HEAT_STEP = 2
# Shrinking lowers the scores of thin characters, so the thresholds are lowered with them.
SHRUNKEN_PEAK, SHRUNKEN_EDGE = 0.85, 0.88


@dataclass(frozen=True, slots=True)
class Detection:
    """The options keep EasyOCR's names and defaults."""

    text_threshold: float = 0.7
    low_text: float = 0.4
    link_threshold: float = 0.4
    canvas_size: float = 2560
    mag_ratio: float = 1.0


class WordDetector:
    def __init__(self, network: Network, workers: Workers, *, in_blocks: bool) -> None:
        """`in_blocks` skips blank areas and shrinks large text. Without it the page is seen as in EasyOCR."""
        self._network, self._workers, self._in_blocks = network, workers, in_blocks
        self.path = network.path

    def detect(self, pixels: Pixels) -> Quads:
        # Blocks bound the memory, so a huge page need not be shrunk.
        options = Detection(canvas_size=math.inf) if self._in_blocks else Detection()
        level, tilted = Grouping().lines(self.words(pixels, options))
        quads = [box.within(bounds(pixels)).corners for box in level] + tilted
        return np.array(quads, np.float32).reshape(-1, 4, 2)

    def words(self, pixels: Pixels, options: Detection) -> list[Corners]:
        """Each word's corners, in whole pixels."""
        zoom = min(options.mag_ratio, options.canvas_size / max(pixels.shape[:2]))
        find = self._words_in_blocks if self._in_blocks else self._words_in_page
        corners: list[Corners] = find(pixels, zoom, options).astype(int).tolist()
        return corners

    def _words_in_page(self, pixels: Pixels, zoom: float, options: Detection) -> Quads:
        height, width = (max(1, int(side * zoom + 1e-6)) for side in pixels.shape[:2])
        canvas = self._network.canvas(-(-height // 32) * 32, -(-width // 32) * 32)
        canvas[height:] = canvas[:, width:] = OFFSET
        with self._workers.borrow() as threads:
            _native.resize_normalize(
                pixels, canvas[:height, :width], SCALE, OFFSET, area=False, threads=threads
            )
            return self._words_in_canvas(canvas, options, threads) / zoom

    def _words_in_blocks(self, pixels: Pixels, zoom: float, options: Detection) -> Quads:
        lenient = replace(
            options,
            text_threshold=options.text_threshold * SHRUNKEN_PEAK,
            low_text=options.low_text * SHRUNKEN_EDGE,
        )

        def find(block: Block, threads: int = 1) -> Quads:
            return self._words_in_block(pixels, block, lenient if block.zoom < zoom else options, threads)

        # Whoever asks for magnification has found that smaller will not do.
        blocks = plan_blocks(pixels, zoom if options.mag_ratio > 1 else 0, zoom)
        blocks.sort(key=lambda block: block.area)
        found = [np.empty((0, 4, 2), np.float32)]
        # Small blocks go faster with a thread each, but a large one would keep the others waiting.
        while blocks and 2 * self._workers.threads * blocks[-1].area > sum(block.area for block in blocks):
            with self._workers.borrow() as threads:
                found.append(find(blocks.pop(), threads))
        found += self._workers.map(find, blocks[::-1])
        quads = np.concatenate(found)
        return quads[np.lexsort(quads[:, 0].T)]

    def _words_in_block(self, pixels: Pixels, block: Block, options: Detection, threads: int) -> Quads:
        canvas = self._network.canvas(*block.shape)
        view = np.array(block.view.corners, np.float32)
        _native.warp_normalize(pixels, view, canvas, SCALE, OFFSET)
        step = (view[2] - view[0]) / block.shape[::-1]
        _extend_paper(canvas, *((corner - view[0]) / step for corner in ((0, 0), pixels.shape[1::-1])))
        quads = self._words_in_canvas(canvas, options, threads) * step + view[0]
        (x, y), (left, top, right, bottom) = quads.mean(axis=1).T, block.territory
        kept: Quads = quads[(left <= x) & (x < right) & (top <= y) & (y < bottom)]
        return kept

    def _words_in_canvas(self, canvas: Floats, options: Detection, threads: int) -> Quads:
        heat = self._network.run(canvas, threads)[0]
        quads, _ = _native.word_boxes(
            heat,
            threshold=options.low_text,
            link_threshold=options.link_threshold,
            min_score=options.text_threshold,
        )
        return quads * HEAT_STEP


def _extend_paper(canvas: Floats, page_start: Floats, page_end: Floats) -> None:
    """Paint what lies off the page in its rim's usual colour. Repeated edge pixels would smear letters."""
    left, top = np.floor(page_start).clip(0).astype(int)
    right, bottom = np.ceil(page_end).astype(int)
    page = canvas[top:bottom, left:right]
    if page.shape != canvas.shape:
        paper = np.median(np.concatenate([page[0], page[-1], page[:, 0], page[:, -1]]), axis=0)
        canvas[:top] = canvas[bottom:] = canvas[:, :left] = canvas[:, right:] = paper
