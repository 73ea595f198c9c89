"""From this family's files to a detector and a recogniser."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

from fleetocr.core.protocols import Recognizer
from fleetocr.models.family import Host
from fleetocr.models.ppocr.config import alphabet_of, detector_config_of
from fleetocr.models.ppocr.detector import LineDetector
from fleetocr.models.ppocr.drafting import DRAFT_STRETCH, DraftingRecognizer
from fleetocr.models.ppocr.recognizer import HEIGHT, LineRecognizer, rare_ideographs
from fleetocr.models.specs import ModelSpec, Shortcuts
from fleetocr.models.store.fetch import NetworkFiles
from fleetocr.recognition.ctc import Decoder
from fleetocr.recognition.legibility import reads_as_text


def load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[LineDetector, Recognizer]:
    detector, recognizer, *drafts = files
    if host.device != "cpu" and not host.exact and detector.known and recognizer.known:
        from fleetocr.models.ppocr import gpu

        return gpu.load(detector, recognizer, device=host.device, workers=host.workers)
    config = detector_config_of(detector)
    openers: list[Callable[[], Any]] = [
        partial(_open_recognizer, recognizer, host, host.shortcuts(recognizer)),
        partial(host.open, detector, (1, 3, None, None), (1, 1, None, None), host.workers.threads),
    ]
    if drafts and host.shortcuts(recognizer).fused:
        shortcuts = replace(host.shortcuts(drafts[0]), stretch=DRAFT_STRETCH)
        openers.append(partial(_open_recognizer, drafts[0], host, shortcuts))
    # At the first start each must be planned, and the first takes as long as the others together.
    verifier, heat, *draft = host.workers.map(call, openers)
    lines: Recognizer = DraftingRecognizer(draft[0], verifier) if draft else verifier
    return LineDetector(heat, config, partial(reads_as_text, lines), host.workers), lines


def _open_recognizer(files: NetworkFiles, host: Host, shortcuts: Shortcuts) -> LineRecognizer:
    decoder = Decoder(alphabet_of(files))
    network = host.open(files, (1, 3, HEIGHT, None), (1, None, len(decoder.alphabet)))
    rare = rare_ideographs(decoder, shortcuts.lead_over_ideographs)
    read_crops = partial(network.read_crops, workers=host.workers, rare=rare)
    return LineRecognizer(read_crops, decoder, shortcuts.stretch, network.path)
