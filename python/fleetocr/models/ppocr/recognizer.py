"""Reading lines with PP-OCR's CTC network."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading
from fleetocr.core.scripts import IDEOGRAPHS
from fleetocr.inference.crops import CropForm, Crops, RareClasses
from fleetocr.models.ppocr.headroom import with_headroom
from fleetocr.recognition import ctc
from fleetocr.recognition.splicing import placed, splice, widest_gap

HEIGHT = 48
FORM = CropForm(HEIGHT, least_width=48, scale=2 / 255, offset=-1)
# The input's columns for each frame of output.
FRAME = 8
# Attention takes time quadratic in width, so a wider line is read in pieces that share some columns.
WIDEST, OVERLAP = 3200, 384
END_OF_LATIN = 0x180

type ReadCrops = Callable[[Crops, Mask | None], list[ctc.Frames]]


class LineRecognizer:
    def __init__(self, read_crops: ReadCrops, decoder: ctc.Decoder, stretch: float, path: str) -> None:
        self._read_crops, self._decoder = read_crops, decoder
        self.alphabet, self.stretch, self.path = decoder.alphabet, stretch, path

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        # Headroom must not cost the letters any frames.
        lengths = [geometry.aspect(quad) * self.stretch for quad in quads]
        return self.read(pixels, with_headroom(pixels, quads), lengths, allowed)

    skim = recognize

    def read(
        self, pixels: Pixels, quads: Quads | Sequence[Floats], lengths: Sequence[float], allowed: Mask | None
    ) -> list[Reading]:
        """The network sees each quad so many heights long."""
        if not len(quads):
            return []
        widths = [math.ceil(HEIGHT * length) for length in lengths]
        if max(widths) <= WIDEST:
            return self._read_whole(pixels, quads, widths, allowed)
        lines = list(map(pieces_of, widths))
        parts = [
            (quad if width <= WIDEST else geometry.stretch(quad, start, end), round(width * (end - start)))
            for quad, width, pieces in zip(quads, widths, lines, strict=True)
            for start, end in pieces
        ]
        readings = iter(
            self._read_whole(pixels, [quad for quad, _ in parts], [width for _, width in parts], allowed)
        )
        return [joined([next(readings) for _ in pieces], pieces) for pieces in lines]

    def _read_whole(
        self, pixels: Pixels, quads: Quads | Sequence[Floats], widths: list[int], allowed: Mask | None
    ) -> list[Reading]:
        frames = self._read_crops(Crops(pixels, np.asarray(quads, np.float32), widths, FORM), allowed)
        return self._decoder.decode_all(frames, [FRAME / width for width in widths])


def rare_ideographs(decoder: ctc.Decoder, lead: float | None) -> RareClasses:
    """They are five in six of an alphabet's classes, and stand together in it."""
    classes = np.flatnonzero(
        (decoder.code_points >= IDEOGRAPHS.start) & (decoder.code_points < IDEOGRAPHS.stop)
    )
    if lead is None or not len(classes) or np.ptp(classes) >= len(classes):
        return RareClasses()
    # Kana and Greek letters have twins among them, and may lead where the twin is meant.
    latin = int((decoder.code_points >= END_OF_LATIN).argmax())
    return RareClasses(int(classes[0]), int(classes[-1]) + 1, latin, lead)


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
