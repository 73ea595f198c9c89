"""A damaged file gives its good pages and then an error, and a small file cannot ask for huge work."""

import io
import signal
import struct
import sys
import threading
import zlib

import numpy as np
import pikepdf
import pytest
from PIL import Image

from command import FLEETOCR, run
from drawing import draw, encode, encode_pages
from fleetocr import InputError
from fleetocr.sources import SourceOptions, each_page, only_page
from fleetocr.sources.pdf import limits, renderers
from fleetocr.sources.pdf.file import PdfFile
from pdfs import add_page, form, nested_forms, picture, saved
from skips import linux_only, posix_only

pytestmark = pytest.mark.filterwarnings("error")

PAGES = [draw(f"Page number {number}", 16, mode="L", margin=6) for number in range(1, 5)]
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (96, 96), np.uint8))


def outcomes(data, numbers=None):
    """Each page's pixels, or its error."""
    found = []
    for page in each_page(data, SourceOptions(), numbers):
        try:
            found.append(page if isinstance(page, InputError) else page.decode().pixels)
        except InputError as error:
            found.append(error)
    return found


def several(format, mode="L", **options):
    return encode_pages((page.convert(mode) for page in PAGES), format, **options)


FILES = {
    "raw TIFF": lambda: several("TIFF"),
    "BigTIFF": lambda: several("TIFF", big_tiff=True),
    "fax": lambda: several("TIFF", "1", compression="group4", dpi=(200, 200)),
    "LZW TIFF in strips": lambda: several("TIFF", compression="tiff_lzw", strip_size=900),
    "GIF": lambda: several("GIF"),
    "APNG": lambda: several("PNG"),
    "PDF": lambda: several("PDF"),
    "linearised PDF": lambda: saved(pikepdf.open(io.BytesIO(several("PDF"))), linearize=True),
    "packed PDF": lambda: saved(
        pikepdf.open(io.BytesIO(several("PDF"))), object_stream_mode=pikepdf.ObjectStreamMode.generate
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_cut_anywhere_gives_whole_pages_and_then_an_error(kind, capfd):
    data = FILES[kind]()
    whole, counts = outcomes(data), []
    assert [type(page) for page in whole] == [np.ndarray] * 4
    for end in range(20, len(data), 1 + len(data) // 150):
        found = outcomes(data[:end])
        good = [page for page in found if not isinstance(page, InputError)]
        assert all(map(np.array_equal, found[: len(good)], whole, strict=False)), end
        assert len(good) == len(whole) or len(found) > len(good), end
        counts.append(len(good))
    assert counts == sorted(counts)
    assert kind == "packed PDF" or {1, 2, 3} <= set(counts)
    assert capfd.readouterr() == ("", "")


def test_lost_pages_are_an_error_only_if_they_are_asked_for():
    data = FILES["fax"]()
    data = data[: len(data) * 6 // 10]
    assert [type(page) for page in outcomes(data, {1})] == [np.ndarray]
    assert [type(page) for page in outcomes(data, {1, 4})] == [np.ndarray, InputError]
    with pytest.raises(InputError, match="cut short"):
        only_page(data, SourceOptions())


def tiff_of(*pages, order="<", rest=b"\x07" * 64):
    """Each page's tags, as a type, a count and a value, replace those of 8 x 8 pixels at offset 8."""
    data = struct.pack(order + "2sHL", b"II" if order == "<" else b"MM", 42, 8 + len(rest)) + rest
    for number, page in enumerate(pages, 1):
        tags = {tag: (4, 1, value) for tag, value in {256: 8, 257: 8, 258: 8, 262: 1, 273: 8}.items()} | page
        data += struct.pack(order + "H", len(tags))
        data += b"".join(struct.pack(order + "HHLL", tag, *tags[tag]) for tag in sorted(tags))
        data += struct.pack(order + "L", (len(data) + 4) * (number < len(pages)))
    return data


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("tags", "reason"), [({256: (4, 1, 1 << 30)}, "over the limit"), ({258: (4, 1, 7)}, "unknown pixel mode")]
)
def test_a_tiffs_bad_page_fails_alone_wherever_it_stands(order, tags, reason):
    first, good, last = outcomes(tiff_of(tags, {}, tags, order=order))
    assert reason in str(first) and reason in str(last)
    assert np.array_equal(good, np.full((8, 8, 1), 7))


def test_a_tiffs_pages_may_share_a_palette():
    page = {262: (4, 1, 3), 320: (3, 768, 72)}
    pages = outcomes(tiff_of(page, page, page, rest=b"\x07" * 64 + b"\x50" * 1536))
    assert np.array_equal(pages, np.full((3, 8, 8, 1), 0x50))


@pytest.mark.parametrize(("tag", "kind"), [(282, InputError), (40000, np.ndarray)])
def test_only_a_private_tag_may_point_past_the_end_of_a_tiff(tag, kind):
    assert [type(page) for page in outcomes(tiff_of({}, {tag: (5, 1, 9999)}))] == [np.ndarray, kind]


def test_a_tiff_whose_pages_go_round_ends_in_an_error():
    data = tiff_of({}, {})
    assert [type(page) for page in outcomes(data[:-4] + data[4:8])] == [np.ndarray] * 2 + [InputError]


def test_a_fax_with_a_bad_code_is_an_error_and_libtiff_is_silent(capfd):
    data = bytearray(encode(NOISE.convert("1"), "TIFF", compression="group4"))
    data[200:208] = b"\x02" * 8
    with pytest.raises(InputError, match="damaged"):
        only_page(data, SourceOptions()).decode()
    assert capfd.readouterr() == ("", "")
    Image.open(io.BytesIO(data)).load()
    assert "Fax4Decode" in capfd.readouterr().err


@pytest.mark.parametrize("ending", [bytes(20_000), b"\xff\xd9"], ids=["zeros", "end marker"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_half_a_jpeg_is_an_error_however_it_ends(mode, ending):
    data = encode(NOISE.convert(mode), "JPEG")
    [error] = outcomes(data[: len(data) // 2] + ending)
    assert "cut short" in str(error)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_grey_jpeg_with_debris_after_it_is_whole(progressive):
    data = encode(Image.new("L", (64, 64), 128), "JPEG", progressive=progressive)
    for ending in (b"", b"\xff\xda debris"):
        assert outcomes(data + ending)[0].shape == (64, 64, 1)


@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize(
    ("filter", "data", "spare"),
    [
        ("/DCTDecode", encode(NOISE, "JPEG"), 2),
        ("/FlateDecode", zlib.compress(NOISE.tobytes()), 4),
        ("/JPXDecode", encode(NOISE, "JPEG2000"), 0),
    ],
    ids=["JPEG", "Flate", "JPEG 2000"],
)
def test_half_a_picture_fails_its_page_alone(filter, data, spare, in_form):
    """The last page lacks only an end marker or a checksum."""
    pdf = pikepdf.new()
    for kept in (data, data[: len(data) // 2], data[: len(data) - spare]):
        drawn = picture(pdf, NOISE, kept, Filter=pikepdf.Name(filter))
        add_page(pdf, (96, 96), "96 0 0 96 0 0 cm /I Do", I=form(pdf, "/I Do", I=drawn) if in_form else drawn)
    first, error, last = outcomes(saved(pdf))
    assert (error.number, "cut short" in str(error)) == (2, True)
    # PDFium writes an end marker over the last two bytes of a JPEG.
    assert np.array_equal(first[: len(first) * 9 // 10], last[: len(first) * 9 // 10])


def test_half_a_content_stream_is_an_error():
    pdf = pikepdf.new()
    content = zlib.compress(b"".join(b"%d 0 1 9 re f " % x for x in range(90)))
    add_page(pdf, (96, 96), "").Contents.write(content[:-60], filter=pikepdf.Name.FlateDecode)
    [error] = outcomes(saved(pdf))
    assert "its contents are damaged" in str(error)


@pytest.mark.parametrize(("stated", "present"), [(b"1000000", 4), (b"2", 2)])
def test_a_false_count_of_pages_is_one_error(stated, present):
    *pages, error = outcomes(FILES["PDF"]().replace(b"/Count 4", b"/Count " + stated))
    assert [type(page) for page in pages] == [np.ndarray] * present
    assert "damaged" in str(error)


def test_debris_after_a_pdf_is_no_damage():
    assert [type(page) for page in outcomes(FILES["PDF"]() + bytes(200_000))] == [np.ndarray] * 4


def pdf_of(content, make):
    pdf = pikepdf.new()
    add_page(pdf, (99, 99), content, X=make(pdf))
    return saved(pdf)


def repeated_pages():
    tree = b"".join(
        b"%d 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n"
        % (at, 10 ** (7 - at), b"%d 0 R " % (at + 1) * 10)
        for at in range(2, 7)
    )
    ends = b"1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj 7 0 obj <</Type/Page/MediaBox[0 0 9 9]>> endobj"
    return b"%PDF-1.4\n" + tree + ends + b"\ntrailer <</Root 1 0 R>>"


def repeated_frames():
    data = encode(Image.new("P", (1, 1)), "GIF")
    frame = data[data.rindex(b",") : -1]
    return data[:6] + struct.pack("<HH", 9000, 9000) + data[10:-1] + frame * 50 + b";"


def repeated_scans():
    data = encode(NOISE, "JPEG", progressive=True)
    return data[:-2] + data[data.rindex(b"\xff\xda") :][:12] * 1000 + data[-2:]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pdf_of("/X Do", lambda pdf: nested_forms(pdf, 7)),
        lambda: pdf_of("/X Do", lambda pdf: picture(pdf, NOISE, Width=60_000, Height=60_000)),
        lambda: b"P5 1 100000000 255 ",
        repeated_pages,
        repeated_frames,
        repeated_scans,
    ],
)
def test_a_small_file_that_asks_for_huge_work_is_refused(make):
    [error] = outcomes(make())
    assert "limit" in str(error)


def assert_a_sound_pdf_is_read():
    assert [type(page) for page in outcomes(FILES["PDF"]())] == [np.ndarray] * 4


def slow_pages(count):
    """Each fills itself ninety thousand times over."""
    pdf = pikepdf.new()
    fills = nested_forms(pdf, 4, "0 0 m 999 0 l 0 999 l 999 999 l f " * 9)
    for _ in range(count):
        add_page(pdf, (999, 999), "/X Do", X=fills)
    return saved(pdf)


def test_a_file_that_hangs_the_renderer_costs_the_limit_only_twice(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "seconds_for", lambda size: 0.3)
        errors = outcomes(slow_pages(9))
    assert ["takes over the limit" in str(error) for error in errors] == [True] * 2 + [False] * 7
    assert all(isinstance(error, InputError) for error in errors)
    assert_a_sound_pdf_is_read()


@linux_only
def test_a_file_that_exhausts_the_renderers_memory_fails_alone(monkeypatch):
    monkeypatch.setattr(limits, "memory_for", lambda size: 150_000_000)
    bad = pdf_of("/X Do", lambda pdf: nested_forms(pdf, 5, "0 0 9 9 re f " * 200))
    error, *pages = outcomes([bad, FILES["PDF"]()])
    assert "crashed the PDF renderer" in str(error)
    assert [type(page) for page in pages] == [np.ndarray] * 4


def test_a_renderer_that_died_in_its_sleep_is_replaced():
    data = FILES["PDF"]()
    before = outcomes(data)
    assert renderers._pool.idle
    for renderer in renderers._pool.idle:
        renderer._process.kill(), renderer._process.wait()
    assert np.array_equal(outcomes(data), before)


@posix_only
def test_ctrl_c_while_a_pdf_opens_is_a_keyboard_interrupt():
    class Interrupted(io.BytesIO):
        def read(self, size=-1):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            return super().read(size)

    with pytest.raises(KeyboardInterrupt):
        PdfFile(Interrupted(FILES["PDF"]()), SourceOptions())
    assert_a_sound_pdf_is_read()


def test_a_frozen_program_renders_on_a_thread(tmp_path):
    (tmp_path / "a.pdf").write_bytes(FILES["PDF"]())
    script = """import subprocess, sys
sys.frozen, subprocess.Popen = True, None
from fleetocr.sources import SourceOptions, each_page
print(*[page.decode().pixels.shape[1] for page in each_page(["a.pdf"] * 2, SourceOptions(), None)])"""
    assert run(sys.executable, "-c", script, cwd=tmp_path).split() == [str(page.width) for page in PAGES] * 2


@linux_only
def test_in_the_command_a_file_that_exhausts_memory_fails_alone(tmp_path, model_dir):
    (tmp_path / "a.ppm").write_bytes(b"P6 17000 17000 255 ")
    draw("river market").save(tmp_path / "b.pdf")
    script = 'ulimit -d 900000; "$@" 2>&1; echo status $?'
    arguments = "read", "--model", "ppocr-tiny", "--model-dir", model_dir, "--threads", "2", "a.ppm", "b.pdf"
    output = run("sh", "-c", script, "sh", *FLEETOCR, *arguments, cwd=tmp_path)
    assert "a.ppm: there is not enough memory" in output
    assert output.endswith("river market\nstatus 1\n")
