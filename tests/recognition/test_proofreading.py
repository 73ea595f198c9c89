"""Each rule on a reading that is made to order, over ink that is really drawn."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from drawing import SHIFT, corners, font
from fleetocr.recognition.ink import check_ink
from fleetocr.recognition.proofreading import Proofreader
from readings import Scripted, reading

SIZE = 24
MONO = "DejaVuSansMono"


def misread(
    drawn, read, face="DejaVuSans", *, sure=0.99, tracking=0, space=1, code=(), cut=0, underlined=False
):
    """A picture of `drawn`, its quad, and a reading. `read` has ° where it missed a character, and ¦ for a
    space that is not there. A space that it missed still had some chance. `cut` characters lie outside."""
    faces = [font(SIZE, MONO if at in code else face) for at in range(len(drawn))]
    widths = [
        one.getlength(mark) * (space if mark == " " else 1) for one, mark in zip(faces, drawn, strict=True)
    ]
    edges = np.cumsum([60 + SHIFT, *np.add(widths, tracking)])
    image = Image.new("L", (int(edges[-1]) + 60, 80), "white")
    pen = ImageDraw.Draw(image)
    for character, x, one in zip(drawn, edges, faces, strict=False):
        pen.text((x, 50), character, "black", one, anchor="ls")
    if underlined:
        pen.line((edges[0], 54, edges[-1], 54), "black", 2)
    left, right = edges[0] - 4, edges[-1 - cut] - tracking + (0 if cut else 4)
    text, centres, missed, at = "", [], [], 0
    for character in read:
        if character == "°":
            missed += [len(text)] * (drawn[at] == " ")
        else:
            text += character.replace("¦", " ")
            centres.append(edges[at] if character == "¦" else (edges[at] + edges[at + 1] - tracking) / 2)
        at += character != "¦"
    made = reading(text, [sure if character == " " else 0.99 for character in text])
    made.char_spans[:] = (np.add.outer(centres, [-2, 4]) - left) / (right - left)
    made.space_before[missed] = 0.01
    return np.asarray(image)[..., None], np.float32([corners((left, 27, right, 58))]), made


def checked(*arguments, barred="", **options):
    pixels, quads, made = misread(*arguments, **options)
    [result], _ = check_ink(pixels, quads, [made], barred)
    assert len(result.table) == len(result.text)
    assert (np.diff(result.char_spans.mean(axis=1)) >= 0).all()
    assert result.confidence == made.confidence
    return result


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif", "DejaVuSans-Oblique", MONO])
@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        pytest.param("total = len(items) + 4.25;", "total = len(items) + 4.25;", id="what is right stays"),
        pytest.param("if len(items): go", "if len¦(items)¦: go", id="a space needs a gap"),
        pytest.param("6.00 84.25 (307) 5,260", "6.00°84.25°(307)°5,260", id="a gap needs a space"),
        pytest.param("open max_size now", "open max size now", id="an underscore is no space"),
        pytest.param("total += size(a)", "total_+=_size(a)", id="nor is bare paper an underscore"),
        pytest.param("call __dict__ here", "call _°dict_° here", id="underscores are counted"),
        pytest.param("_cache and more", "°cache and more", id="one may start a line"),
        pytest.param("Depth 38.62 m", "Depth 38°62 m", id="a point is put back"),
        pytest.param("Drift -7.25 m", "Drift °7.25 m", id="and a sign"),
        pytest.param("No 4700000032", "No 47000°0032", id="a run is counted"),
    ],
)
def test_the_ink_decides(drawn, read, face):
    assert checked(drawn, read, face, sure=0.8).text == drawn


def test_a_typewriters_cells_overrule_even_a_sure_space():
    assert checked("print(total, width)", "print¦(total, width)", MONO).text == "print(total, width)"


def test_an_address_gets_no_space_after_its_colon():
    assert checked("http://host/a", "http:¦//host/a", "DejaVuSerif").text == "http://host/a"


def test_spaced_out_words_close_up_but_a_row_of_letters_does_not():
    assert checked("HARBOUR TRUST", "H¦ARB¦O¦UR T¦RUS¦T", tracking=12).text == "HARBOUR TRUST"
    assert checked("A B C D E F", "A B C D E F").text == "A B C D E F"


def test_a_sure_space_inside_a_word_is_held_to_the_line_s_other_spaces():
    drawn = "a simple station on the way home"
    assert checked(drawn, "a si¦mple stati¦on on the way home", sure=0.999).text == drawn


def test_a_rule_in_the_margin_of_a_quad_is_no_underscore():
    pixels, quads, made = misread("9290415 ", "9290415_")
    pixels = pixels.copy()
    pixels[54:56] = 0
    assert check_ink(pixels, quads, [made])[0][0].text == "9290415"


@pytest.mark.parametrize(("rival", "wanted"), [(0.1, "on = simple"), (0, "on =¯simple")])
def test_an_unsure_macron_over_a_space_is_the_underscore_of_the_row_above(rival, wanted):
    pixels, quads, made = misread("on =¯simple", "on =¯simple", MONO)
    made.runner_up[4], made.runner_up_probability[4] = " ", rival
    assert check_ink(pixels, quads, [made])[0][0].text == wanted


def test_an_underline_is_no_underscore():
    assert checked("one more word", "one more word", underlined=True).text == "one more word"


def test_what_is_added_or_left_unexplained_is_not_sure():
    assert checked("Depth 38.62", "Depth 38°62").char_confidences[8] < 0.9
    skipped = checked("harbour", "har°our")
    assert (skipped.text, (skipped.char_confidences < 0.9).tolist()) == ("harour", [0, 0, 1, 1, 0, 0])


def test_barred_marks_are_not_added():
    assert checked("a_name 38.62 -4", "a°name°38°62°°4", barred=" _.,-").text == "aname38624"


@pytest.mark.parametrize(
    ("drawn", "read"), [("v7.28.5", "V7.28.5"), ("Would he", "would he"), ("V7.28.5", "V7.28.5")]
)
def test_height_settles_the_case_of_a_torn_letter(drawn, read):
    pixels, quads, made = misread(drawn, read, tracking=1)
    made.runner_up[0], made.runner_up_probability[0] = read[0].swapcase(), 0.1
    assert check_ink(pixels, quads, [made])[0][0].text == drawn


@pytest.mark.parametrize(("read", "rival"), [("Crossed", 0.22), ("crossed", 0.3)])
def test_a_capital_need_only_overtop_the_small_letters(read, rival):
    pixels, quads, made = misread("Crossed", read, tracking=2)
    picture, left = Image.fromarray(pixels[..., 0]), 60 + SHIFT
    pen = ImageDraw.Draw(picture)
    pen.rectangle((left, 0, left + 17, 80), "white")
    pen.text((left + 1, 50), "C", "black", font(SIZE - 4), anchor="ls")
    made.runner_up[0], made.runner_up_probability[0] = read[0].swapcase(), rival
    assert check_ink(np.asarray(picture)[..., None], quads, [made])[0][0].text == "Crossed"


@pytest.mark.parametrize("space", [0.28, 0.35])
def test_a_line_whose_spaces_fill_no_cell_is_not_typewritten(space):
    line = "No.23600499 765000302 985.5360"
    assert checked(line, line, MONO, sure=0.8, space=space).text == line


@pytest.mark.parametrize(("sure", "wanted"), [(0.53, "K 540000369"), (0.9, "K 5400003 69")])
def test_a_half_seen_space_between_digits_needs_a_gap(sure, wanted):
    assert checked("K 540000369", "K 5400003¦69", sure=sure).text == wanted


def test_a_1_takes_the_room_of_the_wide_digits_beside_it():
    pixels, quads, made = misread(line := "A8008001464 of", line, "DejaVuSans-Bold")
    picture = Image.fromarray(pixels[..., 0])
    pen, face = ImageDraw.Draw(picture), font(SIZE, "DejaVuSans-Bold")
    left = 60 + SHIFT + face.getlength("A800800")
    pen.rectangle((left, 0, left + face.getlength("1"), 80), "white")
    pen.rectangle((left + 7, 33, left + 13, 49), "black")
    made.space_before[7] = 0.3
    assert check_ink(np.asarray(picture)[..., None], quads, [made])[0][0].text == line


def test_a_pair_of_underscores_is_not_counted_as_three():
    pixels, quads, made = misread("a__b", "a_¦_b")
    made = made._replace(text="a___b")
    assert check_ink(pixels, quads, [made])[0][0].text == "a__b"


def test_a_wide_pair_of_underscores_is_not_made_three():
    # Three of this face's are as long as two of Latin Modern's. A typewriter's cells leave no doubt.
    assert checked("some___name", "some_°_name", "DejaVuSerif").text == "some__name"
    assert checked("in some___name: go", "in some_°_name: go", MONO).text == "in some___name: go"


def test_a_speck_between_a_wide_faces_digits_is_no_faded_point():
    pixels, quads, made = misread("824051", "824051", MONO, tracking=5)
    pixels, left = pixels.copy(), round(60 + SHIFT + 3 * (font(SIZE, MONO).getlength("0") + 5))
    pixels[47:50, left - 3 : left - 1] = 205
    assert check_ink(pixels, quads, [made], barred=" ")[0][0].text == "824051"


@pytest.mark.parametrize("number", ["80300", "000752", "1000", "50002"])
def test_a_zero_that_is_broken_into_strokes_gains_no_twin(number):
    pixels, quads, made = misread(f"{number} on", f"{number} on", MONO, tracking=3)
    pixels, cell = pixels.copy(), font(SIZE, MONO).getlength("0") + 3
    for at in (at for at, digit in enumerate(number) if digit == "0"):
        left = round(60 + SHIFT + at * cell)
        pixels[:, left + 4 : left + 10] = 255
    assert check_ink(pixels, quads, [made], barred=" ")[0][0].text == f"{number}on"


def test_code_among_prose_gets_no_spaces_beside_its_narrow_characters():
    line = "we will then call on print.table() to list it"
    pixels, quads, made = misread(line, line, "STIXGeneral", code=range(21, 34))
    made.space_before[[26, 27, 32, 33]] = 0.05
    assert check_ink(pixels, quads, [made])[0][0].text == line


def test_a_space_that_the_hook_of_an_f_closes_stays():
    drawn = "at the head ofeach new and old page"
    assert checked(drawn, drawn.replace("ofe", "of¦e"), sure=0.95).text == drawn.replace("ofe", "of e")
    assert checked(drawn, drawn.replace("ead", "e¦ad"), sure=0.95).text == drawn


@pytest.mark.parametrize(("level", "wanted"), [(160, "their lashings"), (0, "their·lashings")])
def test_a_pale_dot_between_words_is_the_papers(level, wanted):
    pixels, quads, made = misread("their·lashings", "their·lashings", tracking=1)
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE).getlength("their") + 5)
    pixels[:, left + 1 : left + 7] = 255
    pixels[39:43, left + 2 : left + 6] = level
    made.char_confidences[5] = 0.4
    assert check_ink(pixels, quads, [made])[0][0].text == wanted


def test_a_capital_among_higher_figures_stays_one():
    pixels, quads, made = misread("X000111224", "X000111224", MONO)
    picture = Image.fromarray(pixels[..., 0])
    ImageDraw.Draw(picture).rectangle((0, 0, 74 + SHIFT, 34), "white")
    made.runner_up[0], made.runner_up_probability[0] = "x", 0.3
    assert check_ink(np.asarray(picture)[..., None], quads, [made])[0][0].text == "X000111224"


def test_a_quarter_of_a_cell_is_no_space_in_fixed_pitch():
    line = "counted, more followed; remained common"
    pixels, quads, made = misread(line, line.replace("ore", "o¦re"), MONO, sure=0.94)
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE, MONO).getlength("counted, mo"))
    pixels[:, left - 14 : left] = np.roll(pixels[:, left - 14 : left], -1, axis=1)
    pixels[:, left : left + 15] = np.roll(pixels[:, left : left + 15], 1, axis=1)
    assert check_ink(pixels, quads, [made])[0][0].text == line


def test_a_wide_m_shows_that_a_line_is_not_typewritten():
    line = "distant little markets"
    others = [at for at, letter in enumerate(line) if letter != "m"]
    assert checked(line, line, sure=0.9, space=0.15, code=others).text == line
    assert " " not in checked(line, line, MONO, sure=0.9, space=0.15).text


def test_a_one_without_the_flag_of_the_others_is_a_letter():
    pixels, quads, made = misread("I0015 2101", "10015 2101")
    assert check_ink(pixels, quads, [made])[0][0].text == "10015 2101"
    made.runner_up[0], made.runner_up_probability[0] = "I", 0.1
    assert check_ink(pixels, quads, [made])[0][0].text == "I0015 2101"


@pytest.mark.parametrize(
    ("drawn", "wanted"), [("100 'O'", "100 'O'"), ("100 '0'", "100 '0'"), ("123 'O'", "123 '0'")]
)
def test_a_hollow_ring_among_dotted_zeros_is_a_letter(drawn, wanted):
    pixels, quads, made = misread(drawn, drawn.replace("O", "0"), MONO)
    made.runner_up[5], made.runner_up_probability[5] = "O", 0.05
    assert check_ink(pixels, quads, [made])[0][0].text == wanted


@pytest.mark.parametrize(("level", "wanted"), [(205, "24.05"), (255, "2405")])
def test_a_faded_point_keeps_its_room_and_leaves_a_trace(level, wanted):
    pixels, quads, made = misread("24 05", "24°05")
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE).getlength("24"))
    pixels[47:50, left + 3 : left + 5] = level
    made.space_before[:] = 0
    assert check_ink(pixels, quads, [made], barred=" ")[0][0].text == wanted


@pytest.mark.parametrize(("before", "after"), [("24", "05.50"), ("7.24", "05")])
def test_a_number_with_a_point_gains_no_faded_one(before, after):
    pixels, quads, made = misread(f"{before} {after}", f"{before}°{after}")
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE).getlength(before))
    pixels[47:50, left + 3 : left + 5] = 205
    made.space_before[:] = 0
    assert check_ink(pixels, quads, [made], barred=" ")[0][0].text == before + after


@pytest.mark.parametrize(("sign", "spelling"), [("≠", "!="), ("≤", "<="), ("→", "->"), ("=", "==")])
def test_a_sign_over_two_cells_is_a_ligature(sign, spelling):
    pixels, quads, made = misread("if limit    first: go", "if limit x° first: go", MONO)
    face = font(SIZE, MONO)
    cell, picture = face.getlength("x"), Image.fromarray(pixels[..., 0])
    glyph = Image.new("L", (round(cell), 80), "white")
    ImageDraw.Draw(glyph).text((0, 50), sign, "black", face, anchor="ls")
    picture.paste(glyph.resize((round(1.8 * cell), 80)), (round(60 + SHIFT + 9.1 * cell), 0))
    made.char_spans[9] += cell / 2 / np.ptp(quads[0, :, 0])
    made = made._replace(text=made.text.replace("x", sign))
    pixels = np.asarray(picture)[..., None]
    assert check_ink(pixels, quads, [made])[0][0].text == f"if limit {spelling} first: go"
    assert sign in check_ink(pixels, quads, [made], barred="!<=>-")[0][0].text
    assert checked(*[f"if limit {sign} first: go"] * 2, MONO).text == f"if limit {sign} first: go"


@pytest.mark.parametrize(("joint", "wanted"), [(120, "run --force"), (0, "run -force")])
def test_a_long_dash_with_a_joint_is_two_hyphens(joint, wanted):
    pixels, quads, made = misread("run   force", "run -°force")
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE).getlength("run "))
    pixels[42:44, left - 1 : left + 13] = 0
    pixels[42:44, left + 5 : left + 7] = joint
    made.char_spans[4] += 2 / np.ptp(quads[0, :, 0])
    made.space_before[:] = 0
    assert check_ink(pixels, quads, [made])[0][0].text == wanted


@pytest.mark.parametrize(
    ("level", "left_out", "wanted"), [(150, 0.3, "so long"), (0, 0.3, "so long'"), (150, 0, "so long'")]
)
def test_a_pale_unsure_mark_at_the_end_of_a_line_is_dirt(level, left_out, wanted):
    pixels, quads, made = misread("so long ", "so long'")
    pixels, left = pixels.copy(), round(60 + SHIFT + font(SIZE).getlength("so long"))
    pixels[33:38, left + 2 : left + 6] = level
    made.runner_up_probability[-1] = left_out
    assert check_ink(pixels, quads, [made])[0][0].text == wanted


def test_a_line_of_figures_is_not_taken_for_typewriting():
    drawn = "Under INV-4237777773 376104444444933 INV-5839999470"
    assert checked(drawn, drawn, "DejaVuSerif", sure=0.8).text == drawn


@pytest.mark.parametrize("tracking", [0, 14])
def test_the_edges_of_a_line_are_those_of_its_type_and_not_of_a_loose_quad(tracking):
    pixels, quads, made = misread("Hilly bank", "Hilly bank", tracking=tracking)
    quads[0, :, 1] = 24, 24, 64, 64
    inked = np.flatnonzero((pixels < 128).any(axis=(1, 2)))
    [edges] = check_ink(pixels, quads, [made])[1].edges
    assert 24 + 40 * edges == pytest.approx([inked[0], inked[-1] + 1], abs=2)


@pytest.mark.parametrize(
    "quad", [corners((0, 0, 0, 0)), corners((-900, -90, -50, -60)), corners((0, 0, 3e9, 2e9))]
)
def test_a_quad_without_ink_changes_nothing(quad):
    made = reading("a b")
    assert check_ink(np.full((9, 9, 3), 255, np.uint8), np.float32([quad]), [made])[0] == [made]


@pytest.mark.parametrize(("keep_quads", "wanted"), [(False, "total[i]"), (True, "total[i")])
def test_a_line_that_ends_too_soon_is_read_again_longer(keep_quads, wanted):
    pixels, quads, short = misread("total[i]", "total[i", MONO, cut=1)
    recognizer = Scripted(misread("total[i]", "total[i]", MONO)[2])
    recognizer.alphabet = ()
    grown, [result] = Proofreader(recognizer, None, True).proofread(
        pixels, quads, [short], keep_quads=keep_quads
    )
    assert (result.text, grown[0, 1, 0] > quads[0, 1, 0]) == (wanted, not keep_quads)
