"""One network behind one interface, whether fused layers or ONNX Runtime run it."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Mask
from fleetocr.inference.crops import Crops, LineNetwork, RareClasses, one_by_one
from fleetocr.inference.fusion import fuse
from fleetocr.inference.signature import Shape, check_signature

if TYPE_CHECKING:
    from fleetocr.runtime import Session


class Network(LineNetwork, Protocol):
    @property
    def path(self) -> str:
        """What runs it, in words."""

    def run(self, image: Floats, threads: int = 1) -> Floats:
        """The graph's output for a batch of this one image."""

    def read_crops(
        self, crops: Crops, allowed: Mask | None, *, workers: Workers, rare: RareClasses
    ) -> list[Floats]:
        """The `ctc.Frames` of each."""


class OrtNetwork:
    """The unmodified graph. Its session's thread count is fixed, so `threads` is not used."""

    def __init__(self, session: Session, reason: str) -> None:
        self.session = session
        self.path = f"ONNX Runtime on {session.device}, because {reason}"

    def canvas(self, height: int, width: int) -> Floats:
        channels = self.session.inputs[0].shape[1] or 3
        return np.empty((channels, height, width), np.float32).transpose(1, 2, 0)

    def run(self, image: Floats, threads: int = 1) -> Floats:
        output: Floats = self.session.run(image.transpose(2, 0, 1)[None])[0]
        return output

    def run_ctc(self, image: Floats, allowed: Mask | None = None, threads: int = 1) -> Floats:
        probabilities = self.run(image)[0]
        return _native.summarize_frames(probabilities, allowed, probabilities.shape[1] - 1)

    def read_crops(
        self, crops: Crops, allowed: Mask | None, *, workers: Workers, rare: RareClasses
    ) -> list[Floats]:
        return one_by_one(self, crops, allowed, workers)


def open_network(
    path: Path, sha256: str, takes: Shape, gives: Shape, *, why_unfused: str, device: str, threads: int
) -> Network:
    """Fused if it can be, unless there is a reason. `takes` is the graph's NCHW input shape."""
    fused = why_unfused or fuse(path, sha256, lambda: _samples(takes))
    if not isinstance(fused, str):
        return fused
    from fleetocr.runtime import Session

    session = Session(path, device=device, threads=threads)
    check_signature(session, path, takes, gives)
    return OrtNetwork(session, fused)


def _samples(shape: Shape) -> list[Floats]:
    from fleetocr.inference.samples import lines_of_text

    return lines_of_text(shape[2] or 64, shape[1] or 3)
