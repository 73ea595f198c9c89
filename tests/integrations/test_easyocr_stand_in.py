"""The stand-in for `import easyocr`.

data/easyocr_results.json holds what EasyOCR 1.7.2 gave, with quantize=False, for calls on easyocr_page.png.
"""

import json
import string
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fleetocr
import weights
from drawing import draw
from fleetocr.integrations import easyocr
from fleetocr.models.ppocr.drafting import DraftingRecognizer

PAGE = Path(__file__).parents[1] / "data" / "easyocr_page.png"
RECORDED = json.loads(PAGE.with_name("easyocr_results.json").read_bytes())
UPRIGHT = ["Invoice 2024", "Page one", "Total due 42.50", "Hello little world"]
TOTAL = [[10, 172, 42, 66]]


def make(**options):
    return easyocr.Reader(
        ["en"], model_storage_directory=weights.easyocr(), download_enabled=False, **options
    )


@pytest.fixture(scope="module")
def exact():
    return make(gpu=False, quantize=False)


@pytest.fixture(scope="module")
def reader():
    return make()


@pytest.fixture(scope="module")
def ppocr():
    return make(model="ppocr-tiny")


def assert_same(got, wanted):
    """Texts and whole pixels are equal. Confidences and tilted corners agree to 0.05."""
    if isinstance(wanted, str) and wanted.startswith("{"):
        assert_same(json.loads(got), json.loads(wanted))
    elif isinstance(wanted, dict):
        assert_same(list(got.items()), list(wanted.items()))
    elif isinstance(wanted, list | tuple):
        for pair in zip(got, wanted, strict=True):
            assert_same(*pair)
    else:
        assert type(got) is type(wanted)
        assert got == (pytest.approx(wanted, abs=0.05) if isinstance(wanted, float) else wanted)


@pytest.mark.parametrize(
    ("method", "options", "wanted"), RECORDED, ids=[f"{name}{list(options)}" for name, options, _ in RECORDED]
)
def test_exact_results_are_easyocrs(exact, method, options, wanted):
    (level,), (tilted,) = next(result for *call, result in RECORDED if call == ["detect", {}])
    boxes = (level, tilted) if method == "recognize" else ()
    assert_same(getattr(exact, method)(str(PAGE), *boxes, **options), wanted)


@pytest.mark.parametrize("which", ["reader", "ppocr"])
def test_the_fast_paths_give_the_same_lines(request, which):
    results = request.getfixturevalue(which).readtext(PAGE)
    assert all(type(result) is tuple for result in results)
    assert [text for _, text, _ in results[:4]] == UPRIGHT and results[-1][1] == "Special"
    for (box, _, confidence), (wanted, _, _) in zip(results, RECORDED[0][2], strict=True):
        np.testing.assert_allclose(box, wanted, atol=12)
        assert 0 < confidence <= 1
    assert {type(value) for box, _, _ in results[:4] for corner in box for value in corner} == {int}


@pytest.mark.parametrize("which", ["reader", "ppocr"])
def test_lists_and_rotation_work_on_either_family(request, which):
    recognize = request.getfixturevalue(which).recognize
    assert recognize(PAGE, [[22, 142, 170, 198]], [], rotation_info=[180], detail=0) == ["Thank you"]
    (digits,) = recognize(PAGE, TOTAL, [], allowlist=[*"0123456789.", "☃"], blocklist="4", detail=0)
    assert digits.endswith("42.50") and set(digits) <= set("0123456789.")


def test_ppocr_drafts_and_proofreads_as_a_reader_does():
    small = make(model="ppocr-small")
    assert isinstance(small._recognizer, DraftingRecognizer)
    assert small.readtext(np.full((40, 40), 255, np.uint8), rotation_info=[90]) == []
    [text] = small.recognize(draw("Harbour 中文 Road", face="cjk", margin=6), detail=0)
    assert text.startswith("Harbour") and text.isascii()
    assert small.readtext(draw("total_due == len(x)", face="DejaVuSansMono"), detail=0) == [
        "total_due == len(x)"
    ]


def test_arguments_go_by_position(reader):
    (text,) = reader.readtext(PAGE, "beamsearch", 3, 8, 0, None, "H", 0, None, True, 165)
    assert text.endswith("ello little world") and "H" not in text


def test_every_kind_of_input_reads_alike(reader):
    grey = Image.open(PAGE).crop((0, 36, 200, 72))
    brown = np.asarray(grey)[..., None] // np.uint8([1, 2, 4])
    assert reader.recognize(brown[..., ::-1]) == reader.recognize(Image.fromarray(brown))
    for image in (grey, np.asarray(grey), np.asarray(grey.convert("RGBA"))):
        assert reader.readtext(image, detail=0) == ["Total due 42.50"]
    assert reader.readtext(np.full((40, 40), 255, np.uint8), paragraph=True) == []


@pytest.mark.parametrize("suffix", ["tif", "gif"])
def test_a_file_of_several_frames_gives_its_first(reader, tmp_path, suffix):
    first, second = (Image.open(PAGE).crop((0, top, 200, top + 36)) for top in (36, 4))
    first.save(path := tmp_path / f"frames.{suffix}", save_all=True, append_images=[second])
    for image in (str(path), path.read_bytes()):
        assert reader.readtext(image, detail=0) == ["Total due 42.50"]


def test_a_pdf_does_not_lose_its_later_pages_in_silence(reader, tmp_path):
    Image.open(PAGE).save(tmp_path / "two.pdf", save_all=True, append_images=[Image.open(PAGE)])
    with pytest.raises(fleetocr.InputError, match="2 pages"):
        reader.readtext(tmp_path / "two.pdf")


def test_a_faxs_boxes_are_on_its_stored_grid(reader, tmp_path):
    Image.open(PAGE).save(tmp_path / "fax.tif", dpi=(204, 98))
    assert reader.detect(tmp_path / "fax.tif") == reader.detect(PAGE)


@pytest.mark.parametrize("method", ["readtext", "readtext_batched", "detect", "recognize"])
def test_a_missing_file_is_a_file_not_found_error(reader, tmp_path, method):
    with pytest.raises(FileNotFoundError, match=r"absent\.png") as caught:
        getattr(reader, method)(path := str(tmp_path / "absent.png"))
    assert isinstance(caught.value, fleetocr.InputError)
    assert caught.value.filename == caught.value.source == path


def test_easyocrs_attributes(reader, ppocr):
    assert (easyocr.__version__, reader.model_lang) == ("1.7.2", "english")
    assert sorted(reader.lang_char) == sorted(f"{string.ascii_letters}{string.digits}{string.punctuation} €")
    assert "中" in ppocr.lang_char and ppocr.model_lang == "PP-OCRv6_tiny_rec"


@pytest.mark.parametrize("which", ["reader", "ppocr"])
@pytest.mark.parametrize(("width", "height"), [(1, 30_000), (30_000, 1)])
def test_a_box_of_absurd_proportions_is_refused(request, which, width, height):
    recognize = request.getfixturevalue(which).recognize
    with pytest.raises(fleetocr.OptionError, match="times as long"):
        recognize(PAGE, [], [[[0, 0], [width, 0], [width, height], [0, height]]])
    with pytest.raises(fleetocr.OptionError, match="times as long"):
        recognize(np.zeros((height, width), np.uint8))


def test_a_batch_gives_a_list_for_each_image_at_the_new_size(reader):
    line = np.asarray(Image.open(PAGE).convert("RGB"))[36:72, :200]
    assert reader.readtext_batched(np.stack([line] * 2), detail=0) == [["Total due 42.50"]] * 2
    [(box, text, _)], blank = reader.readtext_batched([line, line[:3]], 400, 72)
    assert (text, blank) == ("Total due 42.50", [])
    assert box[2][0] == pytest.approx(344, abs=12)


def test_free_merge_puts_a_tilted_box_in_its_row(reader):
    level = [[12, 146, 12, 36], [246, 346, 11, 39], *TOTAL]
    tilted = [[160, 14], [230, 4], [233, 28], [163, 38]]
    results = reader.recognize(PAGE, level, [tilted], output_format="free_merge")
    assert [box[0] for box, _, _ in results] == [[12, 12], [160, 14], [246, 11], [10, 42]]


def test_boxes_off_the_page_are_clamped_or_left_out(reader):
    [(box, text, _)] = reader.recognize(PAGE, np.array([[-50, 172, 42, 66], [900, 950, 0, 20]]))
    assert box == [[0, 42], [172, 42], [172, 66], [0, 66]] and text.endswith("Total due 42.50")


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("readtext", {"decoder": "best"}),
        ("readtext", {"rotation_info": [45]}),
        ("readtext", {"output_format": "xml"}),
        ("readtext", {"canvas_size": 0}),
        ("readtext", {"beamWidth": 0}),
        ("detect", {"optimal_num_chars": 3}),
        ("recognize", {"horizontal_list": [[TOTAL]]}),
        ("recognize", {"free_list": [[[0, 0], [9, 0], [9, np.nan], [0, 9]]]}),
    ],
)
def test_what_is_not_supported_raises(reader, method, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        getattr(reader, method)(np.zeros((8, 8), np.uint8), **options)


@pytest.mark.parametrize("options", [{"decoder": "beamsearch"}, {"low_text": 0.3}, {"contrast_ths": 0.5}])
def test_ppocr_refuses_options_of_easyocrs_networks(ppocr, options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}.*applies only to"):
        ppocr.readtext(np.zeros((8, 8), np.uint8), **options)


@pytest.mark.parametrize("options", [{"detect_network": "dbnet18"}, {"recog_network": "my_network"}])
def test_other_networks_are_refused(options):
    with pytest.raises(ValueError, match="is not supported"):
        make(**options)


def test_easyocrs_own_checkpoints_are_found_and_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("EASYOCR_MODULE_PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="download_enabled is false") as caught:
        easyocr.Reader(["en"], download_enabled=False)
    assert isinstance(caught.value, fleetocr.Error)
    (tmp_path / "model").symlink_to(weights.easyocr_checkpoints())
    assert easyocr.Reader(["en"], exact=True).recognize(PAGE, TOTAL, detail=0) == ["Total due 42.50"]
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".pth"}
