"""Reading lines with PP-OCR's CTC network."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fleetocr import _native
from fleetocr.arrays import Floats, Mask, Pixels, Quads
from fleetocr.models import ctc
from fleetocr.models.lines import aspect
from fleetocr.models.networks import Network
from fleetocr.models.protocols import Reading
from fleetocr.models.shortcuts import Shortcuts
from fleetocr.threads import Workers

HEIGHT = 48
LEAST_WIDTH = 48
# The input's columns for each frame of output.
FRAME = 8
SCALE, OFFSET = (2 / 255,) * 3, (-1.0,) * 3
# A quick read is stretched sideways, or narrow letters would share a frame.
QUICK_STRETCH = 1.2
# A line with a character less sure than this is read again.
SURE = 0.55


class Crop(NamedTuple):
    """A quad of a picture, and the size at which the network sees it."""

    pixels: Pixels
    quad: Floats
    height: int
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
            canvas = self._network.canvas(crop.height, max(crop.width, LEAST_WIDTH))
            crop.draw(canvas)
            return ctc.Frames(*self._network.run_ctc(canvas, allowed, threads))

        if len(crops) == 1:
            with self._workers.borrow() as threads:
                return [frames_of(crops[0], threads)]
        order = sorted(range(len(crops)), key=lambda index: -crops[index].width)
        frames = dict(zip(order, self._workers.map(frames_of, [crops[at] for at in order]), strict=True))
        return [frames[index] for index in range(len(crops))]


class LineRecognizer:
    def __init__(self, runner: CropRunner, alphabet: Sequence[str], shortcuts: Shortcuts) -> None:
        self._runner, self._shortcuts = runner, shortcuts
        self.alphabet = alphabet
        self.path = runner.path

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        if not self._shortcuts.quick_height:
            return self._read(pixels, quads, allowed, HEIGHT, 1)
        readings = self._read(pixels, quads, allowed, self._shortcuts.quick_height, QUICK_STRETCH)
        unsure = [at for at, one in enumerate(readings) if not one.text or one.char_confidences.min() < SURE]
        for at, reading in zip(unsure, self._read(pixels, quads[unsure], allowed, HEIGHT, 1), strict=True):
            readings[at] = reading
        return readings

    def _read(
        self, pixels: Pixels, quads: Quads, allowed: Mask | None, height: int, stretch: float
    ) -> list[Reading]:
        crops = [Crop(pixels, quad, height, math.ceil(height * stretch * aspect(quad))) for quad in quads]
        frames = self._runner.run(crops, allowed)
        return [
            ctc.decode(one, self.alphabet, FRAME / crop.width)
            for crop, one in zip(crops, frames, strict=True)
        ]
