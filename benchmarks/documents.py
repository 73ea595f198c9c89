"""Markdown from labelled PDF pages and from scans of them, beside LiteParse on the text layer.

FOLDER holds score_markdown.py, scan.py, and documents/pages and documents/tables with NAME.pdf and NAME.md.
"""

import argparse
import importlib.util
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from subprocess import run

import pypdfium2
from liteparse import LiteParse

import fleetocr
import harness
from fleetocr.layout.appearance import graphics_in, styled
from fleetocr.layout.levelling import quads_of
from fleetocr.sources import SourceOptions, only_page
from pages import Setter, report

MEASURES = "overall", "order", "tables", "headings"


def module_at(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def converted(engines, files):
    """For each engine, the Markdown of each file and the seconds that it took. They take turns."""
    results = [{} for _ in engines]
    # The first read of all warms them up.
    for file in files[:1] + files:
        for convert, own in zip(engines, results, strict=True):
            start = time.perf_counter()
            own[file.stem] = convert(file), time.perf_counter() - start
    return results


def scores(scorer, labels, results):
    pages = [
        scorer.score_page((labels / f"{name}.md").read_text("utf-8"), text)
        for name, (text, _) in results.items()
    ]
    measures = MEASURES if labels.name == "pages" else ["tables"]
    means = {name: [page[name] for page in pages if name in page] for name in measures}
    return ", ".join(f"{name} {fmean(values):.3f}" for name, values in means.items() if values)


def has_picture(file):
    with closing(pypdfium2.PdfDocument(file)) as pdf:
        return any(pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def finding_structure(page):
    return harness.timed(lambda: replace(page, known_blocks=None).blocks)


def measure(pixels, lines):
    return styled(pixels, quads := quads_of(lines), lines), graphics_in(pixels, quads)


def share_of_structure(reader, scans):
    """Of a scan's read: measuring type, rules and pictures, which every read does, and finding the blocks."""
    reading = measuring = finding = 0
    for scan in scans:
        start = time.perf_counter()
        page = reader.read(scan)
        reading += time.perf_counter() - start
        pixels = only_page(scan, SourceOptions()).decode().pixels
        measuring += harness.timed(partial(measure, pixels, page.lines))
        finding += finding_structure(page)
    return f"{measuring / reading:.1%} in every read, and {finding / reading:.1%} when blocks are asked for"


def table_of(cells):
    setter = Setter(4400, 36 * cells // 20 + 600)
    rows = [[f"{row}.{column}" for column in range(20)] for row in range(cells // 20)]
    return setter.table(rows, range(100, 4100, 200)).page()


def growth():
    for cells in (100, 1000, 10_000):
        page = table_of(cells)
        yield f"A table of {cells:,} cells", f"{1e6 * finding_structure(page) / cells:.0f} µs a cell"
    page = report().page()
    for count in (10, 100, 1000):
        seconds = harness.timed(lambda: fleetocr.to_markdown(replace(page) for _ in range(count)))  # noqa: B023
        yield f"Markdown of {count:,} pages", f"{1e3 * seconds / count:.2f} ms a page"


def rows(folder, scratch, every):
    scorer, reader = module_at(folder / "score_markdown.py"), fleetocr.Reader()
    peer = LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        quiet=True,
        keep_headers_footers=True,
        image_mode="off",
        extract_links=False,
    )
    engines = (lambda file: reader.read(file).to_markdown()), (lambda file: peer.parse(str(file)).text)
    for name in ("pages", "tables"):
        labels = folder / "documents" / name
        files = sorted(labels.glob("*.pdf"))[every - 1 :: every]
        both = converted(engines, files)
        yield f"{name}, born digital", *(scores(scorer, labels, results) for results in both)
        run([sys.executable, folder / "scan.py", labels, scratch / name], check=True)
        scans = [scratch / name / file.name for file in files]
        yield f"{name}, scanned", scores(scorer, labels, *converted(engines[:1], scans)), "no text layer"
        if name == "pages":
            plain = [file for file in files if not has_picture(file)]
            for title, chosen in (("all", files), ("with no picture", plain)):
                ours, theirs = (fmean(results[file.stem][1] for file in chosen) for results in both)
                yield (
                    f"Time, {len(chosen)} pages, {title}",
                    f"{1e3 * ours:.1f} ms a page, {ours / theirs:.1f}x",
                    f"{1e3 * theirs:.1f} ms a page",
                )
            usual = median(finding_structure(reader.read(file)) for file in plain)
            yield "Finding blocks, born digital", f"{1e3 * usual:.1f} ms on the median page"
            yield "Finding structure, scanned", share_of_structure(reader, scans[::4])
    yield from growth()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth page")
    arguments = parser.parse_args()
    harness.prepare()
    print(f"{harness.machine()}\n\n| Work | fleetocr | LiteParse |\n|---|---|---|")
    with harness.scratch_folder() as scratch:
        for work, ours, *theirs in rows(arguments.folder, Path(scratch), arguments.every):
            print(f"| {work} | {ours} | {''.join(theirs)} |", flush=True)


if __name__ == "__main__":
    main()
