"""Latency, start-up, use of threads, growth with the job, and the time of each interface."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import fleetocr
import harness
from engines import Engine, peak_mb, reset_peak
from harness import FLEETOCR, command, exhaust, race, timed
from labelled import labelled_images

REGION = {"width": 475, "height": 58, "size": 15, "lines": 2}
PAGE = {"width": 640, "height": 400, "size": 20}
PEER_SCRIPT = """import sys, faster_paddle
for box in faster_paddle.OcrEngine(model_size="small").ocr(open(sys.argv[1], "rb").read())["bounds"].values():
    print(box["text"])"""
READ_ALL = "import sys, fleetocr; list(map(fleetocr.Reader(threads=1).read, sys.argv[1:]))"


def saved(path, **shape):
    harness.render(**shape)[0].save(path)
    return path


def saved_pdf(path, pages, **shape):
    first, *rest = (harness.render(**shape, seed=seed)[0] for seed in range(pages))
    first.save(path, save_all=True, append_images=rest, resolution=150)
    return path


def ms(seconds):
    return f"{1000 * seconds:.{1 if seconds < 0.1 else 0}f} ms"


def ratio(work, a, b):
    return work, f"{a / b:.2f}x", f"{ms(a)} / {ms(b)}"


def region(folder, arguments):
    paths = [saved(folder / f"{seed}.png", **REGION, seed=seed) for seed in range(105)]
    with Engine("faster-paddle", arguments.peer_python) as peer, Engine("fleetocr") as ours:
        times = np.array([[engine.read(path)["seconds"] for engine in (peer, ours)] for path in paths])[5:]
    yield ratio("475x58 region of two lines, median: faster-paddle over fleetocr", *np.median(times, axis=0))
    yield ratio("475x58 region of two lines, 99th percentile: likewise", *np.percentile(times, 99, axis=0))


def latency(folder, arguments):
    paths = [saved(folder / f"{seed}.png", **PAGE, seed=seed) for seed in range(10)]
    with fleetocr.Reader() as reader:
        times = [timed(partial(reader.read, path)) for path in paths * 10]
    yield ratio("640x400 page of 13 lines: 99th percentile over median", *np.percentile(times, [99, 50]))


def start(folder, arguments):
    path = saved(folder / "region.png", **REGION)
    ours = command(*FLEETOCR, "read", path, FLEETOCR_CACHE_DIR=str(folder / "cache"))
    yield "Very first `fleetocr read`: weights on disk, no plan cached", ms(timed(ours)), ""
    peer = command(arguments.peer_python, "-c", PEER_SCRIPT, path)
    yield ratio("Whole process on the region: fleetocr over faster-paddle", *race(ours, peer, rounds=9))


def first_read(folder, arguments):
    for name, shape in {"region": REGION, "page": PAGE}.items():
        path, runs = saved(folder / f"{name}.png", **shape), []
        for _ in range(3):
            with Engine("fleetocr") as engine:
                first, *later = (engine.read(path)["seconds"] for _ in range(4))
            runs.append((first, median(later)))
        yield ratio(f"First read of a {name} in a new process over a later one", *np.median(runs, axis=0))


def threads(folder, arguments):
    paths = [saved(folder / f"{seed}.png", **PAGE, seed=seed) for seed in range(10)]
    with (
        fleetocr.Reader(threads=1) as one,
        fleetocr.Reader(threads=2) as two,
        ThreadPoolExecutor(2) as callers,
    ):
        times = race(
            lambda: exhaust(one.read_many(paths)),
            lambda: exhaust(two.read_many(paths)),
            lambda: exhaust(map(two.read, paths)),
            lambda: exhaust(callers.map(two.read, paths)),
            rounds=3,
        )
    yield ratio("`read_many`: one thread over two", *times[:2])
    yield ratio("One caller over two on one Reader, same pages", *times[2:])


def gil(folder, arguments):
    """By py-spy's samples of one thread, with and without `--gil`: the median of three runs each."""
    drawn = [saved(folder / f"{seed}.png", **PAGE, seed=seed) for seed in range(20)]
    paths = labelled_images(harness.CORPUS) if harness.CORPUS.is_dir() else drawn
    spy, stacks = Path(arguments.peer_python).with_name("py-spy"), folder / "stacks"

    def seconds(*options):
        record = "record", "--nonblocking", "--rate", "1000", "--format", "raw", "--output", stacks
        subprocess.run(
            [spy, *record, *options, "--", sys.executable, "-c", READ_ALL, *paths], capture_output=True
        )
        lines = stacks.read_text().splitlines()
        return sum(int(line.rpartition(" ")[2]) for line in lines if "_read_page" in line) / 1000

    held, whole = np.median([(seconds("--gil"), seconds()) for _ in range(3)], axis=0)
    yield "Share of a read that holds the GIL", f"{held / whole:.1%}", f"{ms(held)} / {ms(whole)}"


def growth(folder, arguments):
    small = {"width": 500, "height": 400, "size": 16}
    pairs = {
        "pixels, same lines enlarged": (small, {"width": 1581, "height": 1265, "size": 51}),
        "pixels, filled with more lines": (small, small | {"height": 4000}),
        "lines, same pixels": (small | {"height": 1500, "lines": 6}, small | {"height": 1500, "lines": 60}),
    }
    with fleetocr.Reader() as reader:
        for name, shapes in pairs.items():
            paths = [saved(folder / f"{index}.png", **shape) for index, shape in enumerate(shapes)]
            few, many = race(*(partial(reader.read, path) for path in paths), rounds=3)
            yield ratio(f"Ten times the {name}", many, few)
        pdfs = [saved_pdf(folder / f"{pages}.pdf", pages, **small, lines=4) for pages in (12, 120)]
        exhaust(reader.read_many(pdfs[0]))
        times, peaks = [], []
        for pdf in pdfs:
            reset_peak()
            times.append(timed(partial(exhaust, reader.read_many(pdf))))
            peaks.append(peak_mb())
    yield ratio("Ten times the pages", times[1], times[0])
    yield (
        "Ten times the pages: peak memory",
        f"{peaks[1] / peaks[0]:.2f}x",
        "{1:.0f} MB / {0:.0f} MB".format(*peaks),
    )


def interfaces(folder, arguments):
    image = harness.render(**PAGE)[0]
    path, pdf = saved(folder / "page.png", **PAGE), saved_pdf(folder / "page.pdf", 1, **PAGE)
    array = np.asarray(image)
    with fleetocr.Reader() as reader:
        page = reader.read(path)
        quads, saved_json = [line.quad for line in page.lines], page.to_json(words=True)
        calls = {
            "`read`, PNG file": partial(reader.read, path),
            "`read`, PIL image": partial(reader.read, image),
            "`read`, array": partial(reader.read, array),
            "`read`, PDF": partial(reader.read, pdf),
            "`read_many`, four copies": lambda: exhaust(reader.read_many([path] * 4)),
            "`detect`": partial(reader.detect, array),
            "`recognize`, all lines": partial(reader.recognize, array, quads),
            "`recognize`, one line": partial(reader.recognize, array, quads[:1]),
            "`words` of all lines": lambda: [line.words for line in page.lines],
            "`to_json`": page.to_json,
            "`to_json` with words": partial(page.to_json, words=True),
            "`from_json` with words": partial(fleetocr.Page.from_json, saved_json),
            "`to_hocr`": page.to_hocr,
            "`draw`": partial(page.draw, array),
            "`Reader()` again": lambda: fleetocr.Reader().close(),
            "`fleetocr read`, whole process": command(*FLEETOCR, "read", path),
        }
        for name, seconds in zip(calls, race(*calls.values(), rounds=3), strict=True):
            yield f"640x400 page: {name}", ms(seconds), ""


if __name__ == "__main__":
    sections = [region, latency, start, first_read, threads, gil, growth, interfaces]
    harness.run_sections(__doc__, sections, ["Work", "Result", "From"])
