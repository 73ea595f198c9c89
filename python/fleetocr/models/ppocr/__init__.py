"""PaddleOCR's PP-OCR family: a DBNet detector and a CTC recogniser."""

from collections.abc import Sequence

from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.models.family import Family, Host
from fleetocr.models.ppocr import catalog
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import NetworkFiles


def _load(spec: ModelSpec, files: Sequence[NetworkFiles], host: Host) -> tuple[Detector, Recognizer]:
    from fleetocr.models.ppocr.loading import load

    return load(spec, files, host)


FAMILY = Family(tuple(catalog.TIERS), catalog.choose, _load)
