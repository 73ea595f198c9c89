"""Reading order, turned pages and word boxes against their labels, and what those stages cost."""

from collections import defaultdict
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from PIL import Image
from rapidfuzz.distance import Levenshtein

import fleetocr
import harness
import scoring
from fleetocr.layout import find_blocks
from fleetocr.models.ppocr import FAMILY
from fleetocr.recognition import orientation
from labelled import label_of, labelled_images

# isort: split
import drawing
import layouts

TILTS = (0, 3, -6, 10, -10)


@cache
def reader():
    return fleetocr.Reader()


def labelled(*patterns):
    for pattern in patterns:
        for image in labelled_images(harness.CORPUS, pattern):
            yield image, label_of(image)


def error_rate(pairs):
    """Over pairs of the text that was read and the right one."""
    words = [(scoring.WORD.findall(got), scoring.WORD.findall(wanted)) for got, wanted in pairs]
    edits = sum(Levenshtein.distance(got, wanted) for got, wanted in words)
    return f"{edits / sum(len(wanted) for _, wanted in words):.1%}"


def order(folder, arguments):
    for image, label in labelled("screenshots/normcap_09*", "documents/unlv_8071*"):
        yield (
            f"Word error rate in order, {image.stem}",
            error_rate([(reader().read(image).text, label["text"])]),
        )
    for name, chosen, tilts in [
        ("two and three columns, level", layouts.COLUMNS, TILTS[:1]),
        ("two and three columns, tilted up to 10 degrees", layouts.COLUMNS, TILTS[1:]),
        ("the other layouts, level and tilted", layouts.ALL[len(layouts.COLUMNS) :], TILTS[::3]),
    ]:
        # The tests use the first few seeds.
        sheets = [(layout(seed), tilt) for layout in chosen for seed, tilt in enumerate(tilts, 100)]
        pairs = [(reader().read(drawing.tilt(sheet.image, tilt)).text, sheet.text) for sheet, tilt in sheets]
        yield f"Word error rate in order, rendered: {name}", error_rate(pairs)


def turned(folder, arguments):
    counts, found = defaultdict(list), defaultdict(int)
    for path, label in labelled("documents/*", "forms/*", "receipts/*"):
        with Image.open(path) as image:
            for degrees in (0, 90, 180, 270):
                page = reader().read(image.rotate(-degrees, expand=True))
                lines = [(line.text, _turned_back(line.quad, page, degrees)) for line in page.lines]
                counts[degrees].append(scoring.count_words(label, lines))
                found[degrees] += page.rotation == degrees
    for degrees, pages in counts.items():
        worst = max(
            scoring.word_f1([a]) - scoring.word_f1([b]) for a, b in zip(counts[0], pages, strict=True)
        )
        yield (
            f"Documents, forms and receipts turned {degrees} degrees",
            f"word F1 {scoring.word_f1(pages):.1f}, worst page's loss {worst:.1f}, "
            f"rotation right on {found[degrees]} of {len(pages)}",
        )


def _turned_back(quad, page, degrees):
    width, height = page.width, page.height
    for _ in range(degrees // 90):
        quad, width, height = [(y, width - x) for x, y in quad], height, width
    return quad


def word_boxes(folder, arguments):
    for category in ("forms", "documents"):
        overlaps = []
        for image, label in labelled(f"{category}/*"):
            quads = defaultdict(list)
            for word in label.get("words", []):
                quads[word["text"]].append(word["quad"])
            overlaps += [
                max(drawing.overlap(word.quad, quad) for quad in quads[word.text])
                for line in reader().read(image).lines
                for word in line.words
                if word.text in quads
            ]
        # A word that touches no label of the same text was not read rightly.
        right = np.array([overlap for overlap in overlaps if overlap > 0])
        yield (
            f"Rightly read words with IoU 0.5 or more, {category}",
            f"{(right >= 0.5).mean():.1%} of {len(right)}",
        )


def cost(folder, arguments):
    spent = []

    def metered(function, *values):
        results = []
        spent.append(harness.timed(lambda: results.append(function(*values))))
        return results[0]

    if not (images := labelled_images(harness.CORPUS)):
        return
    names = ("sideways_quarters", "reads_as_upright", "is_upside_down")
    meters = {name: partial(metered, getattr(orientation, name)) for name in names}
    with patch.multiple(orientation, **meters):
        stages = np.sum([reader().read(image).timings for image in images], axis=0)
    yield "Share of the corpus's time that goes to finding pages upright", f"{sum(spent) / stages.sum():.1%}"
    yield "Share that goes to ordering lines and building results", f"{stages[-1] / stages.sum():.1%}"


def growth(folder, arguments):
    sheet = layouts.article()
    quads = np.float32([drawing.corners(box) for box in sheet.boxes])
    for copies in (10, 100, 1000):
        tall = np.concatenate([quads + np.float32([0, at * sheet.image.height]) for at in range(copies)])
        [seconds] = harness.race(partial(find_blocks, tall, FAMILY.padding, sheet.texts * copies), rounds=3)
        yield f"Ordering {len(tall):,} lines", f"{1e6 * seconds / len(tall):.0f} µs a line"


if __name__ == "__main__":
    harness.run_sections(__doc__, [order, turned, word_boxes, cost, growth], ("Measure", "Result"))
