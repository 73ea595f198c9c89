"""EasyOCR's family: the CRAFT detector and a second-generation convolutional LSTM recogniser."""

from collections.abc import Sequence

from fleetocr.fusion import FusedNetwork
from fleetocr.models.easyocr.detector import WordDetector
from fleetocr.models.easyocr.recognizer import LineRecognizer
from fleetocr.models.easyocr.strips import HEIGHT
from fleetocr.models.easyocr_catalog import scripts
from fleetocr.models.fetch import NetworkFiles
from fleetocr.models.networks import open_network
from fleetocr.runtime.devices import Device
from fleetocr.threads import Workers


def load(
    detector: NetworkFiles,
    recognizer: NetworkFiles,
    *,
    languages: Sequence[str],
    device: Device,
    exact: bool,
    workers: Workers,
) -> tuple[WordDetector, LineRecognizer]:
    script = scripts()[recognizer.spec.name]
    classes = len(script.characters) + 1
    heat = open_network(
        detector, (1, 3, None, None), (1, None, None, 2), device=device, exact=exact, threads=workers.threads
    )
    logits = open_network(
        recognizer, (1, 1, HEIGHT, None), (1, None, classes), device=device, exact=exact, threads=1
    )
    return WordDetector(heat, workers, in_blocks=not exact), LineRecognizer(
        logits, script, languages, workers, as_easyocr=not isinstance(logits, FusedNetwork)
    )
