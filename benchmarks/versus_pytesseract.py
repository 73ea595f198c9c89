"""The pytesseract stand-in beside pytesseract itself, on a labelled folder (see compare.py).

Each call gets a path, as then the real one need not save the picture first. The two take turns on each image.
"""

import argparse
import os
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest import mock

import pytesseract

import harness
from fleetocr.integrations import pytesseract as stand_in
from labelled import label_of, labelled_images, render_set
from scoring import count_words, mean_word_f1

# Tesseract must be told the language, and the category's name is all that gives it.
LANGUAGES = {"chinese": "chi_sim", "french": "fra"}
# Tesseract's own threads often slow it down, so it is timed both ways.
ENGINES = {
    "pytesseract": (pytesseract, {}),
    "pytesseract, one thread": (pytesseract, {"OMP_THREAD_LIMIT": "1"}),
    "stand-in": (stand_in, {}),
    "stand-in, one thread": (stand_in, {"OMP_THREAD_LIMIT": "1"}),
}


def call(engine, function, image):
    module, environment = ENGINES[engine]
    language = LANGUAGES.get(image.parent.name, "eng")
    with mock.patch.dict(os.environ, environment):
        read = partial(getattr(module, function), lang=language, output_type="dict")
        if module is stand_in:
            # A model is loaded once for each language, and that is not what is timed.
            read(harness.render(100, 50)[0])
        start = time.perf_counter()
        result = read(str(image))
        return time.perf_counter() - start, result


def words(result):
    """With their corners, by which those in a label's ignored regions are left out."""
    if isinstance(result["text"], str):
        return [(result["text"], [(-1, -1)])]
    rows = zip(*(result[key] for key in ("text", "left", "top", "width", "height")), strict=True)
    return [(text, [(x, y), (x + width, y + height)]) for text, x, y, width, height in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--function", choices=["image_to_data", "image_to_string"], default="image_to_data")
    parser.add_argument("--engines", nargs="+", choices=list(ENGINES), default=list(ENGINES))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth file")
    arguments = parser.parse_args()
    harness.prepare()
    os.environ.pop("OMP_THREAD_LIMIT", None)
    seconds, counts = defaultdict(float), defaultdict(lambda: defaultdict(list))
    with harness.scratch_folder() as scratch:
        images = labelled_images(arguments.folder or render_set(Path(scratch)))[:: arguments.every]
        for image in images:
            label = label_of(image)
            for engine in arguments.engines:
                taken, result = call(engine, arguments.function, image)
                seconds[engine] += taken
                counts[engine][image.parent.name].append(count_words(label, words(result)))
    rows = [
        (engine, f"{seconds[engine]:.2f}", f"{mean_word_f1(counts[engine].values()):.1f}")
        for engine in arguments.engines
    ]
    harness.print_table((f"{arguments.function}, {len(images)} images", "Seconds", "Word F1"), rows)
    print(f"Tesseract {pytesseract.get_tesseract_version()}; {harness.machine()}")


if __name__ == "__main__":
    main()
