import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

import fleetocr
from command import FLEETOCR, invoke
from drawing import draw, encode

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals or odd file names")


@pytest.fixture
def cli(tmp_path, model_dir, monkeypatch):
    monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(model_dir))
    return lambda *arguments, **options: invoke(tmp_path, *arguments, **options)


@pytest.fixture
def read(cli):
    return lambda *arguments, **options: cli("read", "--model", "ppocr-tiny", *arguments, **options)


@pytest.fixture
def save(tmp_path):
    def save(name, *texts):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        first, *rest = map(draw, texts)
        first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
        return path

    return save


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


def test_text_goes_to_standard_output_and_nothing_to_standard_error(read, save):
    save("a.png", "river market")
    save("b.tif", "winter", "garden")
    result = read("a.png")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "river market\n", "")
    both = read("b.tif", "-", input=encode(draw("engine")))
    assert both.stdout == "==> b.tif <==\nwinter\n\fgarden\n\n==> standard input <==\nengine\n"


def test_json_has_a_line_for_each_chosen_page(read, save):
    save("scan.pdf", "winter", "garden", "river", "market")
    result = read("scan.pdf", "--format", "json", "--words", "--pages", "1,3-4", "--dpi", "100", "--timings")
    pages = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(page["number"], page["dpi"], page["lines"][0]["words"][0]["text"]) for page in pages] == [
        (1, 100, "winter"),
        (3, 100, "river"),
        (4, 100, "market"),
    ]
    assert all(stage in result.stderr for stage in ("decode", "detect", "recognize", "order", "3 pages"))


def test_outputs_mirror_the_inputs_and_never_collide_even_across_runs(read, save, tmp_path):
    save("a/scan.png", "river")
    save("a/scan.jpg", "market")
    save("b/scan.png", "winter")
    save("b/deep/fax.png", "garden").rename(tmp_path / "b/deep/fax.001")
    save("b/.hidden.png", "engine")
    (tmp_path / "b/notes.txt").write_text("P1 is no picture")
    assert read("a", "a/scan.png", "-o", "out").exit_code == 0
    assert read(tmp_path / "b", "-", "-o", "out", input=encode(draw("letter"))).exit_code == 0
    assert tree(tmp_path / "out") == {
        "a/scan.png.txt": "river\n",
        "a/scan.jpg.txt": "market\n",
        "b/scan.png.txt": "winter\n",
        "b/deep/fax.001.txt": "garden\n",
        "stdin.txt": "letter\n",
    }


def test_an_input_above_the_current_folder_stays_inside_the_output(cli, save, tmp_path):
    path = save("above.png", "river")
    (tmp_path / "here").mkdir()
    assert invoke(tmp_path / "here", "read", "../above.png", "-o", "out").exit_code == 0
    [(name, text)] = tree(tmp_path / "here/out").items()
    assert name.endswith(f"{path.parent.name}/above.png.txt")
    assert text == "river\n"


def test_bad_files_are_named_and_the_rest_go_on(read, save, tmp_path):
    save("in/a.png", "river")
    save("in/z.png", "market")
    (tmp_path / "in/cut.png").write_bytes(encode(draw("winter"))[:200])
    (tmp_path / "empty").mkdir()
    result = read("in", "gone.jpg", "empty", "-o", "out")
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 3
    assert all(name in result.stderr for name in ("cut.png", "gone.jpg", "empty"))
    assert tree(tmp_path / "out") == {"in/a.png.txt": "river\n", "in/z.png.txt": "market\n"}


def test_a_file_with_a_bad_page_keeps_its_good_ones_and_is_not_taken_for_done(read, save, tmp_path):
    path = save("scan.tif", "river", "market")
    whole = path.read_bytes()
    path.write_bytes(whole[:-2000])
    result = read("scan.tif", "-o", "out")
    assert result.exit_code == 1
    assert "page 2 of scan.tif" in result.stderr
    assert tree(tmp_path / "out") == {"scan.tif.incomplete.txt": "river\n"}
    path.write_bytes(whole)
    assert read("scan.tif", "-o", "out", "--resume").exit_code == 0
    assert tree(tmp_path / "out") == {"scan.tif.txt": "river\n\fmarket\n"}


def test_an_input_is_never_overwritten(read, save, tmp_path):
    picture = save("a.png", "river").read_bytes()
    (tmp_path / "a.png.txt").write_bytes(picture)
    result = read(".", "-o", ".")
    assert result.exit_code == 1
    assert "is an input" in result.stderr
    assert (tmp_path / "a.png.txt").read_bytes() == picture


def test_drawings_are_saved_and_never_read_back_as_inputs(read, save, tmp_path):
    save("a.tif", "river", "market")
    assert read(".", "-o", ".").exit_code == 0
    for _ in range(2):
        assert read(".", "-o", ".", "--draw", "--resume").exit_code == 0
    assert sorted(os.listdir(tmp_path)) == [
        "a.tif",
        "a.tif.1.fleetocr.png",
        "a.tif.2.fleetocr.png",
        "a.tif.txt",
    ]
    with Image.open(tmp_path / "a.tif.2.fleetocr.png") as drawing:
        assert drawing.size == draw("market").size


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
        while not (tmp_path / "out/in/03.png.txt").exists() and process.poll() is None:
            time.sleep(0.002)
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
    script = """import os, pathlib, fleetocr.files
with fleetocr.files.writing_atomically(pathlib.Path("out/a.png.txt")): os._exit(0)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(tree(tmp_path / "out")) == 1
    assert read("a.png", "-o", "out", "--resume").exit_code == 0
    assert tree(tmp_path / "out") == {"a.png.txt": "river\n"}


@posix_only
def test_a_closed_pipe_ends_it_quietly(cli, save):
    path = save("a.png", "river")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*FLEETOCR, "read", "--model", "ppocr-tiny", path], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix_only
def test_a_terminal_gets_a_progress_bar(cli, save):
    import termios

    path = save("a.pdf", "river", "market")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = [*FLEETOCR, "read", "--model", "ppocr-tiny", path]
    assert subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs).stdout == b"river\n\fmarket\n"
    shown = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert all(part in shown for part in ("/2", "pages/s", "left"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_file_names_and_looping_links(read, save, tmp_path):
    name = os.fsdecode(b"in/caf\xe9\n\x1b[2J.png")
    save(name, "river")
    (tmp_path / "in/again").symlink_to(tmp_path / "in")
    assert fleetocr.Page.from_json(read("in", "-f", "json").stdout_bytes).source == name
    assert read("in", "missing.png").stdout == "==> in/caf\\udce9\\n\\x1b[2J.png <==\nriver\n"


def test_the_command_takes_300_megapixels_at_most(read, tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 20000 15001 255 ")
    assert "limit of 300 megapixels" in read("huge.pgm").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--resume"], "needs -o"),
        (["--draw"], "needs -o"),
        (["--pages", "0"], "count from 1"),
        (["--pages", "5-3"], "count from 1"),
        (["-l", "en,vi"], "cannot spell 'vi'"),
        (["--min-confidence", "50"], "from 0 to 1"),
        (["--model-dir", "nowhere"], "is missing"),
    ],
)
def test_bad_options_name_the_cause(read, arguments, cause):
    result = read("a.png", *arguments)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_shell_completion(cli):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return cli(prog_name="fleetocr", env={"_FLEETOCR_COMPLETE": "bash_complete", **words}).stdout.split()

    assert complete("fleetocr re") == ["plain,read"]
    assert complete("fleetocr read --format h") == ["plain,hocr"]


def test_doctor_and_list_tell_of_each_network(cli, model_dir):
    report = cli("doctor", "--model", "ppocr-tiny", "--threads", "3").stdout
    facts = {line[:22].strip(): line[23:] for line in report.splitlines()}
    assert facts["threads"] == "3"
    assert facts["detector runs on"] not in cli("doctor", "--model", "ppocr-tiny", "--exact").stdout
    assert facts["detector"] == f"{Path(model_dir, 'PP-OCRv6_tiny_det_onnx/inference.onnx')}: ready"
    assert {"onnxruntime", "instruction set", "devices", "recogniser runs on"} <= set(facts)
    listed = dict(
        line.split(maxsplit=1) for line in cli("models", "list").stdout.splitlines() if line[0] == " "
    )
    assert (listed["PP-OCRv6_small_rec"], listed["PP-OCRv6_medium_rec"]) == ("ready", "missing")
    missing = cli("doctor", "--model", "ppocr-medium")
    assert missing.exit_code == 1
    assert "models download" in missing.stderr
