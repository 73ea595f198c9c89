"""Reading lines with PP-OCR's CTC network."""

import math

import numpy as np

from fleetocr import _native
from fleetocr.arrays import Floats, Mask, Pixels, Quads
from fleetocr.models import ctc
from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.lines import aspect, read_widest_first
from fleetocr.models.ppocr.config import read_alphabet
from fleetocr.models.protocols import Reading
from fleetocr.models.signature import check_signature
from fleetocr.runtime import Session
from fleetocr.runtime.devices import Device
from fleetocr.threads import Workers

HEIGHT = 48
LEAST_WIDTH = 48
# The input's columns for each frame of output.
FRAME = 8
SCALE, OFFSET = (2 / 255,) * 3, (-1.0,) * 3


class LineRecognizer:
    def __init__(self, files: NetworkFiles, device: Device, workers: Workers) -> None:
        self.alphabet = read_alphabet(files.config)
        self._session = Session(files.onnx, device=device, threads=1)
        self._workers = workers
        check_signature(self._session, files.onnx, (1, 3, HEIGHT, None), (1, None, len(self.alphabet)))

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        return read_widest_first(self._workers, quads, lambda quad: self._read(pixels, quad, allowed))

    def _read(self, pixels: Pixels, quad: Floats, allowed: Mask | None) -> Reading:
        width = math.ceil(HEIGHT * aspect(quad))
        image = np.zeros((3, HEIGHT, max(width, LEAST_WIDTH)), np.float32)
        _native.warp_normalize(pixels, quad, image.transpose(1, 2, 0)[:, :width], SCALE, OFFSET, bgr=True)
        (probabilities,) = self._session.run(image[None])
        frames = ctc.summarize(probabilities[0], allowed, len(self.alphabet) - 1)
        return ctc.decode(frames, self.alphabet, FRAME / width)
