"""Reading lines with EasyOCR's convolutional LSTM."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.geometry import aspect
from fleetocr.core.protocols import Reading
from fleetocr.inference.network import Network
from fleetocr.models.easyocr import strips
from fleetocr.models.easyocr.catalog import Script
from fleetocr.models.easyocr.strips import HEIGHT, Grey
from fleetocr.recognition import ctc

# The input's columns for each frame of output.
FRAME = 4
# Room for the last character's frames, since the network gives one frame fewer than its input holds.
PADDING = 2 * FRAME
LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Retry:
    """A line less sure than `contrast_ths` is read again if its contrast is under `adjust_contrast`."""

    contrast_ths: float = 0.1
    adjust_contrast: float = 0.5


class Scan(NamedTuple):
    """What the network made of one line."""

    # Frames x classes, over the allowed classes.
    probabilities: Floats
    frames: ctc.Frames
    # As a fraction of the line's length.
    frame_width: float
    # EasyOCR's measure, which is far lower than a mean on a long line.
    confidence: float


class LineRecognizer:
    def __init__(
        self,
        network: Network,
        script: Script,
        languages: Sequence[str],
        workers: Workers,
        *,
        as_easyocr: bool,
    ) -> None:
        """`as_easyocr` crops and pads exactly as EasyOCR does, which is slower and reads small text worse."""
        self._network, self._workers, self._as_easyocr = network, workers, as_easyocr
        self.path = network.path
        self.alphabet = ("", *script.characters)
        self.decoder = ctc.Decoder(self.alphabet)
        self.space = self.alphabet.index(" ")
        spelt = {"", *script.spelling(languages)}
        self._in_languages = np.array([character in spelt for character in self.alphabet])

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        def read(quad: Floats) -> Reading:
            scan = self.scan(pixels, quad, allowed, Retry())
            return self.decoder.decode(scan.frames, scan.frame_width)

        return self._workers.map_largest_first(read, list(quads), aspect)

    skim = recognize

    def scan(self, pixels: Pixels, quad: Floats, allowed: Mask | None, retry: Retry) -> Scan:
        """With no `allowed`, the classes are those of the chosen languages."""
        allowed = self._in_languages if allowed is None else allowed
        strip = strips.cut(pixels, quad, as_easyocr=self._as_easyocr)
        first = self._scan(strip, allowed)
        if first.confidence >= retry.contrast_ths:
            return first
        if (stretched := strips.with_more_contrast(strip, retry.adjust_contrast)) is None:
            return first
        return max(self._scan(stretched, allowed), first, key=lambda scan: scan.confidence)

    def _scan(self, strip: Grey, allowed: Mask) -> Scan:
        line = strips.to_height(strip)
        length = line.shape[1]
        if self._as_easyocr:
            width = HEIGHT * math.ceil(max(strip.shape) / HEIGHT)
        else:
            width = max(HEIGHT, FRAME * math.ceil(length / FRAME) + PADDING)
        canvas = self._network.canvas(HEIGHT, width)[..., 0]
        np.take(LEVELS, line, out=canvas[:, :length])
        canvas[:, length:] = canvas[:, length - 1 : length]
        logits = self._network.run(canvas[..., None])
        logits = np.where(allowed, logits[0], -np.inf)
        probabilities = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        frames = ctc.summarize(probabilities, None, self.space)
        inked = frames[frames[:, ctc.BEST] != 0, ctc.PROBABILITY]
        confidence = math.exp(np.log(inked).sum() * 2 / math.sqrt(len(inked))) if len(inked) else 0.0
        return Scan(probabilities, frames, FRAME / length, confidence)
