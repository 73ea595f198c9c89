"""Running the networks on a GPU, where each new shape is slow once and a lone line leaves it nearly idle.

Inputs are padded to a few shapes, chosen by their own size alone, and lines from all threads share batches.
So a result never depends on what else is being read.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fleetocr.concurrency.batching import Batcher
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Mask
from fleetocr.core.protocols import Recognizer
from fleetocr.inference.crops import Crops
from fleetocr.inference.network import OrtNetwork
from fleetocr.kernels import pad_hw_end
from fleetocr.models.ppocr.config import alphabet_of, detector_config_of
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.models.ppocr.gpu_graph import summarizing_graph
from fleetocr.models.ppocr.recognizer import FRAME, HEIGHT, WIDEST, LineRecognizer
from fleetocr.models.store.fetch import NetworkFiles
from fleetocr.recognition import ctc
from fleetocr.recognition.legibility import reads_as_text
from fleetocr.runtime import Device, Session

# The detector's heights and widths, smallest first. Most calls are closer looks, which fit the first.
FIELDS = (
    (96, 160),
    (256, 448),
    (576, 992),
    (928, 672),
    (1088, 864),
    (1408, 1024),
    (1024, 1408),
    (1408, 1408),
)
# Small fields share a batch of about this many pixels.
FIELD_PIXELS = 250_000
# The widths to which lines are padded.
LINE_WIDTHS = (128, 256, 416, 640, 1056, 1600, WIDEST)
# So many columns in a batch keep the probabilities of 18,710 classes within WebGPU's least buffer, 128 MiB.
BATCH_COLUMNS = 12_800
# How many columns of crops one caller draws ahead, which bounds memory on a huge page.
COLUMNS_AHEAD = 100_000


def load(
    detector: NetworkFiles, recognizer: NetworkFiles, *, device: Device, workers: Workers
) -> tuple[LineDetector, Recognizer]:
    """For the published files, whose graphs are known to take batches."""
    alphabet = alphabet_of(recognizer)
    # What ORT leaves to the CPU is arithmetic on shapes, which needs no threads.
    heat = BatchedDetector(Session(detector.onnx, device=device, threads=1))
    graph = summarizing_graph(recognizer.onnx, len(alphabet))
    crops = BatchedCrops(Session(graph, device=device, threads=1), len(alphabet))
    heat.warm()
    crops.warm()
    lines = LineRecognizer(crops.run, ctc.Decoder(alphabet), recognizer.spec.shortcuts.stretch, crops.path)
    return LineDetector(heat, detector_config_of(detector), partial(reads_as_text, lines), workers), lines


def field_for(height: int, width: int) -> tuple[int, int]:
    """The first field that fits. Other shapes are rare, and get sides of 2 or 3 times a power of two."""

    def rounded(side: int) -> int:
        step = max(32, 1 << (side - 1).bit_length() - 2)
        return math.ceil(side / step) * step

    fitting = (field for field in FIELDS if field[0] >= height and field[1] >= width)
    return next(fitting, (rounded(height), rounded(width)))


class BatchedDetector(OrtNetwork):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "of the device option, in batches")
        self._batcher = Batcher(self._run_batch, self._capacity)

    def warm(self) -> None:
        for field in FIELDS:
            self._run_batch(field, [])

    def run(self, image: Floats, threads: int = 1) -> Floats:
        height, width, _ = image.shape
        field = field_for(height, width)
        # Zeros would be a grey border, which the network takes for part of the picture.
        padded = np.pad(
            image.transpose(2, 0, 1), [(0, 0), (0, field[0] - height), (0, field[1] - width)], "edge"
        )
        return self._batcher.run([(field, padded)])[0][None, :, :height, :width]

    @staticmethod
    def _capacity(field: tuple[int, int]) -> int:
        return max(1, FIELD_PIXELS // math.prod(field))

    def _run_batch(self, field: tuple[int, int], images: list[Floats]) -> list[Floats]:
        [heat] = self.session.run(_batch(images, self._capacity(field), *field))
        return list(heat[: len(images)])


class Shape(NamedTuple):
    """What the lines of a batch have in common. `allowed` is the bytes of their mask."""

    lines: int
    width: int
    allowed: bytes


class BatchedCrops:
    def __init__(self, session: Session, classes: int) -> None:
        self._session = session
        self._every_class = np.ones(classes, bool).tobytes()
        self._batcher = Batcher(self._run_batch, lambda shape: shape.lines)
        self.path = f"ONNX Runtime on {self._session.device}, because of the device option, in batches"

    def warm(self) -> None:
        for width in LINE_WIDTHS:
            self._run_batch(self._shape(width, self._every_class), [])

    def run(self, crops: Crops, allowed: Mask | None) -> list[ctc.Frames]:
        mask = self._every_class if allowed is None else allowed.tobytes()
        frames: dict[int, ctc.Frames] = {}
        for group in _groups(crops):
            lines = ((self._shape(crops.widths[at], mask), _drawn(crops, at)) for at in group)
            frames.update(zip(group, self._batcher.run(lines), strict=True))
        return [frames[at] for at in range(len(crops.widths))]

    @staticmethod
    def _shape(width: int, allowed: bytes) -> Shape:
        padded = next(bucket for bucket in LINE_WIDTHS if bucket >= width)
        return Shape(max(1, BATCH_COLUMNS // padded), padded, allowed)

    def _run_batch(self, shape: Shape, lines: list[Floats]) -> list[ctc.Frames]:
        batch = _batch(lines, shape.lines, HEIGHT, shape.width)
        allowed = np.frombuffer(shape.allowed, bool).astype(np.float32)
        *columns, total = self._session.run(batch, allowed)
        frames = np.concatenate(columns, axis=2, dtype=np.float32)
        total = np.maximum(total, np.finfo(np.float32).tiny)
        frames[..., [ctc.PROBABILITY, ctc.RUNNER_UP_PROBABILITY, ctc.SPACE]] /= total
        return [frames[row, : math.ceil(line.shape[2] / FRAME)] for row, line in enumerate(lines)]


def _batch(images: list[Floats], count: int, height: int, width: int) -> Floats:
    if len(images) == count == 1 and images[0].shape[2] == width:
        return images[0][None]
    batch = np.zeros((count, 3, height, width), np.float32)
    for slot, image in zip(batch, images, strict=False):
        pad_hw_end(image[None], 0, width - image.shape[2], out=slot[None], threads=1)
    return batch


def _drawn(crops: Crops, at: int) -> Floats:
    line = np.empty((3, *crops.shape(at)), np.float32)
    crops.draw(at, line.transpose(1, 2, 0))
    return line


def _groups(crops: Crops) -> Iterator[list[int]]:
    """The crops' indices, with those of like width together."""
    group: list[int] = []
    columns = 0
    for at in sorted(range(len(crops.widths)), key=crops.widths.__getitem__):
        group.append(at)
        columns += crops.shape(at)[1]
        if columns >= COLUMNS_AHEAD:
            yield group
            group, columns = [], 0
    yield group
