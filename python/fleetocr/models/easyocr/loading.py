"""From this family's files to a detector and a recogniser."""

from collections.abc import Sequence
from functools import partial

from fleetocr.models.easyocr.catalog import scripts
from fleetocr.models.easyocr.detector import WordDetector
from fleetocr.models.easyocr.recognizer import LineRecognizer
from fleetocr.models.easyocr.strips import HEIGHT
from fleetocr.models.family import Host
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import NetworkFiles
from fleetocr.recognition.legibility import reads_as_text


def load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[WordDetector, LineRecognizer]:
    detector, recognizer = files
    script = scripts()[recognizer.spec.name]
    heat = host.open(detector, (1, 3, None, None), (1, None, None, 2), host.workers.threads)
    logits = host.open(recognizer, (1, 1, HEIGHT, None), (1, None, len(script.characters) + 1))
    own_crops = host.shortcuts(recognizer).own_crops
    lines = LineRecognizer(logits, script, spec.languages, host.workers, as_easyocr=not own_crops)
    return WordDetector(heat, partial(reads_as_text, lines), host.workers, in_blocks=not host.exact), lines
