"""Language codes as users write them: ISO 639-1 or Tesseract's, in a list or joined as in `eng+fra`."""

import re
from collections.abc import Iterable

from fleetocr.errors import OptionError

_PAIRS = """afr:af ara:ar aze:az bel:be bos:bs bul:bg cat:ca ces:cs chi_sim:zh chi_sim_vert:zh chi_tra:zh-hant
chi_tra_vert:zh-hant cym:cy dan:da deu:de div:dv ell:el eng:en est:et eus:eu fas:fa fil:tl fin:fi fra:fr
gle:ga glg:gl heb:he hin:hi hrv:hr hun:hu ind:id isl:is ita:it jpn:ja jpn_vert:ja kan:kn kaz:kk kir:ky kmr:ku
kor:ko lat:la lav:lv lit:lt ltz:lb mar:mr mkd:mk mlt:mt mon:mn mri:mi msa:ms nep:ne nld:nl nor:no oci:oc
pol:pl por:pt pus:ps que:qu ron:ro rus:ru san:sa slk:sk slv:sl snd:sd spa:es sqi:sq srp:sr srp_latn:hr swa:sw
swe:sv tam:ta tat:tt tel:te tgk:tg tgl:tl tha:th tur:tr uig:ug ukr:uk urd:ur uzb:uz vie:vi yid:yi"""
# From Tesseract's codes to ISO 639-1. Traditional Chinese stays apart, as not every model reads it.
TESSERACT_CODES = dict(pair.split(":") for pair in _PAIRS.split())
# Tesseract lists its orientation model among the languages. Every read here finds the orientation.
ORIENTATION = "osd"


def split_codes(text: str) -> list[str]:
    return re.findall(r"[^,+\s]+", text)


def iso_codes(languages: str | Iterable[str] | None) -> tuple[str, ...]:
    """Each language once. A code that is not Tesseract's is left for the model to judge."""
    if languages is None:
        return ()
    given = (
        list(languages) if isinstance(languages, Iterable) and not isinstance(languages, str) else [languages]
    )
    if not all(isinstance(code, str) and split_codes(code) for code in given):
        raise OptionError(
            f"languages must be ISO 639-1 codes or Tesseract's, such as ['en', 'fr'] or 'eng+fra'; "
            f"got {languages!r}"
        )
    codes = split_codes(",".join(given).lower())
    return tuple(dict.fromkeys(TESSERACT_CODES.get(code, code) for code in codes if code != ORIENTATION))
