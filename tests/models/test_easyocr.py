"""The EasyOCR family behind `Reader`."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageFilter

import fleetocr
import typeset
import weights
from drawing import Sheet, draw, font
from fleetocr.concurrency.workers import Workers
from fleetocr.errors import OptionError
from fleetocr.models.easyocr import catalog as easyocr_catalog
from fleetocr.models.easyocr import detector
from fleetocr.models.easyocr.beam import beam_search
from fleetocr.models.registry import choose
from skips import fused_only


def make(**options):
    return fleetocr.Reader(model="easyocr", model_dir=weights.easyocr(), **options)


@pytest.fixture(scope="module")
def reader():
    with make(threads=2) as reader:
        yield reader


@pytest.fixture(scope="module")
def poster():
    sheet = Sheet(900, 700)
    sheet.write(40, 30, "Summer Market", 100)
    sheet.write(40, 300, "Open every morning", 40)
    sheet.write(600, 660, "printed in the village", 16)
    return sheet


def test_text_of_every_size_is_read_in_order_with_its_words(reader, poster):
    page = reader.read(poster.image)
    assert page.text.split() == poster.text.split()
    morning = next(word for line in page.lines for word in line.words if word.text == "morning")
    ends = [40 + font(40).getlength("Open every "), poster.boxes[1][2]]
    assert [x for x, _ in morning.quad[:2]] == pytest.approx(ends, abs=15)


def test_results_do_not_depend_on_the_thread_count(reader, poster):
    assert make(threads=1).read(poster.image).lines == reader.read(poster.image).lines


@fused_only
def test_the_shortcuts_of_other_scripts_read_the_english_weights(monkeypatch, poster):
    english, *others = easyocr_catalog.RECOGNIZERS
    [shortcuts] = {other.shortcuts for other in others}
    monkeypatch.setattr(easyocr_catalog, "RECOGNIZERS", [replace(english, shortcuts=shortcuts)])
    reader = make()
    assert reader._pipeline.recognizer.path.startswith("fused int8")
    assert reader.read(poster.image).text.split() == poster.text.split()


def assert_a_huge_page_is_read(reader):
    sheet = Sheet(7000, 3000)
    for x, y, text in [(30, 20, "northern harbour"), (6700, 2950, "southern bridge")]:
        sheet.write(x, y, text, 18)
    assert reader.read(sheet.image).text.split() == sheet.text.split()


def test_a_huge_page_loses_no_small_text(reader):
    assert_a_huge_page_is_read(reader)


@pytest.mark.parametrize("isa", ["portable"], indirect=True)
def test_a_huge_page_loses_no_small_text_without_fused_layers(isa):
    assert_a_huge_page_is_read(make())


@pytest.mark.parametrize(
    "image",
    [
        draw("Pale letters", ink=(235, 235, 235)),
        draw("Pale letters", ink=(255, 150, 60), paper=(255, 100, 0)),
        draw("Pale letters", ink="white", paper="black"),
        draw("Pale letters", 90, ink="grey").filter(ImageFilter.GaussianBlur(4)),
    ],
    ids=["faint", "coloured", "inverted", "blurred"],
)
def test_weak_text_is_not_taken_for_blank(reader, image):
    assert reader.read(image).text.split() == ["Pale", "letters"]


@pytest.mark.parametrize("colours", [{}, {"ink": "white", "paper": "navy"}])
def test_text_that_touches_the_edges_is_found_whole(reader, colours):
    image = draw("TOTAL 1234", 30, margin=0, **colours)
    xs = [x for quad in reader.detect(image) for x, _ in quad]
    assert min(xs) <= 2 and max(xs) >= image.width - 2


@pytest.mark.parametrize(("size", "face", "ruled"), [(14, "DejaVuSans", False), (24, "DejaVuSerif", True)])
def test_craft_keeps_thin_figures_in_a_dense_table(reader, size, face, ruled):
    sheet = typeset.table("1", size, face, ruled=ruled, pitch=1.3)
    figures = [word for word in reader.read(sheet.image).text.split() if word.isdigit()]
    assert figures == [text for text in sheet.texts if text.isdigit()]


def test_exact_reads_a_line_with_an_allowlist():
    assert make(exact=True).read(draw("4250"), allowlist="0123456789").text == "4250"


def test_degenerate_pictures_and_quads(reader):
    assert reader.read(np.zeros((1, 1), np.uint8)).lines == ()
    quads = [
        [[5, 5]] * 4,
        [[0, 0], [1, 0], [1, 90], [0, 90]],
        [[-1e6, -1e6], [1e6, -1e6], [1e6, 1e6], [-1e6, 1e6]],
    ]
    assert len(reader.recognize(draw("ab"), quads)) == 3


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_likeliest_text(seed):
    alphabet = ["", "a", "b"]
    probabilities = np.float32(0.17 + 0.49 * np.random.default_rng(seed).dirichlet([1] * 3, size=6))
    totals = Counter()
    for path in itertools.product(range(3), repeat=6):
        text = "".join(alphabet[label] for label, _ in itertools.groupby(path))
        totals[text] += probabilities[range(6), path].prod()
    assert beam_search(probabilities, alphabet, 200) == max(totals, key=totals.get)


@pytest.mark.parametrize(
    ("languages", "name", "classes", "letter"),
    [
        (None, "english_g2", 97, "w"),
        (["vi", "de"], "latin_g2", 352, "ệ"),
        (["zh", "en"], "zh_sim_g2", 6719, "汉"),
        (["ja"], "japanese_g2", 2215, "あ"),
        (["ko"], "korean_g2", 1009, "한"),
        (["sr", "ru"], "cyrillic_g2", 208, "ђ"),
        (["te"], "telugu_g2", 166, "త"),
        (["kn", "en"], "kannada_g2", 168, "ಕ"),
    ],
)
def test_languages_choose_the_recogniser(languages, name, classes, letter):
    spec = choose("easyocr", languages)
    script = easyocr_catalog.scripts()[spec.recognizer.name]
    assert (spec.recognizer.name, len(script.characters) + 1) == (name, classes)
    assert letter in script.languages[spec.languages[0]]


@pytest.mark.parametrize(("languages", "message"), [(["th"], "no language 'th'"), (["ja", "fr"], "together")])
def test_languages_that_it_cannot_read(languages, message):
    with pytest.raises(OptionError, match=message):
        choose("easyocr", languages)


def test_a_page_that_cannot_be_cut_is_shrunk_to_bound_memory(monkeypatch):
    shapes = []

    class Blank:
        path = ""

        def canvas(self, height, width):
            shapes.append(height * width)
            return np.empty((height, width, 3), np.float32)

        def run(self, image, threads):
            return np.zeros((1, image.shape[0] // 2, image.shape[1] // 2, 2), np.float32)

    def reads(pixels, quads, least_characters):
        return np.ones(len(quads), bool)

    monkeypatch.setattr(detector, "LARGEST_INPUT", 250_000)
    sheet = Sheet(1000, 1000, 14)
    sheet.paragraph(5, 5, 990, 49)
    detector.WordDetector(Blank(), reads, Workers(1), in_blocks=True).detect(
        np.asarray(sheet.image)[..., None]
    )
    assert max(shapes) == pytest.approx(250_000, rel=0.1)
