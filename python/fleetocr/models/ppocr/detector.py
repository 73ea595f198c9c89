"""Finding lines with DBNet."""

import numpy as np

from fleetocr import _native
from fleetocr.arrays import Pixels, Quads
from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.ppocr.config import read_detector_config
from fleetocr.models.signature import check_signature
from fleetocr.runtime import Session
from fleetocr.runtime.devices import Device
from fleetocr.threads import Workers

STRIDE = 32
LONGEST_SIDE = 1600
# Small pictures are enlarged towards this short side.
SHORTEST_SIDE = 736
MOST_ENLARGEMENT = 2


class LineDetector:
    def __init__(self, files: NetworkFiles, device: Device, workers: Workers) -> None:
        self._config = read_detector_config(files.config)
        self._session = Session(files.onnx, device=device, threads=workers.threads)
        self._workers = workers
        check_signature(self._session, files.onnx, (1, 3, None, None), (1, 1, None, None))

    def detect(self, pixels: Pixels) -> Quads:
        config, size = self._config, pixels.shape[:2]
        zoom = min(LONGEST_SIDE / max(size), max(1, SHORTEST_SIDE / min(size)), MOST_ENLARGEMENT)
        height, width = (max(1, round(side * zoom / STRIDE)) * STRIDE for side in size)
        image = np.empty((3, height, width), np.float32)
        with self._workers.borrow() as threads:
            _native.resize_normalize(
                pixels,
                image.transpose(1, 2, 0),
                config.scale,
                config.offset,
                bgr=True,
                area=True,
                threads=threads,
            )
            (heat,) = self._session.run(image[None])
        quads, _ = _native.line_boxes(
            heat[0, 0], threshold=config.threshold, min_score=config.min_score, unclip=config.unclip
        )
        quads *= size[1] / width, size[0] / height
        return quads.clip(0, size[::-1], out=quads)
