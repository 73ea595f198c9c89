"""EasyOCR's family: the CRAFT detector and a second-generation convolutional LSTM recogniser."""

from collections.abc import Sequence

from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.models.easyocr import catalog
from fleetocr.models.family import Family, Host
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import NetworkFiles


def _load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[Detector, Recognizer]:
    from fleetocr.models.easyocr.loading import load

    return load(spec, files, host)


FAMILY = Family(("easyocr",), catalog.choose, _load)
