"""`--format pdf`."""

import os
import subprocess

import pikepdf
import pytest

from command import FLEETOCR
from drawing import draw, encode
from extraction import pdfium_texts
from skips import posix_only


def words_in(pdf, password=None):
    return [text.split() for text in pdfium_texts(pdf, password)]


def test_searchable_pdfs_go_to_a_folder_or_standard_output(read, save, tmp_path):
    save("scan.pdf", "winter", "garden"), save("a.png", "river market")
    with pikepdf.open(tmp_path / "scan.pdf") as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="secret", owner="other"))
    result = read("scan.pdf", "a.png", "locked.pdf", "-f", "pdf", "-o", "out", "--password", "secret")
    assert (result.exit_code, result.output) == (0, "")
    assert words_in(tmp_path / "out/scan.pdf") == [["winter"], ["garden"]]
    assert words_in(tmp_path / "out/locked.pdf", "secret") == [["winter"], ["garden"]]
    assert words_in(tmp_path / "out/a.png.pdf") == [["river", "market"]]
    joined = read("a.png", "-", "scan.pdf", "-f", "pdf", input=encode(draw("engine"), "JPEG"))
    assert words_in(joined.stdout_bytes) == [["river", "market"], ["engine"], ["winter"], ["garden"]]
    failed = read("nowhere.png", "-f", "pdf")
    assert (failed.exit_code, failed.stdout_bytes) == (1, b"")


def test_a_signed_pdf_is_reported_and_the_rest_go_on(read, save, tmp_path):
    save("b.png", "river market")
    with pikepdf.open(save("a.pdf", "winter", "garden"), allow_overwriting_input=True) as pdf:
        pdf.Root.Perms = {"/DocMDP": {"/ByteRange": [0, 1, 2, 3]}}
        pdf.save()
    result = read("a.pdf", "b.png", "-f", "pdf", "-o", "out")
    assert result.exit_code == 1
    assert "a.pdf searchable: it is digitally signed" in result.stderr
    assert [path.name for path in (tmp_path / "out").glob("*.pdf")] == ["b.png.pdf"]
    joined = read("a.pdf", "b.png", "-f", "pdf", "--timings")
    assert (joined.exit_code, words_in(joined.stdout_bytes)) == (1, [["river", "market"]])
    assert "\n1 pages in" in joined.stderr


@pytest.mark.parametrize(("folder", "result"), [(".", "b.pdf.pdf"), ("out", "b.pdf")])
def test_a_second_run_does_not_take_its_pdfs_for_inputs(read, save, tmp_path, folder, result):
    save("a.png", "river market"), save("b.pdf", "winter")
    for flags in [], [], ["--resume"]:
        assert read(".", "-f", "pdf", "-o", folder, *flags).exit_code == 0
        assert sorted(path.name for path in tmp_path.rglob("*.pdf")) == ["a.png.pdf", "b.pdf", result]


def test_a_pdf_keeps_its_name_unless_another_result_has_it(read, save, tmp_path):
    save("a.png", "river market"), save("a.png.pdf", "winter"), save("B.PDF", "garden")
    assert read(".", "-f", "pdf", "-o", "out").exit_code == 0
    found = {path.name: words_in(path) for path in (tmp_path / "out").glob("[!.]*")}
    assert found == {"a.png.pdf": [["river", "market"]], "a.png.pdf.pdf": [["winter"]], "B.PDF": [["garden"]]}


def test_an_original_of_the_same_name_in_the_output_folder_is_kept(read, save, tmp_path):
    save("a.pdf", "winter"), save("b.pdf", "engine")
    before = (other := save("out/a.pdf", "garden")).read_bytes()
    result = read("a.pdf", "b.pdf", "-f", "pdf", "-o", "out")
    assert (result.exit_code, other.read_bytes()) == (1, before)
    assert "so it is kept" in result.stderr
    assert words_in(tmp_path / "out/b.pdf") == [["engine"]]


def test_a_pdf_of_the_user_s_own_is_not_taken_for_a_result(read, save):
    save("a.png", "river market")
    before = (own := save("a.png.pdf", "winter")).read_bytes()
    for _ in range(2):
        assert "is an input" in read(".", "-f", "pdf", "-o", ".").stderr
        assert own.read_bytes() == before


@posix_only
def test_a_pdf_is_not_written_to_a_terminal(save):
    ours, theirs = os.openpty()
    with open(ours), open(theirs, "w") as terminal:
        command = [*FLEETOCR, "read", save("a.png", "river"), "-f", "pdf"]
        done = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert "needs -o DIR" in done.stderr
