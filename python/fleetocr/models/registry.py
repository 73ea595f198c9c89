"""From the `model` and `languages` options to the networks that serve them."""

from collections.abc import Callable, Iterable

from fleetocr.errors import OptionError
from fleetocr.models import easyocr_catalog, ppocr_catalog
from fleetocr.models.specs import FileSpec, ModelSpec, NetworkSpec

__all__ = ["DEFAULT_MODEL", "MODELS", "FileSpec", "ModelSpec", "NetworkSpec", "choose"]

DEFAULT_MODEL = "ppocr-small"

# Each model name, and its family's function from that name and language codes to a spec.
MODELS: dict[str, Callable[[str, tuple[str, ...]], ModelSpec]] = {
    **dict.fromkeys(ppocr_catalog.TIERS, ppocr_catalog.choose),
    "easyocr": easyocr_catalog.choose,
}


def choose(model: str = DEFAULT_MODEL, languages: Iterable[str] | None = None) -> ModelSpec:
    if not isinstance(model, str) or model not in MODELS:
        raise OptionError(f"there is no model {model!r}; choose from {', '.join(MODELS)}")
    if isinstance(languages, str):
        languages = [languages]
    codes = list(languages) if isinstance(languages, Iterable) else [] if languages is None else [languages]
    if not all(isinstance(code, str) for code in codes):
        raise OptionError(f"languages must be ISO 639-1 codes, such as ['en', 'fr']; got {languages!r}")
    return MODELS[model](model, tuple(dict.fromkeys(code.lower() for code in codes)))
