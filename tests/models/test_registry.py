import shutil

import pytest
import yaml

from command import invoke
from drawing import draw
from fleetocr import OptionError, Reader
from fleetocr.models.languages import TESSERACT_CODES
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import locate
from skips import fused_only
from weights import V5_RECOGNIZER, v5_for_korean


@pytest.mark.parametrize(
    ("languages", "recognizer"),
    [
        (None, "PP-OCRv6_small_rec"),
        (["zh", "ja", "FR"], "PP-OCRv6_small_rec"),
        ("ko", "korean_PP-OCRv5_mobile_rec"),
        (["en", "ru", "uk"], "eslav_PP-OCRv5_mobile_rec"),
        (["ru", "bg"], "cyrillic_PP-OCRv5_mobile_rec"),
        (["el"], "el_PP-OCRv5_mobile_rec"),
        (["th"], "th_PP-OCRv5_mobile_rec"),
        (["hi", "en"], "devanagari_PP-OCRv5_mobile_rec"),
        (["ta"], "ta_PP-OCRv5_mobile_rec"),
        (["te"], "te_PP-OCRv5_mobile_rec"),
    ],
)
def test_languages_pick_the_recogniser(languages, recognizer):
    spec = choose("ppocr-small", languages)
    assert (spec.detector.name, spec.recognizer.name) == ("PP-OCRv6_small_det", recognizer)
    assert spec.recognizer.shortcuts.fused


@pytest.mark.parametrize(
    ("model", "languages", "cause"),
    [
        ("ppocr-small", ["vi"], "cannot spell 'vi'"),
        ("ppocr-small", ["ru", "os"], "cannot spell 'os'.*Ӕ"),
        ("ppocr-tiny", ["ab"], "cannot spell 'ab'.*Ҵ"),
        ("ppocr-tiny", ["ja"], "cannot spell 'ja'"),
        ("ppocr-small", ["en", "ar"], "right to left"),
        ("ppocr-small", ["ru", "ko"], "together"),
        ("ppocr-small", ["english"], "ISO 639-1"),
        ("ppocr-small", 3, "ISO 639-1"),
        ("ppocr-small", [""], "ISO 639-1"),
        ("ppocr-small", "eng+ara", "right to left"),
        ("ppocr-small", "uzb_cyrl", "no language 'uzb_cyrl'"),
        ("ppocr-huge", None, "choose from ppocr-small"),
    ],
)
def test_refusals_name_the_cause(model, languages, cause):
    with pytest.raises(OptionError, match=cause):
        choose(model, languages)


@pytest.mark.parametrize(
    ("model", "tesseract", "iso"),
    [
        ("ppocr-small", ["deu", "chi_sim", "chi_tra"], ["de", "zh", "zh-hant"]),
        ("ppocr-small", "rus+ENG+osd", ["ru", "en"]),
        ("ppocr-small", ["ron", "en"], ["ro", "en"]),
        ("ppocr-tiny", "srp_latn", ["hr"]),
        ("easyocr", "srp+eng", ["sr", "en"]),
    ],
)
def test_tesseracts_codes_choose_what_iso_codes_do(model, tesseract, iso):
    assert choose(model, tesseract) == choose(model, iso)


def test_each_of_tesseracts_codes_is_read_or_refused_for_its_script():
    for code in TESSERACT_CODES:
        try:
            choose("easyocr" if code in ("kan", "vie") else "ppocr-small", code)
        except OptionError as error:
            assert "right to left" in str(error)


def test_the_reader_and_the_command_take_tesseracts_codes(model_dir, tmp_path):
    draw("今天天气很好", face="cjk").save(tmp_path / "a.png")
    with Reader(languages="eng+chi_sim", model_dir=model_dir) as reader:
        assert reader.read(tmp_path / "a.png").text == "今天天气很好"
    done = invoke(tmp_path, "read", "a.png", "-l", "eng+chi_sim", "--model-dir", model_dir)
    assert done.stdout == "今天天气很好\n"


@pytest.mark.parametrize("model", ["ppocr-small", "ppocr-tiny"])
def test_a_language_is_offered_only_if_the_alphabet_has_its_letters(model, model_dir):
    config = locate(choose(model).recognizer, model_dir).config
    alphabet = set(yaml.load(config.read_bytes(), yaml.CSafeLoader)["PostProcess"]["character_dict"])
    letters = {"az": "əğı", "ro": "șță", "ja": "あア", "pl": "ąłż", "mt": "ċħ", "vi": "ạếữ", "zh": "们體"}
    for code, needed in letters.items():
        if alphabet.issuperset(needed):
            assert choose(model, [code]).recognizer == choose(model).recognizer
        else:
            with pytest.raises(OptionError, match="cannot spell"):
                choose(model, [code])


def test_traditional_chinese_is_not_read_as_simplified():
    with pytest.raises(OptionError, match="no language 'zh-hant'"):
        choose("easyocr", "chi_tra")


@fused_only
def test_a_published_per_script_recogniser_runs_in_int8_and_reads_as_the_float_one(model_dir):
    text = "Invoice 10000087385 of -7.2\nriver market in winter"
    with v5_for_korean():
        fused, exact = (Reader(languages=["ko"], model_dir=model_dir, exact=exact) for exact in (False, True))
    assert fused._pipeline.recognizer.path.startswith("fused int8")
    assert fused.read(draw(text)).text == exact.read(draw(text)).text == text


def test_a_per_script_recogniser_runs_from_its_own_folder(model_dir, tmp_path):
    spec = choose("ppocr-tiny", ["ko"])
    detector = locate(spec.detector, model_dir).onnx.parent
    shutil.copytree(detector, tmp_path / detector.name)
    shutil.copytree(model_dir / V5_RECOGNIZER, spec.recognizer.path(tmp_path, spec.recognizer.onnx).parent)
    with Reader(model="ppocr-tiny", languages=["ko"], model_dir=tmp_path) as reader:
        assert reader.read(draw("river market\nwinter 2024")).text == "river market\nwinter 2024"
        # The tiny recogniser has no kana.
        assert reader.read(draw("ありがとう", face="cjk")).text == "ありがとう"
