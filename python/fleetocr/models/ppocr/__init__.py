"""PaddleOCR's PP-OCR family: a DBNet detector and a CTC recogniser."""

from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.models.ppocr.recognizer import LineRecognizer
from fleetocr.runtime.devices import Device
from fleetocr.threads import Workers


def load(
    detector: NetworkFiles, recognizer: NetworkFiles, *, device: Device, exact: bool, workers: Workers
) -> tuple[LineDetector, LineRecognizer]:
    return LineDetector(detector, device, workers), LineRecognizer(recognizer, device, workers)
