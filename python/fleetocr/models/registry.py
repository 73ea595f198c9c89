"""From the `model` and `languages` options to the networks that serve them."""

from collections.abc import Iterable, Sequence
from functools import cache

from fleetocr.concurrency.workers import Workers
from fleetocr.core.protocols import Detector, Recognizer
from fleetocr.errors import OptionError
from fleetocr.models import easyocr, ppocr
from fleetocr.models.family import Host
from fleetocr.models.languages import iso_codes
from fleetocr.models.specs import ModelSpec
from fleetocr.models.store.fetch import ModelDir, locate_model

DEFAULT_MODEL = "ppocr-small"
MODELS = {model: family for family in (ppocr.FAMILY, easyocr.FAMILY) for model in family.models}


def choose(model: str = DEFAULT_MODEL, languages: Iterable[str] | None = None) -> ModelSpec:
    if not isinstance(model, str) or model not in MODELS:
        raise OptionError(f"there is no model {model!r}; choose from {', '.join(MODELS)}")
    return MODELS[model].choose(model, iso_codes(languages))


def load(
    spec: ModelSpec, *, model_dir: ModelDir, device: str | Sequence[str], exact: bool, workers: Workers
) -> tuple[Detector, Recognizer]:
    @cache
    def host() -> Host:
        # With its plans cached, a Reader on the CPU may never need ONNX Runtime, which is slow to import.
        if isinstance(device, str) and device == "cpu":
            return Host(device, exact, workers)
        from fleetocr.runtime.devices import first_usable

        return Host(first_usable(device), exact, workers)

    return MODELS[spec.name].load(spec, locate_model(spec, model_dir, meanwhile=host), host())
