"""Time, word F1 and peak memory of fleetocr and its peers on a labelled folder.

The folder holds CATEGORY/NAME.png (or any image) beside CATEGORY/NAME.json, which has `text`,
`case_sensitive` and perhaps `ignore`, a list of quads, or `verbatim`, which makes punctuation count.
verbatim.py draws such a folder. Without a folder, a small set is rendered.
Each engine is warm and in a process of its own; they take turns, file by file, one call a file.
"""

import argparse
import json
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np

import harness
from engines import ENGINES, Engine
from labelled import label_of, labelled_images, render_set
from scoring import count_sure_errors, count_words, mean_word_f1, word_f1

# A word whose every character is surer than this gives no warning.
SURE = 0.9


def measure(engines, images, repeats):
    """Gives each engine's record of each image."""
    records = {engine.name: [] for engine in engines}
    for turn, image in enumerate(images):
        label = label_of(image)
        first = turn % len(engines)
        for engine in engines[first:] + engines[:first]:
            reads = [engine.read(image) for _ in range(repeats)]
            record = {
                "category": image.parent.name,
                "file": image.name,
                "seconds": median(read["seconds"] for read in reads),
                "peak_mb": max(read["peak_mb"] for read in reads),
            }
            if label.get("verbatim") and "words" in reads[0]:
                sure = [word for word, confidence in reads[0]["words"] if confidence > SURE]
                record["sure_errors"] = count_sure_errors(label, sure)
            records[engine.name].append(record | count_words(label, reads[0]["lines"]))
    return records


def summarize(records):
    """One engine's figures for each category, and for "all"."""
    groups = {}
    for record in records:
        groups.setdefault(record["category"], []).append(record)
    summary = {
        category: {
            "seconds": sum(record["seconds"] for record in group),
            "word_f1": word_f1(group),
            "peak_mb": max(record["peak_mb"] for record in group),
        }
        for category, group in (groups | {"all": records}).items()
    }
    p50, p99 = np.percentile([record["seconds"] for record in records], [50, 99])
    summary["all"] |= {"word_f1": mean_word_f1(groups.values()), "median_seconds": p50, "p99_seconds": p99}
    return summary


def report(results):
    summaries = {name: engine["summary"] for name, engine in results["engines"].items()}
    baseline = summaries[results["baseline"]]
    header = ["Category", "Engine", "Time", f"Speed over {results['baseline']}", "Word F1", "Peak memory"]
    rows = [
        [
            category,
            name,
            f"{summary[category]['seconds']:.3f} s",
            f"{baseline[category]['seconds'] / summary[category]['seconds']:.2f}x",
            f"{summary[category]['word_f1']:.2f}",
            f"{summary[category]['peak_mb']:.0f} MB",
        ]
        for category in baseline
        for name, summary in summaries.items()
    ]
    harness.print_table(header, rows)
    rows = [
        [
            name,
            *(f"{1000 * summaries[name]['all'][key]:.0f} ms" for key in ("median_seconds", "p99_seconds")),
            engine["versions"],
        ]
        for name, engine in results["engines"].items()
    ]
    harness.print_table(["Engine", "Median file", "99th percentile", "Versions"], rows)
    for name, engine in results["engines"].items():
        if files := [record for record in engine["files"] if "sure_errors" in record]:
            sure, found, right = (
                sum(file[key] for file in files) for key in ("sure_errors", "found", "right")
            )
            print(
                f"{name}: {found - right} of {found} words are wrong, {sure} with every character over {SURE}"
            )
    print(results["machine"])


def floor(text):
    category, _, least = text.rpartition("=")
    return category or "all", float(least)


def shortfalls(summary, floors):
    for category, least in floors:
        if category not in summary:
            yield f"there is no category {category!r}"
        elif (reached := summary[category]["word_f1"]) < least:
            yield f"word F1 on {category} is {reached:.2f}, under {least}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument(
        "--engines",
        default=",".join(ENGINES),
        help="default: %(default)s\nfleetocr@avx2 forces an instruction set",
    )
    parser.add_argument("--baseline", help="what the ratios refer to; default: the first peer")
    parser.add_argument("--peer-python", default=sys.executable, help="the interpreter that has the peers")
    parser.add_argument("--repeats", type=int, default=1, help="take each file's median of this many reads")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth file")
    parser.add_argument("--json", type=Path, help="save the results here, for chart.py")
    parser.add_argument(
        "--min-f1",
        type=floor,
        nargs="+",
        default=[],
        metavar="[CATEGORY=]F1",
        help="fail if the first engine's word F1 is lower, in the mean or in that category",
    )
    arguments = parser.parse_args()
    names = arguments.engines.split(",")
    baseline = arguments.baseline or next((name for name in names if "fleetocr" not in name), names[0])
    if baseline not in names:
        parser.error(f"{baseline} is not among the engines")

    harness.prepare()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(harness.scratch_folder()))
        images = labelled_images(arguments.folder or render_set(scratch))
        if not images:
            parser.error(f"{arguments.folder} has no labelled images")
        harness.render(640, 480, seed=-1)[0].save(scratch / "warm.png")
        engines = [stack.enter_context(Engine(name, arguments.peer_python)) for name in names]
        for engine in engines:
            engine.read(scratch / "warm.png")
        records = measure(engines, images[:: arguments.every], arguments.repeats)

    results = {"machine": harness.machine(), "baseline": baseline, "engines": {}}
    for engine in engines:
        files = records[engine.name]
        results["engines"][engine.name] = {
            "versions": engine.versions,
            "summary": summarize(files),
            "files": files,
        }
    report(results)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))
    if faults := list(shortfalls(results["engines"][names[0]]["summary"], arguments.min_f1)):
        sys.exit(f"{names[0]}: {'; '.join(faults)}")


if __name__ == "__main__":
    main()
