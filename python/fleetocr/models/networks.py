"""One network behind one interface, whether fused layers or ONNX Runtime run it."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.arrays import Floats, Mask
from fleetocr.fusion import fuse
from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.signature import Shape, check_signature
from fleetocr.runtime import Session
from fleetocr.runtime.devices import Device


class Network(Protocol):
    @property
    def path(self) -> str:
        """What runs it, in words."""

    def canvas(self, height: int, width: int) -> Floats:
        """An H x W x C input to fill, laid out in memory as this network reads it."""

    def run(self, image: Floats, threads: int = 1) -> Floats:
        """The graph's output for a batch of this one image."""

    def run_ctc(
        self, image: Floats, allowed: Mask | None = None, threads: int = 1
    ) -> tuple[NDArray[np.int32], Floats, Floats]:
        """The fields of `ctc.Frames`, for a graph that ends in a softmax whose last class is the space."""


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

    def run_ctc(
        self, image: Floats, allowed: Mask | None = None, threads: int = 1
    ) -> tuple[NDArray[np.int32], Floats, Floats]:
        probabilities = self.run(image)[0]
        return _native.summarize_frames(probabilities, allowed, probabilities.shape[1] - 1)


def open_network(
    files: NetworkFiles, takes: Shape, gives: Shape, *, device: Device, exact: bool, threads: int
) -> Network:
    """Fused where that is known to be right and faster. `takes` is the graph's NCHW input shape."""
    if exact:
        reason = "exact is set"
    elif not files.known:
        reason = "these are not the published files"
    elif not files.spec.shortcuts.fused:
        reason = "its accuracy in int8 was not measured"
    elif device != "cpu":
        reason = "of the device option"
    else:
        fused = fuse(files.onnx, files.sha256, lambda: _samples(takes))
        if not isinstance(fused, str):
            return fused
        reason = fused
    session = Session(files.onnx, device=device, threads=threads)
    check_signature(session, files.onnx, takes, gives)
    return OrtNetwork(session, reason)


def _samples(shape: Shape) -> list[Floats]:
    from fleetocr.models.samples import lines_of_text

    return lines_of_text(shape[2] or 64, shape[1] or 3)
