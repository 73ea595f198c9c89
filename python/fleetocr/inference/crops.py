"""What a network that reads lines is given."""

from typing import NamedTuple, Protocol

from fleetocr import _native
from fleetocr.concurrency.workers import Workers
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads


class CropForm(NamedTuple):
    """A crop is BGR, as level * scale + offset, and is padded with zeros to `least_width`."""

    height: int
    least_width: int
    scale: float
    offset: float


class Crops(NamedTuple):
    """Quads of a picture, and the width at which the network sees each."""

    pixels: Pixels
    quads: Quads
    widths: list[int]
    form: CropForm

    def shape(self, at: int) -> tuple[int, int]:
        return self.form.height, max(self.widths[at], self.form.least_width)

    def draw(self, at: int, canvas: Floats) -> None:
        """Fill an H x W x 3 input from the left, and pad the rest of it."""
        width, (_, _, scale, offset) = self.widths[at], self.form
        _native.warp_normalize(
            self.pixels, self.quads[at], canvas[:, :width], [scale] * 3, [offset] * 3, bgr=True
        )
        canvas[:, width:] = 0


class RareClasses(NamedTuple):
    """A CTC head may skip these where a plain class leads them by `lead` of their standard deviations."""

    first: int = 0
    end: int = 0
    # So many classes at the start are plain, and so is the space.
    plain: int = 0
    lead: float = 0


class LineNetwork(Protocol):
    def canvas(self, height: int, width: int) -> Floats:
        """An H x W x C input to fill, laid out in memory as this network reads it."""

    def run_ctc(self, image: Floats, allowed: Mask | None = None, threads: int = 1) -> Floats:
        """Its `ctc.Frames`, for a graph that ends in a softmax whose last class is the space."""


def one_by_one(network: LineNetwork, crops: Crops, allowed: Mask | None, workers: Workers) -> list[Floats]:
    def read(at: int, threads: int) -> Floats:
        canvas = network.canvas(*crops.shape(at))
        crops.draw(at, canvas)
        return network.run_ctc(canvas, allowed, threads)

    return workers.share(read, range(len(crops.widths)), crops.widths.__getitem__)
