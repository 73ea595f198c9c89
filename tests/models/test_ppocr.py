"""The PP-OCR family through its protocols, on real weights."""

import shutil

import numpy as np
import pytest

from drawing import Sheet, corners
from fleetocr.concurrency.workers import Workers
from fleetocr.errors import ModelError
from fleetocr.models.ppocr.headroom import with_headroom
from fleetocr.models.registry import choose, load

LINES = {"Total 42.50": (40, 30), "The quick brown fox jumps over it": (40, 110), "Thank you": (300, 190)}


def load_tiny(model_dir):
    return load(choose("ppocr-tiny"), model_dir=model_dir, device="cpu", exact=True, workers=Workers(2))


@pytest.fixture(scope="module")
def family(model_dir):
    return load_tiny(model_dir)


@pytest.fixture(scope="module")
def page():
    sheet = Sheet(620, 260, 28, mode="RGB")
    for text, corner in LINES.items():
        sheet.write(*corner, text)
    return np.asarray(sheet.image)


def test_lines_are_found_and_read_where_they_stand(family, page):
    detector, recognizer = family
    quads = detector.detect(page).quads
    readings = recognizer.recognize(page, quads)
    assert sorted(reading.text for reading in readings) == sorted(LINES)
    for quad, reading in zip(quads, readings, strict=True):
        np.testing.assert_allclose(quad[0], LINES[reading.text], atol=12)
        assert reading.confidence > 0.9
        assert reading.char_spans[0, 0] < 0.15 and reading.char_spans[-1, 1] > 0.85


def test_only_allowed_classes_are_read(family, page):
    detector, recognizer = family
    allowed = np.isin(recognizer.alphabet, ["", *"0123456789."])
    texts = [reading.text for reading in recognizer.recognize(page, detector.detect(page).quads, allowed)]
    assert any(text.endswith("42.50") for text in texts)
    assert set("".join(texts)) <= set("0123456789.")


@pytest.mark.parametrize(
    ("inked_rows", "box", "wanted"),
    [
        (np.s_[40:70], (0, 40, 200, 80), (0, 36, 200, 80)),
        (np.s_[40:80], (0, 40, 200, 80), (0, 36, 200, 84)),
        (np.s_[48:72], (0, 40, 200, 80), (0, 40, 200, 80)),
        (np.s_[10:80], (0, 40, 200, 80), (0, 40, 200, 84)),
        (np.s_[40:80], (0, 40, 40, 80), (0, 40, 40, 80)),
    ],
    ids=["grazed above", "grazed on both sides", "roomy", "under another line", "a lone character"],
)
def test_an_edge_that_grazes_ink_moves_out_over_paper(inked_rows, box, wanted):
    pixels = np.full((120, 200, 3), 255, np.uint8)
    pixels[inked_rows, np.arange(200) % 30 < 10] = 0
    np.testing.assert_allclose(with_headroom(pixels, np.float32([corners(box)])), [corners(wanted)])


def test_a_blank_page_has_no_lines(family):
    detector, recognizer = family
    blank = np.full((50, 70, 1), 255, np.uint8)
    assert recognizer.recognize(blank, detector.detect(blank).quads) == []


@pytest.mark.parametrize(
    ("target", "source", "message"),
    [
        ("tiny_rec_onnx/inference.yml", "small_rec_onnx/inference.yml", "must give.*18710"),
        ("tiny_rec_onnx/inference.yml", "tiny_det_onnx/inference.yml", "not this network's configuration"),
        ("tiny_det_onnx/inference.onnx", "tiny_rec_onnx/inference.onnx", "does not fit"),
    ],
)
def test_files_that_do_not_fit_are_named(model_dir, tmp_path, target, source, message):
    for folder in model_dir.glob("*tiny*"):
        shutil.copytree(folder, tmp_path / folder.name)
    shutil.copy(model_dir / f"PP-OCRv6_{source}", tmp_path / f"PP-OCRv6_{target}")
    with pytest.raises(ModelError, match=f"PP-OCRv6_tiny.*{message}"):
        load_tiny(tmp_path)
