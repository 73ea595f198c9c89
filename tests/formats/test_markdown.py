"""Markdown, as a CommonMark parser with GitHub's tables reads it."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import fleetocr
from drawing import corners
from fleetocr import Block, Cell, InputError, Page, Table
from oracles import SEEDED
from pages import PROSE, Setter, report

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
QUAD = corners((0, 0, 9, 9))
SIGNS = [*"\\`*_[]()<>&#!|~-+=:.1a; ", "  ", "1.", "```", "---", "amp", "http://x.y", "a@b.c", "**", "<b>"]
LINES = (
    st.lists(st.sampled_from(SIGNS), min_size=1, max_size=9)
    .map(lambda signs: " ".join("".join(signs).split()))
    .filter(bool)
)


def written(*blocks):
    page = Page((), 9, 9)
    return replace(page, known_blocks=(page.lines, blocks)).to_markdown()


def parsed(markdown):
    """The tags that open, and the text in each."""
    tokens = PARSER.parse(markdown)
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} <= {"text", "hardbreak"}
    texts = [
        "".join("\n" if child.type == "hardbreak" else child.content for child in children)
        for children in inlines
    ]
    return [token.tag for token in tokens if token.nesting >= 0 and token.type != "inline"], texts


@settings(SEEDED, max_examples=400)
@given(st.lists(LINES, min_size=1, max_size=3).map("\n".join))
@example("# not a heading\n===")
@example("a | b\n--- | ---")
@example("[a]: http://x.y\n[a] <script>&amp; ![b](c) 1. __init__")
def test_text_stays_text(text):
    assert parsed(written(Block("paragraph", text, (), QUAD))) == (["p"], [text])
    assert parsed(written(Block("list_item", "• " + text, (), QUAD, 1))) == (["ul", "li", "p"], [text])
    line = text.replace("\n", " ")
    assert parsed(written(Block("heading", line, (), QUAD, 2))) == (["h2"], [line])
    table = Table((Cell(line, 0, 0, 1, 1, QUAD), Cell("b", 0, 1, 1, 1, QUAD)))
    assert parsed(written(Block("table", "", (), QUAD, table=table)))[1] == [line, "b"]
    [fence] = PARSER.parse(written(Block("code", text, (), QUAD)))
    assert fence.content == text + "\n"


def test_ordinary_text_has_no_backslashes():
    text = "-5 is < 3 * 4 [12], as snake_case & C:\\Users show (p<0.05) #1 ~2"
    assert written(Block("paragraph", text, (), QUAD)) == text + "\n"


def test_a_whole_page():
    assert report().page().to_markdown().split("\n\n") == [
        "Annual report",
        "# Rivers",
        PROSE,
        "- Apples from the garden\n- Pears from the market",
        "| Item | Count | Price |\n| --- | --- | --- |\n| Nails | 12 | 3.50 |\n| Rope |  | -8.00 |",
        "```\ndef total(items):\n    return sum(items)\n```",
        "North",
        "Figure 1. The harbour",
        PROSE,
        "1 As the teacher measured it in the year of the flood.",
        "12\n",
    ]


def test_a_table_with_spans_is_html():
    cells = Cell("<a>", 0, 0, 1, 2, QUAD), Cell("1", 1, 0, 1, 1, QUAD), Cell("2", 1, 1, 1, 1, QUAD)
    [token] = PARSER.parse(written(Block("table", "", (), QUAD, table=Table(cells))))
    cell = ElementTree.fromstring(token.content)[0][0]
    assert (cell.text, cell.attrib) == ("<a>", {"colspan": "2"})


def test_items_show_the_numbers_that_they_had():
    items = [("9. a", 1), ("10. b", 1), ("3) c", 2), ("• d", 3), ("12. e", 1), ("b) f", 1)]
    html = PARSER.render(written(*(Block("list_item", text, (), QUAD, level) for text, level in items)))
    assert html.replace("\n", "").replace("<p>", "").replace("</p>", "") == (
        '<ol start="9"><li>a</li><li>b<ol start="3"><li>c<ul><li>d</li></ul></li></ol></li></ol>'
        "<ul><li>12. e</li><li>b) f</li></ul>"
    )


def test_a_sentence_runs_on_into_the_next_column():
    setter = Setter().prose(PROSE[:-1] + " and to the infor-", width=420)
    setter.y = 250
    markdown = setter.prose("mation desk. " + PROSE, x=600, width=420).page().to_markdown()
    assert markdown == f"{PROSE[:-1]} and to the information desk. {PROSE}\n"


def test_a_document_drops_only_page_numbers_and_what_repeats():
    def page(number, text, foot):
        setter = Setter().at(100, 60, f"Annual report | {number}", 16).at(1000, 1620, f"- {number} -", 16)
        return setter.at(100, 1620, foot, 16).prose(text).page()

    pages = page(7, PROSE[:-1] + " and", "Invoice 1001"), page(8, "its teacher. " + PROSE, "Invoice 1002")
    assert fleetocr.to_markdown(iter(pages)).split("\n\n") == [
        f"{PROSE[:-1]} and its teacher. {PROSE}",
        "Invoice 1001",
        "Invoice 1002\n",
    ]
    assert "Annual report" in fleetocr.to_markdown(pages[0])
    assert fleetocr.to_markdown([]) == ""


def test_a_finished_paragraph_stays_apart_from_the_next_page():
    assert fleetocr.to_markdown([Setter().prose().page()] * 2) == f"{PROSE}\n\n{PROSE}\n"


def test_a_table_runs_on_without_its_repeated_head():
    head, *rows = [("Item", "Count", "Price"), *((f"Nail {n}", str(n), "1.50") for n in range(9))]
    parts = [head, *rows[:3]], [head, *rows[3:6]], rows[6:]
    pages = [Setter().table(part).page() for part in parts]
    other = Setter().table([("Town", "Boats", "Crews"), *rows[:3]]).page()
    tags, cells = parsed(fleetocr.to_markdown([*pages, other]))
    assert tags.count("table") == 2
    assert cells[:31] == [*(cell for row in (head, *rows) for cell in row), "Town"]


def test_headings_rank_across_pages():
    pages = [Setter().line("Title", size).skip().prose().page() for size in (40, 26)]
    assert [page.blocks[0].level for page in pages] == [1, 1]
    assert parsed(fleetocr.to_markdown(pages))[0] == ["h1", "p", "h2", "p"]
    assert fleetocr.to_markdown(Page.from_json(page.to_json()) for page in pages) == fleetocr.to_markdown(
        pages
    )


def test_json_keeps_blocks_and_origins():
    page = report().page()
    loaded = Page.from_json(page.to_json())
    assert (loaded, loaded.blocks) == (page, page.blocks)
    assert {line.origin for line in loaded.lines} == {"pdf"}


def test_json_without_blocks_gets_them_from_its_lines():
    record = json.loads(
        Setter().line("Rivers", 36).skip().prose().line("• One").line("• Two").page().to_json()
    )
    del record["blocks"]
    assert Page.from_json(json.dumps(record)).to_markdown() == f"# Rivers\n\n{PROSE}\n\n- One\n- Two\n"
    for page in fleetocr.load_json(Path(__file__).parents[1] / "data/saved_by_0f05287.json"):
        assert sum(len(block.lines) for block in page.blocks) == len(page.lines)


@pytest.mark.parametrize("edit", [lambda lines: lines.pop(1), lambda lines: lines[1].update(text="Roads")])
def test_saved_blocks_give_way_to_edited_lines(edit):
    record = json.loads(report().page().to_json())
    edit(record["lines"])
    markdown = Page.from_json(json.dumps(record)).to_markdown()
    assert "Rivers" not in markdown and PROSE in markdown


@pytest.mark.parametrize(
    "damage",
    [
        {"cells": []},
        {"level": 0},
        {"text": 1},
        {"lines": "all"},
        {"quad": []},
        {"row_span": 10**9},
        {"row": -1},
    ],
)
def test_damaged_blocks_are_refused(damage):
    record = json.loads(report().page().to_json())
    [table] = [block for block in record["blocks"] if block["kind"] == "table"]
    (table["cells"][0] if "row" in next(iter(damage)) else table).update(damage)
    with pytest.raises(InputError):
        Page.from_json(json.dumps(record))


def test_hocr_names_each_block():
    page = report().page()
    areas = ElementTree.fromstring(page.to_hocr()).find(".//{*}div")
    assert [area.get("title").split("; ")[1] for area in areas] == [f"x_kind {b.kind}" for b in page.blocks]
    assert [area.get("class") for area in areas][::5] == ["ocr_header", "ocr_table", "ocr_carea"]
    assert areas[1].get("title").endswith("x_level 1")
