"""`--resume`, and what a stopped or failed run leaves."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fleetocr
import pdfs
from command import FLEETOCR, tree
from drawing import draw
from fleetocr.cli import recipe
from fleetocr.core.files import sweep_partials, write_despite_sweeps
from fleetocr.formats import writers
from skips import posix_only
from waiting import until


def test_the_text_layer_can_be_turned_off_and_resume_knows(read, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdfs.one_page(pdfs.text("river market", size=20)))
    for flags, origin in ([], "pdf"), (["--no-text-layer"], "ocr"):
        read("a.pdf", "-f", "json", "-o", "out", "--resume", *flags)
        [line] = json.loads((tmp_path / "out/a.pdf.json").read_text())["lines"]
        assert (line["text"], line["origin"]) == ("river market", origin)


def test_a_full_disk_stops_the_run_and_resume_finishes_it(read, save, tmp_path, monkeypatch):
    for word in ("garden", "market", "river"):
        save(f"in/{word}.png", word)

    def copy_until_full(source, target):
        content = source.read()
        target.write(content[:3])
        if content != b"garden\n":
            raise OSError(errno.ENOSPC, "No space left on device")
        target.write(content[3:])

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", copy_until_full)
        result = read("in", "-o", "out")
    assert result.exit_code == 1
    assert result.stderr.count("No space left") == 1
    assert tree(tmp_path / "out") == {"in/garden.png.txt": "garden\n"}
    assert "2 pages" in read("in", "-o", "out", "--resume", "--timings").stderr
    assert len(tree(tmp_path / "out")) == 3


@posix_only
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_resume_finishes_just_what_a_stopped_run_left(read, save, tmp_path, stop, status):
    for number in range(20):
        save(f"in/{number:02}.png", f"page {number + 200}")
    # The last input is a pipe that nothing writes to, so the run cannot end first.
    os.mkfifo(tmp_path / "never")
    command = [*FLEETOCR, "read", "--model", "ppocr-tiny", "--threads", "2", "in", "never", "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: (tmp_path / "out/in/03.png.txt").exists() or process.poll() is not None)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    done = list(tmp_path.glob("out/in/*.txt"))
    assert f"\n{20 - len(done)} pages" in read("in", "-o", "out", "--resume", "--timings").stderr
    assert tree(tmp_path / "out/in") == {
        f"{number:02}.png.txt": f"page {number + 200}\n" for number in range(20)
    }


def test_resume_removes_what_a_killed_write_left(read, save, tmp_path):
    save("a.png", "river")
    script = """import os, pathlib, fleetocr.core.files
with fleetocr.core.files.writing_atomically(pathlib.Path("out/a.png.txt")): os._exit(0)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(tree(tmp_path / "out")) == 1
    assert read("a.png", "-o", "out", "--resume").exit_code == 0
    assert tree(tmp_path / "out") == {"a.png.txt": "river\n"}


def pages_read(result):
    assert result.exit_code == 0, result.stderr
    return int(result.stderr.splitlines()[-1].split()[0])


@pytest.fixture
def resume(read):
    """Gives how many pages it read."""
    return lambda *arguments: pages_read(read(*arguments, "-o", "out", "--resume", "--timings"))


@pytest.mark.parametrize(
    "change",
    [
        ["--pages", "1"],
        ["--dpi", "100"],
        ["--words"],
        ["--allowlist", "aeikmrtv"],
        ["--blocklist", "r"],
        ["--min-confidence", "1"],
        ["--exact"],
        ["--model", "ppocr-small"],
    ],
    ids=" ".join,
)
def test_resume_redoes_what_other_options_made(read, resume, save, tmp_path, change, tiny_reader):
    """While `tiny_reader` is open, the runs share their PDF renderers."""
    save("a.pdf", "river", "market")
    for options in change, []:
        assert resume("a.pdf", "-f", "json", *options) > 0
        assert tree(tmp_path / "out") == {"a.pdf.json": read("a.pdf", "-f", "json", *options).stdout}
        assert resume("a.pdf", "-f", "json", *options) == 0


def test_resume_skips_what_would_not_change(resume, save, tmp_path):
    path = save("a.png", "river")
    assert resume("a.png", "--draw", "--password", "sesame") == 1
    assert not any(b"sesame" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    os.utime(path, (1, 1))
    assert resume("./a.png", "--threads", "1", "--words") == 0
    # Another format leaves the drawings, which are still true.
    assert resume("a.png", "-f", "json") == 1
    assert resume("a.png", "--draw") == resume("a.png", "-f", "json", "--draw") == 0
    # JSON holds the name.
    assert resume("./a.png", "-f", "json") == 1


def test_resume_sees_a_new_input_of_the_same_size_and_date(resume, tmp_path):
    for word in "river", "market":
        draw(word).crop((0, 0, 150, 60)).save(tmp_path / "a.bmp")
        os.utime(tmp_path / "a.bmp", (1, 1))
        assert resume("a.bmp") == 1
        assert tree(tmp_path / "out") == {"a.bmp.txt": f"{word}\n"}


def test_resume_redoes_an_input_that_changed_while_it_was_read(resume, save, tmp_path, monkeypatch):
    def text_then_change(*arguments):
        yield from text(*arguments)
        save("a.png", "market")

    save("a.png", "river")
    text = writers.each_file
    with monkeypatch.context() as patch:
        patch.setattr(writers, "each_file", text_then_change)
        resume("a.png")
    assert resume("a.png") == 1
    assert tree(tmp_path / "out") == {"a.png.txt": "market\n"}


def test_resume_follows_the_model_s_files_and_the_version(resume, save, tmp_path, model_dir, monkeypatch):
    save("a.png", "river")
    for folder in Path(model_dir).glob("*_tiny_*"):
        shutil.copytree(folder, tmp_path / "models" / folder.name)
    assert (resume("a.png"), resume("a.png", "--model-dir", "models")) == (1, 0)
    for remark in "# one\n", "# two\n":
        with (tmp_path / "models/PP-OCRv6_tiny_rec_onnx/inference.yml").open("a") as config:
            config.write(remark)
        assert resume("a.png", "--model-dir", "models") == 1
    monkeypatch.setattr(fleetocr, "__version__", "99")
    # A process works its fingerprint out only once.
    monkeypatch.setattr(recipe, "fingerprint", recipe.fingerprint.__wrapped__)
    assert resume("a.png", "--model-dir", "models") == 1


@pytest.mark.parametrize("pattern", ["a.tif.txt", "a.tif.2.fleetocr.png", ".fleetocr/*/*"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 3)], ids=["gone", "cut"])
def test_resume_redoes_a_damaged_output_or_one_with_no_record(resume, save, tmp_path, pattern, damage):
    save("a.tif", "river", "market")
    save("b.png", "winter")
    resume("a.tif", "--draw")
    damaged = list((tmp_path / "out").glob(pattern))
    resume("b.png", "--draw")
    whole = [path.read_bytes() for path in damaged]
    for path in damaged:
        damage(path)
    assert resume("a.tif", "b.png", "--draw") == 2
    assert [path.read_bytes() for path in damaged] == whole


def test_outdated_drawings_go(resume, save, tmp_path):
    save("a.tif", "river", "market")
    resume("a.tif", "--draw")
    resume("a.tif", "--draw", "--pages", "2")
    assert tree(tmp_path / "out") == {"a.tif.txt": "market\n", "a.tif.2.fleetocr.png": None}
    save("a.tif", "winter")
    resume("a.tif")
    assert tree(tmp_path / "out") == {"a.tif.txt": "winter\n"}


@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_failed_read_leaves_nothing_old_that_looks_current(read, resume, save, tmp_path, flags):
    save("a.tif", "river", "market")
    resume("a.tif", "--draw")
    path = save("a.tif", "winter", "garden")
    whole, stale = path.read_bytes(), {"a.tif.txt.stale": "river\n\fmarket\n"}
    partly = {"a.tif.incomplete.txt": "winter\n", "a.tif.1.fleetocr.png": None}
    for content, left in (whole[:-2000], stale | partly), (b"no picture", stale):
        path.write_bytes(content)
        assert read("a.tif", "-o", "out", "--draw", *flags).exit_code == 1
        assert tree(tmp_path / "out") == left
    path.write_bytes(whole)
    resume("a.tif")
    assert tree(tmp_path / "out") == {"a.tif.txt": "winter\n\fgarden\n"}


def test_resume_lists_a_folder_no_more_often_for_more_files(resume, save, monkeypatch):
    def counted(function):
        return lambda folder: listed.append(str(folder)) or function(folder)

    counts = []
    for folder, files in ("few", 1), ("many", 6):
        for number in range(files):
            save(f"{folder}/{number}.png", "river")
        listed = []
        resume(folder, "--draw")
        with monkeypatch.context() as patch:
            for name in "listdir", "scandir":
                patch.setattr(os, name, counted(getattr(os, name)))
            assert resume(folder, "--draw", "--blocklist", "x") == files
        counts.append(listed.count(os.path.join("out", folder)))
    assert counts[0] == counts[1] > 0


def test_runs_with_other_options_may_share_a_folder(resume, save, tmp_path):
    for number in range(12):
        save(f"in/{number}.tif", "river", "market")
    command = [*FLEETOCR, "read", "--model", "ppocr-tiny", "in", "-o", "out", "--resume", "--draw", "--pages"]
    runs = [subprocess.Popen([*command, pages], cwd=tmp_path) for pages in "121"]
    assert [process.wait(200) for process in runs] == [0, 0, 0]
    resume("in", "--draw", "--pages", "2")
    assert tree(tmp_path / "out/in") == {
        f"{number}.tif.{ending}": text
        for number in range(12)
        for ending, text in [("txt", "market\n"), ("2.fleetocr.png", None)]
    }


def test_a_write_outlives_another_run_s_sweep(tmp_path):
    sweeps = [[tmp_path], []]
    write_despite_sweeps(
        tmp_path / "a.txt", lambda file: (file.write(b"river"), sweep_partials(sweeps.pop(0)))
    )
    assert tree(tmp_path) == {"a.txt": "river"}
