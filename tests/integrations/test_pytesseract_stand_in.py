"""The stand-in for pytesseract, beside the real one with the real Tesseract."""

import inspect
import multiprocessing
import pickle
import re
import shutil
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw

import fleetocr
from drawing import Sheet, corners, draw, font, oriented, overlap
from fleetocr.integrations import _readers
from fleetocr.integrations import pytesseract as ours
from skips import linux_only

real = pytest.importorskip("pytesseract")
pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")

DIGITS = "-c tessedit_char_whitelist=0123456789"
LEVELS = ["level", "page_num", "block_num", "par_num", "line_num", "word_num"]


@pytest.fixture(scope="module", autouse=True)
def _environment(model_dir):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLEETOCR_MODEL_DIR", str(model_dir))
        # Tesseract's threads only slow it down on a busy machine.
        patch.setenv("OMP_THREAD_LIMIT", "1")
        yield
    _readers._latest.clear()


@pytest.fixture
def note():
    sheet = Sheet(900, 400, 28)
    sheet.write(40, 30, "Harbour Road 42")
    sheet.write(40, 70, "quiet morning")
    sheet.write(40, 250, "Total")
    sheet.write(600, 250, "12.50")
    return sheet.image


@pytest.fixture
def prose():
    sheet = Sheet(700, 300, 24)
    sheet.paragraph(20, 20, 650, 7)
    return sheet.image


def both(name, *arguments, **options):
    """Ours first, as the real one changes the format of an image that it is given."""
    return [getattr(module, name)(*arguments, **options) for module in (ours, real)]


def test_an_array_of_grey_and_alpha():
    ink = 255 - np.asarray(draw("quiet morning", mode="L"))
    assert both("image_to_string", np.dstack([ink * 0, ink])) == ["quiet morning\n"] * 2


def types(value):
    if isinstance(value, dict):
        return [(key, types(each)) for key, each in value.items()]
    return set(map(type, value)) if isinstance(value, list) else type(value)


def word_boxes(data):
    rows = zip(*(data[key] for key in ("text", "left", "top", "width", "height")), strict=True)
    return {text: (x, y, x + width, y + height) for text, x, y, width, height in rows if text.strip()}


def assert_same_places(got, wanted):
    """Tesseract's boxes hug the ink, and ours have the height of the line."""
    assert got.keys() == wanted.keys()
    assert min(overlap(corners(got[word]), corners(wanted[word])) for word in wanted) > 0.4


def test_it_has_each_name_with_its_parameters():
    for name in set(dir(real)) - set(dir(sys)) - {"__builtins__", "__cached__", "__file__", "__path__"}:
        theirs, mine = getattr(real, name), getattr(ours, name)
        if inspect.isfunction(theirs):
            got, wanted = (
                [(each.name, each.default) for each in inspect.signature(function).parameters.values()]
                for function in (mine, theirs)
            )
            assert got[: len(wanted)] == wanted
        elif inspect.isclass(theirs):
            assert issubclass(mine, theirs.__base__)
    assert {key: value for key, value in vars(ours.Output).items() if key.isupper()} == {
        key: value for key, value in vars(real.Output).items() if key.isupper()
    }
    assert ours.pytesseract.tesseract_cmd == real.pytesseract.tesseract_cmd
    assert type(ours.get_tesseract_version()) is type(real.get_tesseract_version())


@pytest.mark.parametrize("output_type", ["bytes", "string", "dict"])
@pytest.mark.parametrize("name", ["image_to_string", "image_to_data", "image_to_boxes", "image_to_osd"])
def test_types_and_keys(name, output_type, prose):
    got, wanted = both(name, prose.crop((0, 0, 700, 88)), output_type=output_type)
    assert types(got) == types(wanted)


@pytest.mark.parametrize("output_type", ["string", "dict"])
@pytest.mark.parametrize("name", ["image_to_string", "image_to_data", "image_to_boxes"])
def test_a_blank_picture(name, output_type):
    got, wanted = both(name, Image.new("L", (200, 100), 255), output_type=output_type)
    assert got == wanted


def test_the_levels_and_boxes_of_the_data(note):
    got, wanted = both("image_to_data", note, config="--psm 6", output_type="dict")
    assert [got[key] for key in [*LEVELS, "text"]] == [wanted[key] for key in [*LEVELS, "text"]]
    assert [conf == -1 for conf in got["conf"]] == [conf == -1 for conf in wanted["conf"]]
    assert 90 < max(got["conf"]) <= 100
    for row in range(len(got["level"])):
        boxes = (
            [
                (x := data["left"][row]),
                (y := data["top"][row]),
                x + data["width"][row],
                y + data["height"][row],
            ]
            for data in (got, wanted)
        )
        assert overlap(*map(corners, boxes)) > 0.4
    assert ours.image_to_data(note, output_type="dict")["block_num"][:5] == [0, 1, 1, 1, 1]


def test_the_data_frame(note):
    pytest.importorskip("pandas")
    got, wanted = both("image_to_data", note, config="--psm 6", output_type=ours.Output.DATAFRAME)
    assert got.dtypes.equals(wanted.dtypes) and got[[*LEVELS, "text"]].equals(wanted[[*LEVELS, "text"]])
    frame = ours.image_to_data(note, output_type="data.frame", pandas_config={"usecols": ["text"]})
    assert list(frame) == ["text"]


def test_characters_are_measured_from_the_bottom_left(note):
    got, wanted = both("image_to_boxes", note, config="--psm 6", output_type="dict")
    assert (got["char"], got["page"]) == (wanted["char"], wanted["page"])
    for start, end in (("left", "right"), ("bottom", "top")):
        middles = [np.add(data[start], data[end]) / 2 for data in (got, wanted)]
        assert abs(middles[0] - middles[1]).max() < 14 and np.less(got[start], got[end]).all()


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_orientation(degrees, prose):
    got, wanted = both("image_to_osd", prose.rotate(degrees, expand=True))
    without_confidences = partial(re.sub, r"\d+\.\d\d", "")
    assert without_confidences(got) == without_confidences(wanted)


def test_scripts_and_languages():
    chinese, japanese = (
        draw("\n".join([line] * 4), face="cjk")
        for line in ("今天天气很好我们去公园", "今日はとても良い天気ですね")
    )
    assert [ours.image_to_osd(each, output_type="dict")["script"] for each in (chinese, japanese)] == [
        "Han",
        "Japanese",
    ]
    assert ours.image_to_string(draw("今天天气很好", face="cjk"), "eng+chi_sim") == "今天天气很好\n"
    assert ours.image_to_string(draw("今天天气很好", face="cjk"), config="-l chi_sim") == "今天天气很好\n"
    assert ours.image_to_string(draw("Un été à la forêt"), lang="fra") == "Un été à la forêt\n"
    with pytest.raises(ours.TesseractError, match="script that the model lacks"):
        ours.image_to_osd(draw("\n".join(["Южный ветер принёс дождь и шум листьев"] * 4)))


def test_the_languages_listed_are_those_that_can_be_read(monkeypatch):
    listed = ours.get_languages(config="")
    assert {"eng", "fra", "chi_sim", "osd"} <= set(listed) and not {"kor", "ara", "vie"} & set(listed)
    monkeypatch.delenv("FLEETOCR_MODEL_DIR")
    assert {"kor", "rus"} <= set(ours.get_languages()) and "ara" not in ours.get_languages()


def test_going_to_and_fro_between_languages_loads_each_once():
    def readers():
        for lang in ("eng", "fra", None):
            ours.image_to_string(draw("river"), lang)
        return set(_readers._latest.values())

    assert readers() == readers()


@pytest.mark.parametrize(
    "config",
    [
        "--psm 4",
        "--psm 6",
        "--psm 11",
        "-c tessedit_pageseg_mode=11",
        "--oem 1 --dpi 300 --psm 6 -c load_system_dawg=0 -c tessedit_do_invert=0 -c textonly_pdf=0 quiet",
        f"--psm 6 {DIGITS}",
        "--psm 6 outputbase digits",
    ],
)
def test_the_same_text_for_the_same_config(config, note):
    got, wanted = both("image_to_string", note, config=config)
    assert got == wanted


def test_columns_are_read_across_only_as_one_block():
    sheet = Sheet(1100, 330, 22)
    sheet.paragraph(30, 30, 480, 8, seed=1, justify=True)
    sheet.paragraph(590, 30, 480, 8, seed=2, justify=True)
    left, right = sheet.texts[:8], sheet.texts[8:]
    assert ours.image_to_string(sheet.image) == "\n".join([*left, "", *right, ""])
    across = [f"{start} {end}" for start, end in zip(left, right, strict=True)]
    assert ours.image_to_string(sheet.image, config="--psm 6").splitlines() == across


@pytest.mark.parametrize(("psm", "text"), [(7, "Total 12.50"), (13, "Total 12.50"), (8, "W7K9"), (10, "6")])
@pytest.mark.parametrize("margin", [1, 80])
def test_a_line_a_word_or_a_character(psm, text, margin):
    assert ours.image_to_string(draw(text, 16, margin=margin), config=f"--psm {psm}") == f"{text}\n"


def test_a_word_in_a_circle():
    image = draw("STOP", margin=70)
    ImageDraw.Draw(image).ellipse((30, 2, image.width - 30, image.height - 2), outline="black", width=4)
    assert ours.image_to_string(image, config="--psm 9") == "STOP\n"


@pytest.mark.parametrize(
    ("text", "config", "wanted"),
    [
        ("Total: 12.50", f"{DIGITS}.", "12.50"),
        ("Invoice number 2024 of the harbour", DIGITS, "2024"),
        ("4111 2222 3333", DIGITS, "411122223333"),
        ("4111 2222 3333", "-c 'tessedit_char_whitelist=0123456789 '", "4111 2222 3333"),
        ("AB 123 CD", f"{DIGITS}ABCD", "AB123CD"),
        ("Price 1,250", "-c tessedit_char_blacklist=P,1 -c tessedit_char_unblacklist=P1", None),
    ],
)
def test_white_and_black_lists(text, config, wanted):
    got, theirs = both("image_to_string", draw(text), config=f"--psm 6 {config}")
    if wanted:
        assert got == theirs == f"{wanted}\n"
    else:
        assert re.fullmatch(r"Price 1[^,]?250\n", got) and "," not in theirs
    assert ours.image_to_data(draw(text), config=config, output_type="dict")["text"][4:] == got.split()


def test_a_letter_among_figures_is_read_as_its_look_alike():
    assert ours.image_to_string(draw("Code 2O4O7"), config=DIGITS) == "20407\n"


def test_wide_gaps_are_kept_on_request(note):
    got, wanted = both("image_to_string", note, config="--psm 6 -c preserve_interword_spaces=1")
    assert re.sub("  +", "\t", got) == re.sub("  +", "\t", wanted) != wanted
    assert got.count(" ") == pytest.approx(wanted.count(" "), rel=0.4)


def test_a_config_file(note, tmp_path):
    (tmp_path / "figures").write_text("# Only these\ntessedit_char_whitelist 0123456789\n")
    got, wanted = both("image_to_string", note, config=f"--psm 6 {tmp_path / 'figures'}")
    assert got == wanted == "42\n1250\n"


@pytest.mark.parametrize(
    "config",
    [
        "--user-words words.txt",
        "--user-patterns p",
        "-c textonly_pdf=1",
        "-c hocr_char_boxes=1",
        "--psm 2",
        "letters",
    ],
)
def test_what_would_change_the_result_and_is_not_supported_raises(config, note):
    with pytest.raises(ours.TesseractError, match=r"does not support|reads no text|config file"):
        ours.image_to_string(note, config=config)


@pytest.mark.parametrize(
    ("name", "image", "options"),
    [
        ("image_to_string", b"bytes", {}),
        ("image_to_string", Path("note.png"), {}),
        ("image_to_string", None, {}),
        ("image_to_string", "missing.png", {}),
        ("image_to_string", "note.pdf", {}),
        ("image_to_string", "words.txt", {}),
        ("image_to_string", "note.png", {"lang": "elvish"}),
        ("image_to_string", "note.png", {"config": "--psm 14"}),
        ("image_to_string", "note.png", {"config": "-psm 6"}),
        ("image_to_string", "note.png", {"config": "-c nothing"}),
        ("image_to_string", "note.png", {"config": "-c a='open"}),
        ("image_to_string", "note.png", {"output_type": "data.frame"}),
        ("image_to_string", "note.png", {"timeout": 1e-4}),
        ("image_to_pdf_or_hocr", "note.png", {"extension": "docx"}),
        ("image_to_osd", "note.png", {}),
    ],
)
def test_the_same_exceptions(name, image, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in ("note.png", "note.pdf"):
        draw("Harbour Road 42").save(path)
    Path("words.txt").write_text("no picture\n")
    errors = []
    for module in (ours, real):
        with pytest.raises(Exception) as raised:
            getattr(module, name)(image, **options)
        errors.append(raised.value)
    got, wanted = errors
    assert type(got).__name__ == type(wanted).__name__
    if isinstance(wanted, real.TesseractError):
        copy = pickle.loads(pickle.dumps(got))
        assert isinstance(got, fleetocr.Error) and copy.args == (copy.status, copy.message) == (
            1,
            got.message,
        )
    else:
        assert got.args == wanted.args


def test_work_that_has_timed_out_stops(prose, tmp_path):
    prose.convert("1").save(
        path := tmp_path / "long.tif",
        save_all=True,
        append_images=[prose.convert("1")] * 99,
        compression="group4",
    )
    (tmp_path / "list.txt").write_text(f"{path}\n" * 100)
    with pytest.raises(RuntimeError, match="Tesseract process timeout"):
        ours.image_to_string(str(tmp_path / "list.txt"), timeout=0.3)
    # The Reader has one thread, so this would wait behind ten thousand pages.
    assert ours.image_to_string(draw("river"), timeout=60) == "river\n"


def test_pages_of_a_tiff_and_of_a_list(tmp_path):
    pages = [draw("First page"), Image.new("RGB", (99, 99), "white"), draw("Third page")]
    pages[0].save(path := str(tmp_path / "pages.tif"), save_all=True, append_images=pages[1:])
    draw("Another file").save(tmp_path / "other.png")
    (tmp_path / "list.txt").write_text(f"{tmp_path / 'other.png'}\n" * 2)
    for source, config in (
        (path, ""),
        (path, "-c page_separator=#"),
        (path, "-c tessedit_page_number=2"),
        (str(tmp_path / "list.txt"), ""),
        (Image.open(path), ""),
    ):
        got, wanted = both("image_to_string", source, config=config)
        assert got == wanted
    for name, key in (("image_to_data", "page_num"), ("image_to_boxes", "page")):
        got, wanted = both(name, path, output_type="dict")
        assert got[key] == wanted[key]
    assert len(pypdfium2.PdfDocument(ours.image_to_pdf_or_hocr(path))) == 3


@pytest.mark.parametrize("kind", ["grey", "rgb", "bool", "transparent", "palette"])
def test_kinds_of_image(kind):
    image = draw("Harbour Road 42")
    kinds = {
        "grey": np.asarray(image.convert("L")),
        "rgb": np.asarray(image),
        "bool": np.asarray(image.convert("L")) > 128,
        "transparent": draw("Harbour Road 42", mode="RGBA", paper=(0, 0, 0, 0)),
        "palette": image.convert("P"),
    }
    assert both("image_to_string", kinds[kind]) == ["Harbour Road 42\n"] * 2


@pytest.mark.parametrize("how", ["path", "opened"])
@pytest.mark.parametrize(
    ("suffix", "orientation", "degrees"), [("jpg", 6, 90), ("jpg", 3, 180), ("png", 8, 270)]
)
def test_boxes_are_on_the_stored_pixels_whatever_exif_says(
    how, suffix, orientation, degrees, prose, tmp_path
):
    ImageDraw.Draw(prose).text((30, 255), "Zanzibar", font=font(24))
    prose.rotate(degrees, expand=True).save(
        path := str(tmp_path / f"photo.{suffix}"), exif=oriented(orientation)
    )
    image = path if how == "path" else Image.open(path)
    got, wanted = both("image_to_data", image, config="--psm 1", output_type="dict")
    assert (got["width"][0], got["height"][0]) == (wanted["width"][0], wanted["height"][0])
    assert_same_places(*({"word": word_boxes(data)["Zanzibar"]} for data in (got, wanted)))
    assert ours.image_to_osd(image, output_type="dict")["rotate"] == degrees


@pytest.mark.parametrize("kind", ["fax", "turned"])
def test_boxes_of_a_tiff(kind, tmp_path):
    image, path = draw("Harbour Road 42", 48), str(tmp_path / "page.tif")
    if kind == "fax":
        image.resize((image.width, image.height // 2)).save(path, dpi=(204, 98))
    else:
        image.rotate(90, expand=True).save(path, tiffinfo={0x112: 6}, compression="tiff_lzw")
    got, wanted = both("image_to_data", path, output_type="dict")
    assert (got["width"][0], got["height"][0]) == (wanted["width"][0], wanted["height"][0])
    assert_same_places(word_boxes(got), word_boxes(wanted))


def test_hocr(note):
    documents = both("image_to_pdf_or_hocr", note, config="--psm 6", extension="hocr")
    found = []
    for document in documents:
        elements = [each for each in ElementTree.fromstring(document).iter() if each.get("class")]
        boxes = [
            tuple(map(int, re.search(r"bbox ([\d ]+)", each.get("title"))[1].split())) for each in elements
        ]
        words = {
            each.text: box
            for each, box in zip(elements, boxes, strict=True)
            if each.get("class") == "ocrx_word"
        }
        found.append(([each.get("class") for each in elements], boxes[0], words))
    assert found[0][:2] == found[1][:2] and all(b"scan_res 70 70" in document for document in documents)
    assert_same_places(found[0][2], found[1][2])


def test_alto(note):
    got, wanted = (
        list(ElementTree.fromstring(each).iter())
        for each in both("image_to_alto_xml", note, config="--psm 6")
    )

    def outline(elements):
        return [(each.tag, sorted(each.attrib), each.get("ID"), each.get("CONTENT")) for each in elements]

    def words(elements):
        strings = [each for each in elements if each.get("CONTENT")]
        names = {"text": "CONTENT", "left": "HPOS", "top": "VPOS", "width": "WIDTH", "height": "HEIGHT"}
        return word_boxes(
            {
                key: [(str if key == "text" else int)(each.get(name)) for each in strings]
                for key, name in names.items()
            }
        )

    assert outline(got) == outline(wanted)
    assert_same_places(words(got), words(wanted))


@pytest.mark.parametrize(
    ("how", "config"), [("path", ""), ("opened", ""), ("array", ""), ("path", "--dpi 150")]
)
def test_a_pdf_has_the_size_and_the_words_of_tesseracts(how, config, note, tmp_path):
    note.save(path := str(tmp_path / "note.jpg"), dpi=(300, 300), quality=95)
    image = {"path": path, "opened": Image.open(path), "array": np.asarray(note)}[how]
    found = []
    for data in both("image_to_pdf_or_hocr", image, config=config):
        with pypdfium2.PdfDocument(data) as pdf:
            (width, height), text = pdf[0].get_size(), pdf[0].get_textpage()
            left, bottom, _, _ = text.get_charbox(text.search("Total").get_next()[0], loose=True)
            ink = np.asarray(pdf[0].render(900 / width, grayscale=True).to_pil())[:400, :900] < 128
            assert text.get_text_bounded().split() == [
                "Harbour",
                "Road",
                "42",
                "quiet",
                "morning",
                "Total",
                "12.50",
            ]
            assert (ink != (np.asarray(note) < 128)).mean() < 0.01
            found.append([width, height, left / width, bottom / height])
    assert found[0] == pytest.approx(found[1], abs=0.04)


def test_several_outputs_of_one_read(note):
    got, wanted = both("run_and_get_multiple_output", note, ["txt", "hocr", "pdf", "box"])
    assert list(map(type, got)) == list(map(type, wanted))
    assert ours.run_and_get_output(note, "txt") == got[0] == ours.image_to_string(note)


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_while_a_model_loads_can_read():
    with _readers._lock, multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(ours.image_to_string, [draw("river")]).get(100) == "river\n"


def test_it_runs_no_tesseract(note, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(ours.pytesseract, "tesseract_cmd", "nowhere")
    assert ours.image_to_string(note, nice=5).startswith("Harbour Road 42\nquiet morning\n\n")
