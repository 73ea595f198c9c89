import shutil
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from command import run
from drawing import Sheet, tilt, word_error_rate
from extraction import inked_shares, poppler_texts

pytest.importorskip("ocrmypdf")
if not (shutil.which("tesseract") and shutil.which("pdftotext")):
    pytest.skip("needs tesseract and pdftotext", allow_module_level=True)

from ocrmypdf.cli import get_options_and_plugins

from fleetocr.integrations import ocrmypdf as plugin

COMMAND = [sys.executable, "-m", "ocrmypdf", "--plugin", plugin.__name__, "--output-type", "pdf", "-O0"]


@pytest.fixture(scope="module")
def sheet():
    sheet = Sheet(900, 420, size=26)
    sheet.paragraph(40, 60, 820, 7)
    return sheet


@pytest.fixture
def searchable(model_dir, tmp_path):
    def searchable(source, *options):
        if isinstance(source, list):
            source[0].save(tmp_path / "in.pdf", save_all=True, append_images=source[1:], resolution=150)
            source = tmp_path / "in.pdf"
        run(*COMMAND, "--fleetocr-model-dir", model_dir, *options, source, tmp_path / "out.pdf")
        return tmp_path / "out.pdf"

    return searchable


def test_words_come_back_in_order_and_on_the_ink(searchable, sheet, tmp_path):
    turns, sidecar = (0, 3, -3, 90, 180), tmp_path / "read.txt"
    pdf = searchable([tilt(sheet.image, degrees) for degrees in turns], "-l", "eng+fra", "--sidecar", sidecar)
    texts = sidecar.read_text().split("\f"), poppler_texts(pdf, "-raw"), poppler_texts(pdf)
    for degrees, read, raw, laid_out in zip(turns, *texts, strict=True):
        assert word_error_rate(read, sheet.text) <= 0.05
        assert raw.split() == read.split()
        # pdftotext's own layout analysis cannot follow a tilted line, but it must keep the words whole.
        arrange = sorted if degrees % 90 else list
        assert arrange(laid_out.split()) == arrange(read.split())
    for words_on_ink, ink_covered in inked_shares(pdf):
        assert words_on_ink == 1
        assert ink_covered > 0.9


def test_rotate_and_deskew_in_worker_processes(searchable, sheet):
    options = ["--rotate-pages", "--deskew", "--no-use-threads", "--fleetocr-model", "ppocr-tiny"]
    pdf = searchable([tilt(sheet.image, 90), tilt(sheet.image, 3)], *options)
    sideways, tilted = ElementTree.fromstring(run("pdftotext", "-bbox", pdf, "-")).findall(".//{*}page")
    for words in sideways, tilted:
        first_line = words[: len(sheet.texts[0].split())]
        assert [word.text for word in first_line] == sheet.texts[0].split()
        assert float(first_line[-1].get("xMin")) - float(first_line[0].get("xMin")) > 250
        assert np.ptp([float(word.get("yMax")) for word in first_line]) < 3


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("francais.pdf", ["Portez ce vieux whisky au juge blond qui fume sur son île intérieure"]),
        ("rotated_skew.pdf", ["composition and performance tool for the professional musician"]),
    ],
)
def test_real_scans(searchable, shared, name, phrases):
    pdf = searchable(shared / "oddities" / name)
    for text, phrase in zip(poppler_texts(pdf, "-raw"), phrases, strict=True):
        assert phrase in " ".join(text.split())
    assert all(words_on_ink > 0.98 for words_on_ink, _ in inked_shares(pdf))


@pytest.mark.parametrize("flags", [[], ["--fleetocr-exact"]])
def test_exact_reaches_the_reader(monkeypatch, flags):
    asked = []
    monkeypatch.setattr(plugin, "shared_reader", lambda **options: asked.append(options))
    arguments = ["--plugin", plugin.__name__, *flags, "in.pdf", "out.pdf"]
    plugin._reader(get_options_and_plugins(arguments)[0])
    assert asked[0]["exact"] is bool(flags)


def test_a_language_that_cannot_be_spelt_is_refused(sheet, tmp_path):
    sheet.image.save(tmp_path / "in.pdf")
    done = subprocess.run(
        [*COMMAND, "-l", "vie", "in.pdf", "out.pdf"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "cannot spell 'vi'" in done.stderr


@pytest.mark.parametrize(
    ("jobs", "pages", "use_threads", "threads"),
    [(None, 1, True, 8), (None, 100, True, 1), (None, 3, True, 6), (None, 3, False, 2), (2, 1, False, 2)],
)
def test_workers_and_the_reader_share_the_cores(monkeypatch, jobs, pages, use_threads, threads):
    monkeypatch.setattr(plugin, "thread_count", lambda threads: 8)
    options = SimpleNamespace(
        jobs=jobs, use_threads=use_threads, extra_attrs={}, languages=["chi_sim", "deu"]
    )
    plugin.validate([None] * pages, options)
    chosen = plugin._reader_options(options)
    assert (chosen["threads"], chosen["languages"]) == (threads, ["zh", "de"])
