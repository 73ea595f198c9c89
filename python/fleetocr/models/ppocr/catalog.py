"""Which PP-OCR networks serve a model name and a set of languages."""

from fleetocr.errors import OptionError
from fleetocr.models.ppocr import networks
from fleetocr.models.specs import ModelSpec, NetworkSpec


def _codes(codes: str) -> frozenset[str]:
    return frozenset(codes.split())


_V6 = _codes(
    "zh ja en af az bs ca cs cy da de es et eu fi fr ga gl hr hu id is it ku la lb lt lv mi ms mt nb nl nn "
    "zh-hant no oc pl pt qu rm ro sk sl sq sv sw tl tr uz"
)
_RIGHT_TO_LEFT = _codes("ar dv fa he ps sd ug ur yi")
# Languages in a script that a recogniser reads, and what its published alphabet lacks of theirs.
_UNSPELT = {
    "ab": "the Abkhaz letter Ҵ",
    "os": "the Ossetian letter Ӕ",
    "vi": "most Vietnamese letters; use easyocr",
}

# Each tier's detector and recogniser, and the languages that the latter spells.
TIERS = {
    "ppocr-small": (networks.SMALL_DETECTOR, networks.SMALL_RECOGNIZER, _V6),
    # This alphabet has no kana, no schwa, and no s or t with a comma below.
    "ppocr-tiny": (networks.TINY_DETECTOR, networks.TINY_RECOGNIZER, _V6 - _codes("ja az ro")),
    "ppocr-medium": (networks.MEDIUM_DETECTOR, networks.MEDIUM_RECOGNIZER, _V6),
}

# The narrower of two recognisers for one script comes first.
SCRIPTS = {
    networks.KOREAN_RECOGNIZER: _codes("en ko"),
    networks.EAST_SLAVIC_RECOGNIZER: _codes("en be ru uk"),
    networks.CYRILLIC_RECOGNIZER: _codes("en be ru uk av ba bg ce cv kk kv ky mk mn sr tg tt"),
    networks.GREEK_RECOGNIZER: _codes("en el"),
    networks.THAI_RECOGNIZER: _codes("en th"),
    networks.DEVANAGARI_RECOGNIZER: _codes("en hi mr ne sa"),
    networks.TAMIL_RECOGNIZER: _codes("en ta"),
    networks.TELUGU_RECOGNIZER: _codes("en te"),
}


def choose(model: str, languages: tuple[str, ...]) -> ModelSpec:
    detector, recognizer, spelt = TIERS[model]
    candidates = {recognizer: spelt, **SCRIPTS}
    for candidate, codes in candidates.items():
        if codes.issuperset(languages):
            _, draft, drafted = TIERS["ppocr-tiny"]
            can_draft = candidate is networks.SMALL_RECOGNIZER and drafted.issuperset(languages)
            return ModelSpec(model, detector, candidate, languages, draft if can_draft else None)
    raise OptionError(_refusal(model, languages, candidates))


def _refusal(model: str, languages: tuple[str, ...], candidates: dict[NetworkSpec, frozenset[str]]) -> str:
    readable = frozenset().union(*candidates.values())
    for code in languages:
        if code in _RIGHT_TO_LEFT:
            return f"{code!r} is written right to left, which fleetocr cannot read yet"
        if code in _UNSPELT:
            return f"{model} cannot spell {code!r}: its alphabet lacks {_UNSPELT[code]}"
        if code in _V6 - readable:
            return f"{model} cannot spell {code!r}: its alphabet lacks some letters; use ppocr-small"
        if code not in readable:
            return f"{model} has no language {code!r}; its ISO 639-1 codes are {' '.join(sorted(readable))}"
    return f"no one recogniser reads {' and '.join(languages)} together; make a Reader for each script"
