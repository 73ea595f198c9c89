"""A page whose text and paths are garbled is read, or refused for a reason. PDF_MUTATIONS asks for more."""

import os
import random
import re

import numpy as np
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image

import fleetocr
from pdfs import form, one_page, picture, text

pytestmark = pytest.mark.filterwarnings("error")

WORDS = "Café 12 שלום ﬁ 中文 •"
PARTS = [
    text("Quarterly report", y=270, size=18),
    text("The river carried the market", y=245) + text("past the narrow bridge, 12", y=231),
    text(WORDS, y=210, font="E"),
    "BT /F 9 Tf 1 0 0 1 40 190 Tm 2 Tw 0.5 Tc 90 Tz 11 TL [(A) -40 (ccent) 300 (\\302e)] TJ "
    "T* (x2) Tj 4 Ts /F 6 Tf (10) Tj 0 Ts 2 Tr (Bold ......... 7) ' ET\n",
    "BT /T 10 Tf 0 1 -1 0 380 100 Tm (aaa) Tj ET\n",
    "".join(text(f"{7 * x + y}.50", x, y, 9) for x in (45, 105, 165) for y in (140, 125, 110)),
    "0.5 w 40 105 180 45 re 100 105 m 100 150 l 160 105 m 160 150 l 40 135 m 220 135 l S\n",
    "30 82 4 4 re f " + text("file", y=80) + text("name", 60, 80) + "56 79.6 3.6 0.4 re f\n",
    "q 250 100 m 260 140 280 140 290 100 c 270 110 250 100 y h W B 0.5 g 250 100 20 20 re f Q\n",
    "q 1 g 150 240 40 14 re f Q " + text("over", 150, 245),
    "q 0.8 0.6 -0.6 0.8 250 20 cm /Form Do Q q 40 0 0 30 300 200 cm /Photo Do Q\n",
    f"/Span << /ActualText (fi) >> BDC {text('X', y=40)} EMC\n",
]
NUMBERS = [
    *map(str, (0, -1, "0.00001", -0.3, 3, 7, 90, -400, 32767, 2**31 - 1, -(2**31))),
    "9" * 38 + ".0",
    "9" * 50,
]
CODES = [
    character.encode("utf-16-be", "surrogatepass").hex()
    for character in [*"\0\2 \u0301א\u3000\ud800\udfff😀\U0010ffffﬃﷺ\ufffe", "AB", "\u202e"]
]


def mutated(seed):
    dice = random.Random(seed)
    tokens = re.findall(r"\([^)]*\)|[^\s(]+", " ".join(dice.choices(PARTS, k=dice.randint(1, 8))))
    for _ in range(dice.randint(1, 10)):
        at, other = dice.randrange(len(tokens)), dice.randrange(len(tokens))
        if re.fullmatch(r"[-\d.]+", tokens[at]):
            tokens[at] = dice.choice([*NUMBERS, f"{float(tokens[at]) * dice.uniform(-2, 3):.3f}"])
        else:
            tokens[at : at + dice.randint(0, 1)] = tokens[other : other + dice.choice([0, 1, 12])] or ["n"]

    def number(usual):
        return usual if dice.random() < 0.93 else float(dice.choice(NUMBERS[:-2]))

    def change(pdf, page):
        page.Resources.XObject.Photo = picture(pdf, Image.linear_gradient("L"))
        page.Resources.XObject.Form = inner = form(pdf, text("In a form", 0, 5))
        inner.Resources.Font, inner.Matrix = page.Resources.Font, list(map(number, (1, 0, 0, 1, 0, 0)))
        drawn = Dictionary(Type=Name.Font, Subtype=Name.Type3, FirstChar=97, LastChar=97, Widths=[number(9)])
        drawn.FontMatrix, drawn.FontBBox = list(map(number, (0.1, 0, 0, 0.1, 0, 0))), [0, 0, 9, 9]
        drawn.CharProcs = Dictionary(a=pdf.make_stream(b"9 0 0 0 7 7 d1 0 0 7 7 re f"))
        drawn.Encoding = Dictionary(Differences=[97, Name.a])
        page.Resources.Font.T, font = drawn, page.Resources.Font.E
        font.DescendantFonts[0].W[1] = Array([number(600)])
        font.Encoding = Name(dice.choice(["/Identity-H"] * 4 + ["/Identity-V"]))
        mapping = re.sub(
            r"(?<=> <)\w+",
            lambda code: code[0] if dice.random() < 0.8 else dice.choice(CODES),
            font.ToUnicode.read_bytes().decode(),
        )
        font.ToUnicode.write(mapping.encode())
        page.Rotate = dice.choice([0, 0, 90, 180])

    return one_page(" ".join(tokens), WORDS, change=change)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PDF_MUTATIONS", 40))))
def test_a_garbled_page_is_read_or_refused(reader, seed):
    try:
        page = reader.read(mutated(seed))
    except fleetocr.InputError as error:
        # Whatever goes wrong while a page is open is reported as damage, a fault of ours included.
        assert error.__cause__ is None and "(" not in str(error)
        return
    assert all(line.text == line.text.strip() != "" for line in page.lines)
    assert np.isfinite([word.quad for line in page.lines for word in (line, *line.words)]).all()
    assert sum(len(block.lines) for block in page.blocks) == len(page.lines)
    for written in page.to_markdown(), page.to_text(layout=True), page.to_hocr():
        assert len(written.encode()) < 1_000_000
    assert fleetocr.Page.from_json(page.to_json(words=True)).text == page.text


@pytest.mark.parametrize("width", [10**6, 2**31 - 1])
def test_a_letter_of_vast_width_does_not_hold_up_its_page(reader, width):
    def change(pdf, page):
        font = page.Resources.Font.G = Dictionary(page.Resources.Font.F)
        font.Subtype, font.FontMatrix, font.FontBBox = Name.Type3, [1, 0, 0, 0.1, 0, 0], [0, 0, 1, 9]
        font.FirstChar, font.LastChar, font.Widths = 97, 98, [1, width // 1000]
        glyph = pdf.make_stream(b"1 0 0 0 0.7 7 d1 0 0 0.7 7 re f")
        font.CharProcs, font.Encoding = (
            Dictionary(a=glyph, b=glyph),
            Dictionary(Differences=[97, Name.a, Name.b]),
        )

    page = reader.read(one_page(text("Quarterly report", y=250) + text("ab", font="G"), change=change))
    assert page.lines[0].text == "Quarterly report"
    assert max(line.box.right for line in page.lines) < page.width
