"""Finding lines with DBNet."""

from fleetocr import _native
from fleetocr.arrays import Pixels, Quads
from fleetocr.models.networks import Network
from fleetocr.models.ppocr.config import DetectorConfig
from fleetocr.threads import Workers

STRIDE = 32
LONGEST_SIDE = 1600
# Small pictures are enlarged towards this short side.
SHORTEST_SIDE = 736
MOST_ENLARGEMENT = 2


class LineDetector:
    def __init__(self, network: Network, config: DetectorConfig, workers: Workers) -> None:
        self._network, self._config, self._workers = network, config, workers
        self.path = network.path

    def detect(self, pixels: Pixels) -> Quads:
        config, size = self._config, pixels.shape[:2]
        zoom = min(LONGEST_SIDE / max(size), max(1, SHORTEST_SIDE / min(size)), MOST_ENLARGEMENT)
        height, width = (max(1, round(side * zoom / STRIDE)) * STRIDE for side in size)
        image = self._network.canvas(height, width)
        with self._workers.borrow() as threads:
            _native.resize_normalize(pixels, image, config.scale, config.offset, bgr=True, threads=threads)
            heat = self._network.run(image, threads)
        quads, _ = _native.line_boxes(
            heat[0, 0], threshold=config.threshold, min_score=config.min_score, unclip=config.unclip
        )
        quads *= size[1] / width, size[0] / height
        return quads.clip(0, size[::-1], out=quads)
