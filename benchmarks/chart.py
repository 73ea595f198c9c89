"""Draw the results that `compare.py --json` saved, as an SVG bar chart."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_bytes())
    totals = {name: engine["summary"]["all"] for name, engine in results["engines"].items()}
    names = sorted(totals, key=lambda name: totals[name]["seconds"], reverse=True)
    files = len(results["engines"][names[0]]["files"])

    # Text stays text, and the same results give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fleetocr"})
    figure = Figure(figsize=(8, 1 + 0.36 * len(names)), layout="constrained")
    axes = figure.subplots()
    colours = ["#1f6feb" if name.startswith("fleetocr") else "#afb8c1" for name in names]
    bars = axes.barh(names, [totals[name]["seconds"] for name in names], color=colours)
    labels = ["{seconds:.1f} s, word F1 {word_f1:.1f}".format(**totals[name]) for name in names]
    axes.bar_label(bars, labels, padding=5)
    axes.set(title=f"Time to read {files} images (shorter is better)", xticks=[], xmargin=0.35)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel(results["machine"], fontsize=8)
    figure.savefig(arguments.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
