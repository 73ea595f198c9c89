"""Chinese characters that stray into a Latin page."""

import pytest

from fleetocr.recognition.strays import in_page_script
from readings import reading, torn


def in_script(line, *, cjk=True, barred="", page="a line of plain English words, and some more of them"):
    return in_page_script([reading(page), line], lambda character: character not in barred, cjk)[1]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        (reading("if a 二二 b"), "if a == b"),
        (reading("RM 6.日日"), "RM 6.00"),
        (reading("Date：3"), "Date:3"),
        (torn("a 王 b", 2, "E", 0.3), "a E b"),
        (reading("the sign 日 is sun"), "the sign 日 is sun"),
        (reading("two is 二"), "two is 二"),
        (reading("3月1日，ok"), "3月1日，ok"),
    ],
)
def test_a_latin_page_keeps_only_true_chinese(line, wanted):
    result = in_script(line)
    assert result.text == wanted
    assert (result.char_confidences.min() < 0.9) == (wanted != line.text)


def test_a_chinese_page_is_left_alone():
    assert in_script(reading("1日"), page="这是测试").text == "1日"


def test_without_chinese_among_the_languages_none_stays():
    assert in_script(reading("Wei王 and 日"), cjk=False).text == "Wei and 0"
    assert in_script(reading("这是测试"), cjk=False).confidence == 0


def test_a_stray_is_not_replaced_by_a_barred_character():
    assert in_script(reading("6.日"), barred="0").text == "6.日"
