"""The tiny recogniser's draft and the small one's second reading, on real weights."""

import numpy as np
import pytest

from drawing import Sheet, corners, draw, prose
from fleetocr import Reader
from fleetocr.models.ppocr.drafting import Verified, distrusted, lacks_room, room_for
from fleetocr.models.ppocr.recognizer import LineRecognizer
from fleetocr.models.registry import choose
from readings import reading, whole

ENGLISH = [prose(7, seed) for seed in range(8)]
FOREIGN = {
    "ja": ("東京駅で新幹線に乗り換えます", "cjk"),
    "zh-Hant": ("閱讀使人充實", "cjk"),
    "ro": ("Orașul vechi are multe muzee", "DejaVuSans"),
    "az": ("Mən sənə kitab verdim", "DejaVuSans"),
    "pl": ("Wczoraj wieczorem padał gęsty śnieg", "DejaVuSans"),
    "cs": ("Můj bratr studuje medicínu", "DejaVuSans"),
}


@pytest.fixture(scope="module")
def reader(model_dir):
    with Reader(model_dir=model_dir, threads=2) as reader:
        yield reader


@pytest.fixture
def lengths(monkeypatch):
    """How many heights of line each network reads."""
    seen, read = {"draft": 0, "verifier": 0}, LineRecognizer.read

    def noting(self, pixels, quads, heights, *rest):
        seen["draft" if self.stretch < 1 else "verifier"] += sum(heights)
        return read(self, pixels, quads, heights, *rest)

    monkeypatch.setattr(LineRecognizer, "read", noting)
    return seen


def page(lines, size=26, faces=None):
    sheet = Sheet(34 * size, 2 * size * (len(lines) + 1), size)
    for row, line in enumerate(lines):
        sheet.write(size, size + 2 * size * row, line, face=(faces or {}).get(row))
    return sheet


def test_clean_prose_needs_little_of_the_small_network(reader, lengths):
    assert reader.read(page(ENGLISH).image).text.splitlines() == ENGLISH
    assert lengths["verifier"] < lengths["draft"] / 2


@pytest.mark.parametrize(("line", "face"), FOREIGN.values(), ids=FOREIGN)
def test_one_line_that_the_draft_reads_badly_is_right_on_an_english_page(reader, line, face):
    lines = [*ENGLISH[:4], line, *ENGLISH[4:]]
    assert reader.read(page(lines, faces={4: face}).image).lines[4].text == line


@pytest.mark.parametrize("line", ["Total 入 12.50", "the 价 sign", "カタカナと八人"])
def test_a_few_chinese_characters_among_others_are_not_skipped(reader, line):
    [read] = reader.recognize(draw(line, face="cjk", size=32, margin=4))
    assert read.text.replace(" ", "") == line.replace(" ", "")


def test_a_doubled_i_may_hide_a_third_and_is_read_wider():
    assert lacks_room("vii", reading("vii"))
    assert not lacks_room("vi", reading("vi"))


@pytest.mark.parametrize(("missed", "wanted"), [("0", True), (".", True), ("x", False)])
def test_a_figure_that_nearly_has_another_digit_or_point_is_read_wider(missed, wanted):
    second = reading("1005")
    second.missed_before[2], second.missed_probability[2] = missed, 0.4
    assert lacks_room("1005", second) == wanted


def test_a_narrowed_passage_that_reads_otherwise_and_unsurely_gets_room():
    torn = reading("jourmey")
    torn.char_confidences[4] = 0.45
    assert room_for("joumey", torn, 0.8) > 1
    assert room_for("joumey", torn, 1.1) is None
    assert room_for("jourmey", torn, 0.8) is None
    assert room_for("joumey", reading("journey"), 0.8) is None


def test_figures_and_runs_are_right_to_the_character(reader):
    lines = ["Invoice J10000087385 of -7.2 and 14.00", "background: #ffffff", "Part VIII and XXIII"]
    assert reader.read(page(lines, 20).image).text.splitlines() == lines


def test_a_page_reads_alike_on_any_threads_and_after_any_other(reader, model_dir):
    image = page([*ENGLISH[:3], "Mən 1000 manat verdim", "id_7 = 0x1f"], 14).image
    with Reader(model_dir=model_dir, threads=1) as alone:
        wanted = whole(alone.read(image))
    reader.read(page([FOREIGN["pl"][0]] * 3).image)
    assert whole(reader.read(image)) == wanted


@pytest.mark.parametrize("options", [{"exact": True}, {"languages": ["en", "ro"]}])
def test_some_options_leave_the_draft_out(model_dir, lengths, options):
    assert Reader(model_dir=model_dir, **options).read(page(ENGLISH[:1]).image).text == ENGLISH[0]
    assert lengths["draft"] == 0


def test_only_the_small_recogniser_has_a_draft():
    assert choose("ppocr-small", ["pl", "zh"]).draft
    assert not any(
        choose(*options).draft for options in (["ppocr-tiny"], ["ppocr-medium"], ["ppocr-small", ["ko"]])
    )


def test_lists_hold_in_both_networks(reader, lengths):
    image = page([*ENGLISH[:4], "order 1000 of 2093"]).image
    barred = reader.read(image, blocklist="e0", min_confidence=0)
    assert len(barred.lines) == 5 and not set("e0") & set(barred.text)
    lengths.update(draft=0, verifier=0)
    figures = reader.read(image, allowlist="0123456789", min_confidence=0).text
    assert figures.endswith("2093") and set(figures) <= set("0123456789 \n")
    assert lengths["draft"] and lengths["verifier"]


def test_an_allowlist_of_letters_that_the_draft_lacks_leaves_it_out(reader, lengths):
    sheet = page(["ありがとう"], faces={0: "cjk"})
    quad = corners(np.add(sheet.boxes[0], [-5, -5, 5, 5]))
    assert reader.recognize(sheet.image, [quad], allowlist="うとがりあ")[0].text == "ありがとう"
    assert lengths["draft"] == 0


@pytest.mark.parametrize(
    ("verified", "wanted"),
    [
        ({1: ("river", False, [True]), 2: ("river", False, [False])}, []),
        ({1: ("mən", False, []), 2: ("river", False, [])}, [1]),
        ({1: ("mən", True, []), 2: ("și", False, [])}, [0, 2, 3]),
        ({1: ("river", False, [True]), 2: ("river", False, [True])}, [0, 1, 2, 3]),
    ],
    ids=["one slip", "one foreign line", "a foreign page", "a failed audit"],
)
def test_what_the_audit_sends_to_the_small_network_whole(verified, wanted):
    assert (
        distrusted({at: Verified(reading(text), *rest) for at, (text, *rest) in verified.items()}, 4)
        == wanted
    )
