"""The EasyOCR stand-in beside EasyOCR itself, on the English images of a labelled folder (see compare.py).

The peer's interpreter needs `pip install easyocr==1.7.2`.
"""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import harness
import weights
from compare import labelled_images, measure, render_set, report, summarize
from engines import Engine
from scoring import count_words, word_f1


def agreement(ours, theirs, images):
    """How closely the exact stand-in follows EasyOCR in float32."""
    counts, matched, boxes = [], 0, 0
    for image in images:
        got, wanted = (engine.read(image)["lines"] for engine in (ours, theirs))
        counts.append(
            count_words({"text": "\n".join(text for text, _ in wanted), "case_sensitive": True}, got)
        )
        matched += sum(any(iou(box, other) >= 0.9 for _, other in got) for _, box in wanted)
        boxes += max(len(got), len(wanted))
    print(f"Words agree at F1 {word_f1(counts):.2f}; {matched / boxes:.1%} of {boxes} boxes match at IoU 0.9")


def iou(*quads):
    """Of the upright boxes around two quads."""
    starts, ends = np.min(quads, axis=1), np.max(quads, axis=1)
    shared = (ends.min(axis=0) - starts.max(axis=0)).clip(0).prod()
    return shared / ((ends - starts).prod(axis=1).sum() - shared)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--peer-python", required=True, help="the interpreter that has EasyOCR")
    parser.add_argument("--categories", default="documents,forms,pages,receipts,regions,screenshots")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth file")
    parser.add_argument("--agreement", action="store_true", help="compare float32 results, not speeds")
    arguments = parser.parse_args()
    names = ["easyocr", "fleetocr-easyocr", "fleetocr-easyocr-on-ppocr"]
    if arguments.agreement:
        names = ["fleetocr-easyocr-exact", "easyocr-float"]

    os.environ.setdefault("FLEETOCR_MODEL_DIR", str(weights.easyocr()))
    os.environ["EASYOCR_CHECKPOINTS"] = str(weights.easyocr_checkpoints())
    harness.prepare()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(harness.scratch_folder()))
        images = [
            image
            for image in labelled_images(arguments.folder or render_set(scratch))
            if image.parent.name in arguments.categories.split(",") and "jpn" not in image.name
        ][:: arguments.every]
        engines = [stack.enter_context(Engine(name, arguments.peer_python)) for name in names]
        if arguments.agreement:
            return agreement(*engines, images)
        harness.render(320, 240, seed=-1)[0].save(scratch / "warm.png")
        for engine in engines:
            engine.read(scratch / "warm.png")
        records = measure(engines, images, 1)
    results = {
        one.name: {
            "versions": one.versions,
            "summary": summarize(records[one.name]),
            "files": records[one.name],
        }
        for one in engines
    }
    report({"machine": harness.machine(), "baseline": "easyocr", "engines": results})


if __name__ == "__main__":
    main()
