"""Proofreading with the real networks."""

import pytest
from PIL import Image, ImageDraw

from command import invoke
from drawing import Sheet, draw, font, prose
from fleetocr import Reader

FOREIGN = {
    "Russian": "Утром над рекой стоял густой туман\nВ городе открылась библиотека\nПоезд уходит в 10 часов",
    "Greek": "Το πρωί υπήρχε πυκνή ομίχλη\nΣτην πόλη άνοιξε μια βιβλιοθήκη\nοι ψαράδες περίμεναν πολλή ώρα",
    "Hebrew": "בבוקר עמד ערפל כבד מעל הנהר\nבעיר נפתחה ספרייה חדשה\nהרכבת יוצאת בעוד עשר דקות",
    "Arabic": "كان الضباب كثيفا فوق النهر\nافتتحت في المدينة مكتبة جديدة\nيغادر القطار بعد عشر دقائق",
}


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSans-Bold"])
@pytest.mark.parametrize("latin", ["", "Order number 48213 was sent"])
@pytest.mark.parametrize("script", FOREIGN)
def test_a_script_that_the_model_lacks_is_unread(reader, script, latin, face):
    page = reader.read(draw(f"{FOREIGN[script]}\n{latin}", 26, face))
    assert (page.text, page.rotation) == (latin, 0)
    assert len(page.unread) >= 3


def test_the_command_names_a_file_in_such_a_script(model_dir, tmp_path):
    draw(FOREIGN["Russian"]).save(tmp_path / "russian.png")
    draw(prose(6)).save(tmp_path / "english.png")
    result = invoke(tmp_path, "read", "english.png", "russian.png", "--model-dir", model_dir)
    [warning] = result.stderr.splitlines()
    assert result.exit_code == 0
    assert "russian.png" in warning and "--languages" in warning


def test_languages_bar_chinese(reader, model_dir):
    picture = draw("Our office opens in March\n我们的办公室三月开业", face="cjk")
    assert reader.read(picture).text.split()[-1] == "我们的办公室三月开业"
    with Reader(model_dir=model_dir, languages=["en"]) as english:
        page = english.read(picture)
    assert (page.text, len(page.unread)) == ("Our office opens in March", 1)


def boxes(rows, width=34, gap=0):
    image = Image.new("L", (640, 60 + 40 * len(rows)), "white")
    pen = ImageDraw.Draw(image)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            x, y = 160 + column * (width + gap), 30 + 38 * row
            pen.rectangle((x, y, x + width, y + 38), outline="black")
            pen.text((x + width / 2, y + 19), cell, "black", font(24), anchor="mm")
    pen.text((20, 49), "Account", "black", font(24), anchor="lm")
    return image


@pytest.mark.parametrize(("text", "gap"), [("4011729160", 0), ("830571", 5), ("ANNA MARSH", 0)])
def test_boxed_characters_are_read_without_their_walls(reader, text, gap):
    page = reader.read(boxes([text], gap=gap))
    assert page.text == f"Account {text}"
    first = page.lines[1].words[0].chars[0]
    assert 155 < first.quad[0][0] < first.quad[1][0] < 200


def test_the_cells_of_a_table_do_not_run_together(reader):
    assert "27" in reader.read(boxes([["14", "27", "35", "48"]], width=56)).text.split()
    rows = ["47258", "93647", "25839"]
    assert reader.read(boxes(rows, width=50)).text.split() == ["Account", *"".join(rows)]


@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSerif", "DejaVuSansMono"])
def test_figures_one_space_apart_and_underscores(reader, face):
    sheet = Sheet(900, 140, 22, face)
    sheet.write(30, 25, "5,204 252.60 242.89 236,690 $38.72 (307)")
    sheet.write(30, 80, "print(self.__dict__, max_size)")
    assert reader.read(sheet.image).text.split() == sheet.text.split()
