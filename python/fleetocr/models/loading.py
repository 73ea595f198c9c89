"""From a model's spec to a detector and a recogniser that are ready to run."""

from collections.abc import Sequence

from fleetocr.models.fetch import ModelDir, NetworkFiles, locate_all
from fleetocr.models.protocols import Detector, Recognizer
from fleetocr.models.specs import ModelSpec
from fleetocr.runtime.devices import Device, first_usable
from fleetocr.threads import Workers


def load(
    spec: ModelSpec, *, model_dir: ModelDir, device: Device, exact: bool, workers: Workers
) -> tuple[Detector, Recognizer]:
    device = first_usable(device)
    return load_files(spec, locate_all(spec.networks, model_dir), device=device, exact=exact, workers=workers)


def load_files(
    spec: ModelSpec, files: Sequence[NetworkFiles], *, device: Device, exact: bool, workers: Workers
) -> tuple[Detector, Recognizer]:
    """`files` are those of `spec.networks`. Only the family in use is imported."""
    if spec.family == "easyocr":
        from fleetocr.models import easyocr

        return easyocr.load(*files, languages=spec.languages, device=device, exact=exact, workers=workers)
    from fleetocr.models import ppocr

    return ppocr.load(*files, device=device, exact=exact, workers=workers)
