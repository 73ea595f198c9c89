"""The command: its inputs, outputs, errors and lesser subcommands."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pikepdf
import pytest
from PIL import Image

import fleetocr
from command import FLEETOCR, invoke, on_terminal, tree
from drawing import draw, encode
from fleetocr.cli import read as read_command
from fleetocr.sources.images import ImageFile
from skips import posix_only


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
    printed, shown = on_terminal(*FLEETOCR, "read", "--model", "ppocr-tiny", save("a.pdf", "river", "market"))
    assert printed == "river\n\fmarket\n"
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
@pytest.mark.parametrize(
    ("bad", "cause"), [(["--threads", "3000000000"], "1 to 1024"), (["-l", "xx"], "'xx'")]
)
def test_bad_values_exit_2_in_the_other_commands(cli, command, bad, cause):
    result = cli(*command, *bad)
    assert result.exit_code == 2
    assert cause in result.stderr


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
