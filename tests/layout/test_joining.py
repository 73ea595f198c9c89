"""Lines that are joined into a paragraph, and the words that their ends broke."""

import pytest

from fleetocr.layout.joining import Joiner
from pages import Setter, texts


@pytest.mark.parametrize(
    ("start", "rest", "context", "whole"),
    [
        ("the infor-", "mation is", "", "the information is"),
        ("a soft\xad", "ware", "", "a software"),
        ("for fine-", "tuning", "we use fine-tuning here", "for fine-tuning"),
        ("the water-", "proof", "no water and no proof at all", "the water-proof"),
        ("state-of-the-", "art", "", "state-of-the-art"),
        ("a German-", "to-Polish list", "", "a German-to-Polish list"),
        ("once fine-", "tuned", "we fine-tune it", "once fine-tuned"),
        ("a self-", "contained", "", "a self-contained"),
        ("the Anglo-", "Saxon", "", "the Anglo-Saxon"),
        ("pages 10-", "12", "", "pages 10-12"),
        ("both pre-", "and post-war", "", "both pre- and post-war"),
        ("a dash -", "and more", "", "a dash - and more"),
        ("中文", "没有空格", "", "中文没有空格"),
    ],
)
def test_broken_words(start, rest, context, whole):
    assert Joiner([start, rest, context]).before(start, rest) + rest == whole


@pytest.mark.parametrize(
    ("breaks", "wanted"),
    [
        (["an Iranian-|born poet"], ["an Iranian-born poet"]),
        (["for-|profit firms", "in-|house staff"], ["for-profit firms", "in-house staff"]),
        (["the popula-|tion grew"], ["the population grew"]),
        (["some rhu-|barb", "the har-|bour"], ["some rhubarb", "the harbour"]),
        (["rhu-|barb", "phy-|sicians", "so-|cial"], ["rhubarb", "physicians", "social"]),
    ],
)
def test_a_page_that_breaks_no_word_keeps_the_hyphen_of_a_compound(breaks, wanted):
    setter = Setter().prose().prose().prose().prose()
    for start, rest in (each.split("|") for each in breaks):
        setter.line(f"They carried it past {start}").line(rest).skip()
    assert texts(setter, "paragraph")[4:] == [f"They carried it past {each}" for each in wanted]


@pytest.mark.parametrize(
    ("start", "rest", "space"),
    [
        ("https://CRAN.R-project.", "org/package=rgl", ""),
        ("https:", "//example.org/orphaned.html", ""),
        ("www.example.org/", "index.html", ""),
        ("https://example.org.", "The river", " "),
        ("https://example.org/", "and its mirrors", " "),
        ("https://example.org/", "https://example.com/", " "),
    ],
)
def test_an_address_on_the_web_is_put_together(start, rest, space):
    setter = Setter().line(f"All of the packages are to be had from {start}").line(rest)
    assert f"{start}{space}{rest}" in setter.page().blocks[0].text
