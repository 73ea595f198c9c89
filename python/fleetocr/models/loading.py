"""From a model's spec to a detector and a recogniser that are ready to run."""

from importlib import import_module

from fleetocr.models.fetch import ModelDir, locate_all
from fleetocr.models.protocols import Detector, Recognizer
from fleetocr.models.specs import ModelSpec
from fleetocr.runtime.devices import Device, first_usable
from fleetocr.threads import Workers


def load(
    spec: ModelSpec, *, model_dir: ModelDir, device: Device, exact: bool, workers: Workers
) -> tuple[Detector, Recognizer]:
    """Each family is a package beside this module, with a `load` of its own."""
    device = first_usable(device)
    family = import_module(f"fleetocr.models.{spec.family}")
    files = locate_all(spec.networks, model_dir)
    networks: tuple[Detector, Recognizer] = family.load(*files, device=device, exact=exact, workers=workers)
    return networks
