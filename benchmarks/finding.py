"""Finding text: in drawn surroundings, on curled or grainy paper, and `detect` beside another version."""

import subprocess
import sys
from collections import defaultdict
from functools import partial

import numpy as np

import fleetocr
import harness
import scenes
from curling import page
from drawing import Sheet, word_error_rate
from labelled import labelled_images

SEEDS = range(100, 125)
CURLED_SEEDS = range(1000, 1200)


def surroundings(folder, arguments):
    results = defaultdict(list)
    with fleetocr.Reader() as reader:
        for kind, picture, text in scenes.cases(SEEDS):
            results[kind].append(scenes.kept_and_gained(reader.read(picture).text, text))
    for kind, shares in results.items():
        kept, gained = 100 * np.transpose(shares)
        passed = ((kept >= 97) & (gained < 2)).sum()
        yield (
            f"{kind}: words kept, and gained",
            f"{kept.mean():.1f}%, {gained.mean():.1f}%",
            f"worst {kept.min():.0f}%, {gained.max():.0f}%; {passed} of {len(kept)} within 97% and 2%",
        )


def curves(folder, arguments):
    """Each page is also read flat, since some errors have nothing to do with the curve."""
    results = defaultdict(list)
    with fleetocr.Reader() as reader:
        for seed in CURLED_SEEDS:
            (shape, curled, text), (_, flat, _) = page(seed), page(seed, flat=True)
            results[shape].append([word_error_rate(reader.read(each).text, text) for each in (curled, flat)])
    for shape, errors in results.items():
        curled, flat = 100 * np.transpose(errors)
        yield (
            f"{shape}: word error",
            f"{curled.mean():.1f}%; {(curled <= 2).sum()} of {len(curled)} within 2%",
            f"flat {flat.mean():.1f}%; {(flat <= 2).sum()} within 2%",
        )


def grain(folder, arguments):
    sheet = Sheet(3830, 5307, 64, "DejaVuSansMono")
    sheet.paragraph(400, 500, 3000, 30, leading=2)
    clean = np.asarray(sheet.image.convert("RGB")).clip(50, 205)
    dice = np.random.default_rng(0)
    with fleetocr.Reader() as reader:
        for name, coarseness in ("fine", 1), ("fibrous", 3):
            noise = dice.normal(0, 10, (5307, 3830, 1)).repeat(coarseness, 0).repeat(coarseness, 1)
            grainy = (clean + noise[:5307, :3830]).clip(0, 255).astype(np.uint8)
            plain, rough = harness.race(*(partial(reader.detect, each) for each in (clean, grainy)), rounds=7)
            yield (
                f"20 megapixels of {name} grain",
                f"{1000 * rough:.0f} ms",
                f"{rough / plain:.2f}x clean paper",
            )


_DETECT = """import fleetocr, sys, time
reader = fleetocr.Reader()
for path in sys.stdin:
    data = open(path.strip(), "rb").read()
    start = time.perf_counter()
    reader.detect(data)
    print(time.perf_counter() - start, flush=True)"""


def detect(folder, arguments):
    """The peer's interpreter has another version of fleetocr. They take turns, file by file."""
    images = labelled_images(harness.CORPUS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", _DETECT], **pipes) as ours,
        subprocess.Popen([arguments.peer_python, "-c", _DETECT], **pipes) as theirs,
    ):

        def seconds(process, image):
            print(image, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        # The second gets memory that the first has just warmed, so each goes first equally often.
        times = [
            [[seconds(each, image) for each in (ours, theirs)[::way]][::way] for image in images]
            for way in (1, -1) * 2
        ]
    own, other = np.median(times, axis=0).sum(axis=0)
    yield (
        "`detect` on the corpus, from encoded bytes",
        f"{own:.2f} s",
        f"{other / own:.2f}x the other version",
    )


if __name__ == "__main__":
    harness.run_sections(__doc__, [surroundings, curves, grain, detect], ["Work", "Result", "Beside"])
