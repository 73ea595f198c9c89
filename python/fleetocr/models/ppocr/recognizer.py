"""Reading lines with PP-OCR's CTC network."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.geometry import aspect
from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import IDEOGRAPHS
from fleetocr.inference.network import Network
from fleetocr.inference.signature import NONE_RARE, RareClasses
from fleetocr.models.ppocr.headroom import with_headroom
from fleetocr.models.specs import Shortcuts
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


class Strip:
    """The crops of one line, which the network sees `length` heights long."""

    def __init__(self, pixels: Pixels, quad: Floats, length: float) -> None:
        width = math.ceil(HEIGHT * length)
        self._pieces = pieces_of(width)
        self.crops = [
            Crop(
                pixels,
                quad if width <= WIDEST else geometry.stretch(quad, start, end),
                round(width * (end - start)),
            )
            for start, end in self._pieces
        ]

    def reading(self, frames: Sequence[ctc.Frames], decoder: ctc.Decoder) -> Reading:
        """From the frames of each crop."""
        readings = [
            decoder.decode(part, FRAME / crop.width) for part, crop in zip(frames, self.crops, strict=True)
        ]
        return joined(readings, self._pieces)


class LineRecognizer:
    def __init__(
        self, network: Network, alphabet: Sequence[str], shortcuts: Shortcuts, workers: Workers
    ) -> None:
        self._network, self._decoder, self._workers = network, ctc.Decoder(alphabet), workers
        self.alphabet, self.stretch, self.path = alphabet, shortcuts.stretch, network.path
        self._rare = rare_ideographs(self._decoder.code_points, shortcuts.lead_over_ideographs)

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        def read(quad: Floats, threads: int) -> Reading:
            # Headroom must not cost the letters any frames.
            return self.read(
                pixels, with_headroom(pixels, quad), aspect(quad) * self.stretch, allowed, threads
            )

        return self._workers.share(read, list(quads), aspect)

    skim = recognize

    def read(
        self, pixels: Pixels, quad: Floats, length: float, allowed: Mask | None, threads: int
    ) -> Reading:
        strip = Strip(pixels, quad, length)
        return strip.reading([self._frames(crop, allowed, threads) for crop in strip.crops], self._decoder)

    def _frames(self, crop: Crop, allowed: Mask | None, threads: int) -> ctc.Frames:
        canvas = self._network.canvas(HEIGHT, max(crop.width, LEAST_WIDTH))
        crop.draw(canvas)
        return self._network.run_ctc(canvas, allowed, threads, self._rare)


def rare_ideographs(code_points: NDArray[np.uint32], lead: float | None) -> RareClasses:
    """They are five in six of an alphabet's classes, and stand together in it."""
    classes = np.flatnonzero((code_points >= IDEOGRAPHS.start) & (code_points < IDEOGRAPHS.stop))
    if lead is None or not len(classes) or np.ptp(classes) >= len(classes):
        return NONE_RARE
    return RareClasses(int(classes[0]), int(classes[-1]) + 1, lead)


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
