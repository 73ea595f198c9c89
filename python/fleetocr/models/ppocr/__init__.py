"""PaddleOCR's PP-OCR family: a DBNet detector and a CTC recogniser."""

from fleetocr.fusion import FusedNetwork
from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.networks import open_network
from fleetocr.models.ppocr.config import alphabet_of, detector_config_of
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.models.ppocr.recognizer import HEIGHT, LineRecognizer, ThreadedCrops
from fleetocr.runtime.devices import Device
from fleetocr.threads import Workers


def load(
    detector: NetworkFiles, recognizer: NetworkFiles, *, device: Device, exact: bool, workers: Workers
) -> tuple[LineDetector, LineRecognizer]:
    if device != "cpu" and not exact and detector.known and recognizer.known:
        from fleetocr.models.ppocr import gpu

        return gpu.load(detector, recognizer, device=device, workers=workers)
    config, alphabet = detector_config_of(detector), alphabet_of(recognizer)
    heat = open_network(
        detector, (1, 3, None, None), (1, 1, None, None), device=device, exact=exact, threads=workers.threads
    )
    frames = open_network(
        recognizer, (1, 3, HEIGHT, None), (1, None, len(alphabet)), device=device, exact=exact, threads=1
    )
    stretch = recognizer.spec.shortcuts.stretch if isinstance(frames, FusedNetwork) else 1.0
    return LineDetector(heat, config, workers), LineRecognizer(
        ThreadedCrops(frames, workers), alphabet, stretch
    )
