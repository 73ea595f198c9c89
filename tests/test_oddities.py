"""Ordinary but unusual files from other projects' test sets."""

import pytest

from drawing import word_error_rate

MAP = ["BAIONA", "Komunikabideak", "Bokale", "Tarnose", "Angelu"]
LINN = ["The LinnSequencer", "32 Track MIDI Sequence Recorder"]
RECIPE = ["Linzensoep à la Waterman"]

# For each page, phrases that it must hold. A page with none must be empty.
PHRASES = {
    "img_exif_orientation.jpg": [["我是中国人"]],
    "black_font_color_transparent.png": [["我是中国人"]],
    "white_font_color_transparent.png": [["我是中国人"]],
    "test_letterbox_like.jpg": [["取决于所使用的执行提供者"]],
    "short.png": [["中国网络空间安全"]],
    "issue_170.png": [["TEST"]],
    "empty_black.jpg": [[]],
    "baiona_alpha.png": [MAP],
    "baiona_cmyk.jpg": [MAP],
    "baiona_colormapped.png": [MAP],
    "typewriter.png": [RECIPE],
    "ccitt.pdf": [LINN],
    "cardinal.pdf": [LINN] * 4,
    "rotated_skew.pdf": [LINN],
    "francais.pdf": [["Portez ce vieux whisky au juge blond qui fume sur son île intérieure,"]],
    "3small.pdf": [MAP, ["Covfefe is a perfectly cromulent word."], RECIPE],
    "g4-multi.tiff": [["Page1"], ["Page2"], ["Page3"]],
    "g4_orientation_6.tif": [["This is a test file"]],
    "g4-fillorder-test.tif": [["26 of 27"]],
    "16bit.MM.deflate.tif": [[]],
    "tiff_16bit_RGB.tiff": [[]],
}


@pytest.mark.parametrize("name", PHRASES)
def test_phrases(reader, shared, name):
    for page, phrases in zip(reader.read_many(shared / "oddities" / name), PHRASES[name], strict=True):
        text = " ".join(page.text.split())
        assert [phrase for phrase in phrases if phrase not in text] == [], text
        assert bool(text) == bool(phrases), text


@pytest.mark.parametrize(
    ("name", "transcript", "rotation", "most_errors"),
    [
        ("phototest-rotated-R.png", "phototest.txt", 90, 0),
        ("phototest-rotated-180.png", "phototest.txt", 180, 0),
        ("derived_phototest_16bit.png", "phototest.txt", 0, 0),
        ("derived_phototest_exif6.jpg", "phototest.txt", 0, 0),
        # Its quotation marks and accents are from six languages.
        ("eurotext.tif", "eurotext.txt", 0, 0.1),
    ],
)
def test_transcripts(reader, shared, name, transcript, rotation, most_errors):
    page = reader.read(shared / "oddities" / name)
    assert page.rotation == rotation
    assert word_error_rate(page.text, (shared / "oddities" / transcript).read_text("utf-8")) <= most_errors
