"""Reading lines with PP-OCR's CTC network."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.geometry import aspect
from fleetocr.core.protocols import Reading
from fleetocr.inference.network import Network
from fleetocr.models.ppocr.headroom import with_headroom
from fleetocr.recognition import ctc
from fleetocr.recognition.splicing import placed, splice, widest_gap

HEIGHT = 48
LEAST_WIDTH = 48
# The input's columns for each frame of output.
FRAME = 8
SCALE, OFFSET = (2 / 255,) * 3, (-1.0,) * 3
# Attention takes time quadratic in width, so a wider line is read in pieces that share some columns.
WIDEST, OVERLAP = 3200, 384


class Crop(NamedTuple):
    """A quad of a picture, and the width at which the network sees it."""

    pixels: Pixels
    quad: Floats
    width: int

    def draw(self, canvas: Floats) -> None:
        """Fill an H x W x 3 input from the left, and pad the rest of it."""
        _native.warp_normalize(self.pixels, self.quad, canvas[:, : self.width], SCALE, OFFSET, bgr=True)
        canvas[:, self.width :] = 0


class CropRunner(Protocol):
    path: str

    def run(self, crops: Sequence[Crop], allowed: Mask | None) -> list[ctc.Frames]:
        """The frames of each crop, in order."""


class ThreadedCrops:
    """Gives each crop a thread, widest first so that they finish together. A lone one gets them all."""

    def __init__(self, network: Network, workers: Workers) -> None:
        self._network, self._workers = network, workers
        self.path = network.path

    def run(self, crops: Sequence[Crop], allowed: Mask | None) -> list[ctc.Frames]:
        def frames_of(crop: Crop, threads: int = 1) -> ctc.Frames:
            canvas = self._network.canvas(HEIGHT, max(crop.width, LEAST_WIDTH))
            crop.draw(canvas)
            return self._network.run_ctc(canvas, allowed, threads)

        if len(crops) == 1:
            with self._workers.borrow() as threads:
                return [frames_of(crops[0], threads)]
        return self._workers.map_largest_first(frames_of, crops, lambda crop: crop.width)


class LineRecognizer:
    def __init__(self, runner: CropRunner, alphabet: Sequence[str], stretch: float) -> None:
        self._runner, self._stretch = runner, stretch
        self.alphabet = alphabet
        self._decoder = ctc.Decoder(alphabet)
        self.path = runner.path

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        crops: list[Crop] = []
        lines: list[list[tuple[float, float]]] = []
        for tight, quad in zip(quads, with_headroom(pixels, quads), strict=True):
            # Headroom must not cost the letters any frames.
            width = math.ceil(HEIGHT * aspect(tight) * self._stretch)
            lines.append(pieces_of(width))
            for start, end in lines[-1]:
                part = quad if len(lines[-1]) == 1 else geometry.stretch(quad, start, end)
                crops.append(Crop(pixels, part, round(width * (end - start))))
        decoded = (
            self._decoder.decode(frames, FRAME / crop.width)
            for crop, frames in zip(crops, self._runner.run(crops, allowed), strict=True)
        )
        return [joined([next(decoded) for _ in pieces], pieces) for pieces in lines]


def pieces_of(width: int) -> list[tuple[float, float]]:
    """Where each piece of a line starts and ends."""
    count = max(1, math.ceil((width - OVERLAP) / (WIDEST - OVERLAP)))
    step = (1 - OVERLAP / width) / count
    return [(index * step, 1 - (count - 1 - index) * step) for index in range(count)]


def joined(readings: list[Reading], pieces: list[tuple[float, float]]) -> Reading:
    if len(pieces) == 1:
        return readings[0]
    readings = [placed(reading, *piece) for reading, piece in zip(readings, pieces, strict=True)]
    cuts = []
    for reading, ((_, end), (start, _)) in zip(readings, pairwise(pieces), strict=False):
        edge = (end - start) / 4
        cuts.append(widest_gap(reading, start + edge, end - edge))
    return splice(readings, cuts)
