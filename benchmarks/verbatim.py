"""Draw pages whose every character is known, as a labelled folder for compare.py.

Figures, runs of one digit, identifiers, source code and prose: on screens at 12 to 17 px, and on blurred,
tilted JPEG scans. The same seed and fonts give the same pages.
"""

import argparse
import json
import random
import string
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import harness  # noqa: F401  It puts tests/ on the path.
import weights
from drawing import VOCABULARY

FACES = (
    "DejaVuSans",
    "DejaVuSerif",
    "DejaVuSansMono",
    "DejaVuSans-Bold",
    "STIXGeneral",
    "DejaVuSans-Oblique",
)
# Ink and paper.
THEMES = [(0, 255), (40, 246), (220, 30), (90, 255)]
NAMES = [word for word in VOCABULARY if len(word) > 3]
# In these, A and B stand for names, N for a number, and D, U and H for a digit, a capital and a hex digit.
FORMS = {
    "figures": "-D.D|N.DD|$N.DD|DD.D%|(N)|N,DDD|N,DDD.DD|DD:DD|DD/DD/20DD|0,DD|+D.DD|D|N|DD.DD.19DD|€N|D.DDD",
    "identifiers": "A.B@example.net|A_B.csv|https://example.org/A/B?page=N|vD.N.D|N.N.N.N|#HHHHHH|UUU-DDDDDD"
    "|/usr/A/B.so|0xHHHHHHHH|A-B-N|HH:HH:HH:HH|@A_B|A[N]|--A=B|C:\\A\\B.txt|_A_B",
    "source": "def __A__(self, B=None):|A = B.get(N, [])|if A[i] != B and not A:|while (A-- > 0) { B += N; }"
    "|self._A = {'B': N}|return A(B) * N|for _, A in enumerate(B):|A->B = &A[N];|import A.B as _B"
    '|ls -la ~/A/B_N.log|const A = (B) => B.length;|assert A == "B", N|x = A_B(y[0], z) / D.D'
    "|@A.B(N)|std::vector<int> A(N);|A.__B__ = f(a, b)|SELECT A, B FROM t WHERE id <= N;",
}


def filled(form, chance):
    def digits(alphabet):
        return lambda: chance.choice(alphabet)

    makers = {
        "A": lambda: chance.choice(NAMES),
        "B": lambda: chance.choice(NAMES),
        "N": lambda: str(chance.randrange(1, 256)),
        "D": digits(string.digits),
        "U": digits(string.ascii_uppercase),
        "H": digits(string.hexdigits[:16]),
    }
    kept = ("None", "WHERE")
    for at, word in enumerate(kept):
        form = form.replace(word, chr(at))
    return "".join(makers[mark]() if mark in makers else mark for mark in form).translate(
        dict(enumerate(kept))
    )


def run(chance):
    middle = chance.choice("0001234567890") * chance.randint(3, 9)
    prefix = chance.choice(["", "#", "INV-", "No.", "K"])
    return f"{prefix}{chance.randrange(1, 999)}{middle}{chance.randrange(999)}"


def sentence(chance):
    words = chance.choices(VOCABULARY, k=chance.randint(7, 10))
    for at, word in enumerate(words):
        form = chance.choices(
            ["{}", "{},", "{}.", "{};", '"{}"', "({})", "{}'s", "I", "{}?"], [30, 4, 2, *[1] * 6]
        )
        words[at] = form[0].format(word.title() if chance.random() < 0.12 else word)
    return " ".join(words)


def row(category, chance):
    """The cells of one row."""
    if category == "prose":
        return [sentence(chance)]
    if category == "runs":
        return [chance.choice(NAMES).title(), *(run(chance) for _ in range(3))]
    count = {"figures": 6, "identifiers": 3, "source": 1}[category]
    return [filled(form, chance) for form in chance.choices(FORMS[category].split("|"), k=count)]


def page(category, font_path, scanned, chance):
    """A picture and its text. Cells stand in columns, or one space apart."""
    size = chance.randint(20, 30) if scanned else chance.randint(12, 17)
    font = ImageFont.truetype(font_path, size)
    rows = [row(category, chance) for _ in range(14)]
    if chance.random() < 0.4:
        rows = [[" ".join(cells)] for cells in rows]
    widths = [max(map(font.getlength, column)) + 2.5 * size for column in zip(*rows, strict=True)]
    leading = round(size * chance.uniform(1.4, 1.8))
    ink, paper = (30, 240) if scanned else chance.choice(THEMES)
    image = Image.new("L", (round(sum(widths)) + 2 * size, leading * len(rows) + 4 * size), paper)
    pen = ImageDraw.Draw(image)
    for number, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            pen.text((round(2 * size + sum(widths[:column])), 2 * size + number * leading), cell, ink, font)
    return scan(image, chance) if scanned else image, "\n".join(map(" ".join, rows))


def scan(image, chance):
    paper = image.getpixel((0, 0))
    image = image.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(chance.uniform(0.5, 1))))
    grain = np.random.default_rng(chance.getrandbits(32)).normal(0, 5, blurred.shape)
    return Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8))


def draw_set(folder, fonts, pages, seed):
    for category in ("figures", "runs", "identifiers", "source", "prose"):
        (folder / category).mkdir(parents=True, exist_ok=True)
        for number in range(pages):
            chance, scanned = random.Random(f"{seed} {category} {number}"), number % 3 == 2
            font = chance.choice(fonts)
            image, text = page(category, font, scanned, chance)
            path = folder / category / f"{number:02}_{Path(font).stem}.{'jpg' if scanned else 'png'}"
            image.save(path, quality=60)
            label = {"text": text, "case_sensitive": True, "verbatim": True}
            path.with_suffix(".json").write_text(json.dumps(label))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fonts", nargs="+", type=Path, help="font files; default: some of matplotlib's")
    parser.add_argument("--pages", type=int, default=12, help="in each category; default: %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    fonts = arguments.fonts or [weights.font(face) for face in FACES]
    draw_set(arguments.folder, fonts, arguments.pages, arguments.seed)


if __name__ == "__main__":
    main()
