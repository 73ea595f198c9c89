"""From this family's files to a detector and a recogniser."""

from collections.abc import Sequence
from functools import partial

from fleetocr.models.family import Host
from fleetocr.models.ppocr.config import alphabet_of, detector_config_of
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.models.ppocr.recognizer import HEIGHT, LineRecognizer, ThreadedCrops
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import NetworkFiles
from fleetocr.recognition.legibility import reads_as_text


def load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[LineDetector, LineRecognizer]:
    detector, recognizer = files
    if host.device != "cpu" and not host.exact and detector.known and recognizer.known:
        from fleetocr.models.ppocr import gpu

        return gpu.load(detector, recognizer, device=host.device, workers=host.workers)
    config, alphabet = detector_config_of(detector), alphabet_of(recognizer)
    heat = host.open(detector, (1, 3, None, None), (1, 1, None, None), host.workers.threads)
    frames = host.open(recognizer, (1, 3, HEIGHT, None), (1, None, len(alphabet)))
    lines = LineRecognizer(ThreadedCrops(frames, host.workers), alphabet, host.shortcuts(recognizer).stretch)
    return LineDetector(heat, config, partial(reads_as_text, lines), host.workers), lines
