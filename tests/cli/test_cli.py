import errno
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pikepdf
import pytest
from PIL import Image

import fleetocr
import pdfs
from command import FLEETOCR, invoke
from drawing import draw, encode
from extraction import pdfium_texts
from fleetocr.cli import read as read_command
from fleetocr.cli import recipe
from fleetocr.core.files import sweep_partials, write_despite_sweeps
from fleetocr.formats import writers
from fleetocr.sources.images import ImageFile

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
    """Each file's text, or None for a drawing. The records for `--resume` are left out."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".fleetocr" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): None if path.suffix == ".png" else path.read_text()
        for path in files
    }


def test_text_goes_to_standard_output_and_nothing_to_standard_error(read, save):
    save("a.png", "river market")
    save("b.tif", "winter", "garden")
    result = read("a.png")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "river market\n", "")
    both = read("b.tif", "-", input=encode(draw("engine")))
    assert both.stdout == "==> b.tif <==\nwinter\n\fgarden\n\n==> standard input <==\nengine\n"


def test_the_text_layer_can_be_turned_off_and_resume_knows(read, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdfs.one_page(pdfs.text("river market", size=20)))
    for flags, origin in ([], "pdf"), (["--no-text-layer"], "ocr"):
        read("a.pdf", "-f", "json", "-o", "out", "--resume", *flags)
        [line] = json.loads((tmp_path / "out/a.pdf.json").read_text())["lines"]
        assert (line["text"], line["origin"]) == ("river market", origin)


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


def test_a_picture_or_pdf_under_another_suffix_is_reported_if_it_cannot_be_opened(read, save, tmp_path):
    save("in/a.png", "river")
    pdf = pikepdf.new()
    pdf.add_blank_page()
    pdf.save(tmp_path / "in/locked.dat", encryption=pikepdf.Encryption(user="secret", owner="other"))
    (tmp_path / "in/cut.dat").write_bytes(encode(draw("winter"))[:20])
    for number, note in enumerate(["BMW service", "P1 is urgent", "A PDF starts with %PDF-1.7", ""]):
        (tmp_path / f"in/{number}.txt").write_text(note)
    result = read("in")
    cut, locked = result.stderr.splitlines()
    assert result.exit_code == 1 and "river" in result.stdout
    assert "cut.dat" in cut and "locked.dat: it is encrypted" in locked
    assert "locked.dat" in read("in", "--password", "secret").stdout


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
        ".fleetocr",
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
def test_resume_redoes_what_other_options_made(read, resume, save, tmp_path, change):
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


def test_a_file_is_not_opened_again_for_each_drawing(read, save, tmp_path, monkeypatch):
    save("a.tif", "river", "market", "winter garden")
    opened, open_image = [], ImageFile.__init__
    monkeypatch.setattr(ImageFile, "__init__", lambda *given: opened.append(given) or open_image(*given))
    assert read("a.tif", "-o", "out", "--draw").exit_code == 0
    assert len(opened) == 2
    with Image.open(tmp_path / "out/a.tif.3.fleetocr.png") as drawing:
        assert drawing.size == draw("winter garden").size


def test_an_output_that_is_named_like_a_file_is_not_made_a_folder(read, save, tmp_path):
    save("a.png", "river")
    result = read("a.png", "-f", "pdf", "-o", "out.pdf")
    assert (result.exit_code, os.listdir(tmp_path)) == (2, ["a.png"])
    assert "`> out.pdf`" in result.stderr
    for folder in "out.txt/", "out.txt":
        assert read("a.png", "-o", folder).exit_code == 0
    assert tree(tmp_path / "out.txt") == {"a.png.txt": "river\n"}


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


def test_runs_with_other_options_may_share_a_folder(read, resume, save, tmp_path):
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


@posix_only
def test_dots_after_a_link_lead_where_the_system_says(read, save, tmp_path):
    save("a.png", "river")
    save("far/a.png", "market")
    (tmp_path / "far/deep").mkdir()
    (tmp_path / "link").symlink_to("far/deep")
    assert read("a.png", "link/../a.png", "far/../a.png", "link/..", "-o", "out").exit_code == 0
    assert tree(tmp_path / "out") == {"a.png.txt": "river\n", "far/a.png.txt": "market\n"}
    result = read("nowhere/../a.png", "a.png")
    assert (result.exit_code, result.stdout) == (1, "river\n")


@posix_only
@pytest.mark.parametrize(
    ("redirection", "status", "printed", "error"),
    [
        ("- <&-", 1, "river", "Cannot read standard input: it is closed"),
        ("- 0>/dev/null", 1, "river", "Cannot read standard input: Bad file descriptor"),
        (">&-", 1, "", "Cannot write to standard output: it is closed"),
        ("2>&-", 0, "river", None),
    ],
)
def test_closed_standard_streams(cli, save, redirection, status, printed, error):
    command = [*FLEETOCR, "read", "--model", "ppocr-tiny", save("a.png", "river")]
    done = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, f"Error: {error}\n" if error else "")
    assert printed in done.stdout


def exhaust_memory(*arguments, **options):
    return bytes(1 << 60)


@pytest.mark.parametrize("step", ["draw", "to_json"])
def test_a_file_that_cannot_be_saved_for_lack_of_memory_fails_alone(read, save, tmp_path, monkeypatch, step):
    def failing_once(page, *arguments, **options):
        return (exhaust_memory if page.source == "a.png" else method)(page, *arguments, **options)

    save("a.png", "river"), save("b.png", "market")
    read("a.png", "-o", "out", "-f", "json")
    method = getattr(fleetocr.Page, step)
    monkeypatch.setattr(fleetocr.Page, step, failing_once)
    result = read("a.png", "b.png", "-o", "out", "-f", "json", "--draw")
    assert (result.exit_code, result.stderr) == (
        1,
        "Error: Cannot write the result of a.png: out of memory\n",
    )
    assert [path.name for path in tmp_path.glob("out/*.json")] == ["b.png.json"]


def test_standard_input_that_exhausts_memory_fails_alone(read, save):
    class Endless(io.BytesIO):
        def read(self, size=-1):
            return exhaust_memory() if size else b""

    save("a.png", "river")
    result = read("-", "a.png", input=Endless())
    assert (result.exit_code, result.stderr) == (1, "Error: Cannot read standard input: out of memory\n")
    assert "river" in result.stdout


def test_models_that_exhaust_memory_give_no_traceback(read, monkeypatch):
    monkeypatch.setattr(read_command, "Reader", exhaust_memory)
    result = read("a.png")
    assert (result.exit_code, result.stderr) == (1, "Error: Out of memory\n")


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
        (["--dpi", "0"], "positive"),
        (["--dpi", "nan"], "positive"),
        (["--threads", "3000000000"], "from 1 to 1024"),
        (["--device", "abacus"], "unknown device"),
        (["--allowlist", "ж"], "cannot read"),
    ],
)
def test_bad_options_name_the_cause(read, arguments, cause):
    result = read("a.png", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("command", [["doctor"], ["mcp", "."], ["models", "download"]])
@pytest.mark.parametrize("bad", [["--threads", "3000000000"], ["-l", "xx"]])
def test_bad_values_exit_2_in_the_other_commands(cli, command, bad):
    assert cli(*command, *bad).exit_code == 2


def test_a_missing_model_is_no_bad_value(read):
    result = read("a.png", "--model-dir", "nowhere")
    assert result.exit_code == 1
    assert "is missing" in result.stderr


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
