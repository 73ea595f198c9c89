"""Finding words with CRAFT."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.core.found import Found
from fleetocr.core.geometry import Box, bounds
from fleetocr.detection.finding import find_text
from fleetocr.detection.looks import Sight
from fleetocr.detection.search import Reads, Searcher
from fleetocr.inference.network import Network
from fleetocr.models.easyocr.grouping import Corners, Grouping

SCALE = tuple(1 / (255 * deviation) for deviation in (0.229, 0.224, 0.225))
OFFSET = (-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225)
# The input's pixels for each of the heat map's, each way.
HEAT_STEP = 2
# In pixels of the input. The margin gives paper to text at the edge of the picture.
STRIDE, MARGIN, LARGEST_INPUT = 16, 4, 2560 * 2560
SIGHT = Sight(
    glyph=12,
    least_glyph=5,
    largest_glyph=50,
    least_box=7,
    overhead=2000,
    overview=1_000_000,
    trifle=0,
    most_zoom=1,
    headroom=1.25,
)
# Text is seen small, whether it was shrunk or printed so. That lowers the scores of thin characters, so the
# thresholds are lowered with them.
SMALL_PEAK, SMALL_EDGE = 0.85, 0.88


@dataclass(frozen=True, slots=True)
class Detection:
    """The options keep EasyOCR's names and defaults."""

    text_threshold: float = 0.7
    low_text: float = 0.4
    link_threshold: float = 0.4
    canvas_size: float = 2560
    mag_ratio: float = 1.0


class WordDetector:
    def __init__(self, network: Network, reads: Reads, workers: Workers, *, in_blocks: bool) -> None:
        """`in_blocks` skips blank areas and shrinks large text. Without it the page is seen as in EasyOCR."""
        self._network, self._workers, self._in_blocks = network, workers, in_blocks
        self._reads = reads
        self.path = network.path

    def detect(self, pixels: Pixels) -> Found:
        # Blocks bound the memory, so a huge page need not be shrunk.
        options = Detection(canvas_size=math.inf) if self._in_blocks else Detection()
        level, tilted = Grouping().lines(self.words(pixels, options))
        quads = [box.within(bounds(pixels)).corners for box in level] + tilted
        return Found.of(quads)

    def for_part(self, share: float) -> Self:
        return self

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
        # Whoever asks for magnification has found that smaller will not do.
        magnified = replace(SIGHT, glyph=math.inf, overview=LARGEST_INPUT) if options.mag_ratio > 1 else SIGHT
        lenient = replace(
            options,
            text_threshold=options.text_threshold * SMALL_PEAK,
            low_text=options.low_text * SMALL_EDGE,
        )

        def see(pixels: Pixels, area: Box[int], asked: float) -> Found:
            # A slight reduction would blur small text and save little.
            used = min(zoom if asked > 0.8 * zoom else asked, math.sqrt(LARGEST_INPUT / area.area))
            return Found.of(self._words_in_area(pixels, area, used, lenient))

        quads = find_text(
            Searcher(replace(magnified, most_zoom=zoom), see, self._reads, self._workers), pixels
        ).quads
        return quads[np.lexsort(quads[:, 0].T)]

    def _words_in_area(self, pixels: Pixels, area: Box[int], zoom: float, options: Detection) -> Quads:
        size = np.array([area.width, area.height])
        shape = np.ceil((size * zoom + 2 * MARGIN) / STRIDE).astype(int) * STRIDE
        # The part of the page that fills the input. It may reach past the page's edge.
        seen = np.rint(shape / zoom)
        start = area[:2] + (size - seen) // 2
        view, step = np.array(Box(*start, *start + seen).corners, np.float32), seen / shape
        canvas = self._network.canvas(*shape[::-1].tolist())
        _native.warp_normalize(pixels, view, canvas, SCALE, OFFSET)
        _extend_paper(canvas, *((corner - start) / step for corner in ((0, 0), pixels.shape[1::-1])))
        with self._workers.borrow() as threads:
            quads = self._words_in_canvas(canvas, options, threads) * step + start
        centres = quads.mean(axis=1)
        kept: Quads = quads[((area[:2] <= centres) & (centres < area[2:])).all(axis=1)]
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
