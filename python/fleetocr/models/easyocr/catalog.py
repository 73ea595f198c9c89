"""EasyOCR's networks, and which of them serve a set of languages."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fleetocr.errors import OptionError
from fleetocr.models.specs import FileSpec, ModelSpec, NetworkSpec, Shortcuts


def _network(name: str, sha256: str, *, own_crops: bool = False) -> NetworkSpec:
    onnx = FileSpec(f"{name}.onnx", sha256)
    return NetworkSpec(
        name,
        f"xberg-io/sceptre-{name}",
        "main",
        onnx,
        shortcuts=Shortcuts(fused=True, own_crops=own_crops),
    )


CRAFT = _network("craft_mlt_25k", "159f5ffecde90d567f54da3e449fb0eba54a1da791c429c3509984dcfd7f684e")

# The first that spells all the languages is chosen. They share one architecture, and int8 was measured on the
# English one.
RECOGNIZERS = (
    _network(
        "english_g2", "29ef336a7ad835d3e16eb70f23973d0fefd7a81fe6070845850954fe1cece0db", own_crops=True
    ),
    _network("latin_g2", "69ff1f543bb2b733708d4ab9e25d7dd3a9a25033da163698236211e36df4c787"),
    _network("zh_sim_g2", "4ce0cde647eb9305ec2ed9dfd79bd27ab573750424be2fe46daf91093dd0464f"),
    _network("japanese_g2", "daa18f93ff2cb5d3666fa3e0f14909d520e17c90bb49d2aa1ad633d8c4f8bd45"),
    _network("korean_g2", "ccfd19e313c112999f6faa72d9e5bc4d67e11fedc96169a8de9e72c8110b3de8"),
    _network("cyrillic_g2", "71fb248ecb7fd5e47333ea5269fd1abdb82934b01ae877bbdad95e9ce2e2ea9b"),
    _network("telugu_g2", "d9bd97bc07c48504722c8a0e69ac5e1394e069d79fd51a17fd40d51192ac2ef4"),
    _network("kannada_g2", "86b925fd3eef9557792b017206c01b3fcf6824099472a3be54748042ffe21334"),
)

# ISO 639-1 codes that EasyOCR spells differently. Its own spellings work too.
_EASYOCR_CODES = {
    "zh": "ch_sim",
    "sr": "rs_cyrillic",
    "av": "ava",
    "ce": "che",
    "tg": "tjk",
    "nb": "no",
    "nn": "no",
}


class Script(NamedTuple):
    """What one recogniser can spell."""

    # In the order of its classes, after the blank.
    characters: str
    # Those that every language uses, and then each language's own.
    symbols: str
    languages: Mapping[str, str]

    def spelling(self, codes: Iterable[str]) -> str:
        """The characters of these languages, and the symbols."""
        return "".join(sorted(set(self.symbols).union(*(self.languages[code] for code in codes))))


@cache
def scripts() -> dict[str, Script]:
    listing = json.loads((Path(__file__).parent / "alphabets.json").read_bytes())
    return {name: Script(**script) for name, script in listing["recognizers"].items()}


def choose(model: str, languages: tuple[str, ...]) -> ModelSpec:
    codes = tuple(_EASYOCR_CODES.get(code, code) for code in languages) or ("en",)
    for recognizer in RECOGNIZERS:
        if scripts()[recognizer.name].languages.keys() >= set(codes):
            return ModelSpec(model, CRAFT, recognizer, codes)
    readable = {code for script in scripts().values() for code in script.languages}
    if unknown := [code for code in codes if code not in readable]:
        raise OptionError(
            f"{model} has no language {unknown[0]!r}; its second-generation recognisers read "
            f"{' '.join(sorted(readable | set(_EASYOCR_CODES)))}"
        )
    raise OptionError(
        f"no one recogniser reads {' and '.join(languages)} together; make a Reader for each script"
    )
