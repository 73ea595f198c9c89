"""EasyOCR's family: the CRAFT detector and a second-generation convolutional LSTM recogniser."""

from collections.abc import Sequence

from fleetocr.core.protocols import Detector, Padding, Recognizer, Thresholds
from fleetocr.models.easyocr import catalog
from fleetocr.models.family import Family, Host
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import NetworkFiles


def _load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[Detector, Recognizer]:
    from fleetocr.models.easyocr.loading import load

    return load(spec, files, host)


THRESHOLDS = Thresholds(sure_line=0.97, sure_page=0.93, doubtful_line=0.8, doubtful_accent=0.97)
FAMILY = Family(("easyocr",), catalog.choose, _load, Padding(ends=0.2, edges=0.1), THRESHOLDS)
