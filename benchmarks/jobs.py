"""Whole jobs: the command and Dask beside `read_many`, and searchable PDFs beside OCRmyPDF with Tesseract."""

import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import fleetocr
import harness
from drawing import word_error_rate
from engines import peak_mb
from extraction import pdfium_texts, poppler_texts
from fleetocr.concurrency.cores import thread_count
from harness import FLEETOCR, command, exhaust, race, timed

# The suffix of each kind of file, how many pages it has, and their shape.
KINDS = [
    (".png", 1, {"width": 475, "height": 58, "size": 15}),
    (".jpg", 1, {"width": 420, "height": 400, "size": 18, "lines": 5, "face": "DejaVuSansMono"}),
    (".webp", 1, {"width": 640, "height": 360, "size": 28, "lines": 2}),
    (".tif", 2, {"width": 850, "height": 550, "size": 22, "lines": 2, "face": "DejaVuSerif"}),
    (".pdf", 5, {"width": 700, "height": 500, "size": 20, "lines": 3}),
]
READ_MANY = """import collections, pathlib, sys, fleetocr
collections.deque(fleetocr.Reader().read_many(sorted(pathlib.Path(sys.argv[1]).iterdir())), maxlen=0)"""


def mixed_pages(folder, pages):
    folder.mkdir()
    for batch in range(pages // sum(count for _, count, _ in KINDS)):
        for suffix, count, shape in KINDS:
            first, *rest = (harness.render(**shape, seed=10 * batch + page)[0] for page in range(count))
            first.save(
                folder / f"{batch:03}{suffix}", **({"save_all": True, "append_images": rest} if rest else {})
            )
    return folder


def watch(*arguments):
    """Run a command. Gives its seconds, and its peak memory so far at each hundredth of a second."""
    start, peaks = time.perf_counter(), []
    with subprocess.Popen(arguments) as process:
        while process.poll() is None:
            # A process that has just ended has no memory to report.
            with suppress(TypeError):
                peaks.append(peak_mb(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0
    return time.perf_counter() - start, peaks


def folder_command(folder, arguments):
    pages = mixed_pages(folder / "pages", 500)
    fleetocr.Reader().close()
    library, _ = watch(sys.executable, "-c", READ_MANY, pages)
    seconds, peaks = watch(*FLEETOCR, "read", pages, "-o", folder / "out")
    rates = f"{500 / seconds:.1f} / {500 / library:.1f} pages/s"
    yield "500 mixed pages: `fleetocr read -o` over a `read_many` script", f"{library / seconds:.0%}", rates
    early, last = peaks[len(peaks) // 5], peaks[-1]
    yield (
        "Its peak memory: at the end over a fifth of the way",
        f"{last / early:.2f}x",
        f"{last:.0f} / {early:.0f} MB",
    )


def dask(folder, arguments):
    from distributed import Client, LocalCluster

    from fleetocr.integrations.dask import read_pages

    pages, warm = mixed_pages(folder / "pages", 500), mixed_pages(folder / "warm", 10)
    with fleetocr.Reader() as reader:
        library = timed(lambda: exhaust(reader.read_many(sorted(pages.iterdir()))))
    shape = {"n_workers": thread_count(None), "threads_per_worker": 1}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **shape) as cluster, Client(cluster):
        read_pages(warm, pages_per_task=1).to_parquet(folder / "warm.parquet")
        seconds = timed(lambda: read_pages(pages).to_parquet(folder / "pages.parquet"))
    rates = f"{500 / seconds:.1f} / {500 / library:.1f} pages/s"
    yield (
        "500 mixed pages: Dask to Parquet over `read_many`, start-up aside",
        f"{library / seconds:.0%}",
        rates,
    )


def searchable(folder, arguments):
    shape = {"width": 1700, "height": 2200, "size": 32, "face": "DejaVuSerif"}
    images, texts = zip(*(harness.render(**shape, seed=seed) for seed in range(8)), strict=True)
    first, *rest = (image.convert("L") for image in images)
    first.save(scan := folder / "in.pdf", save_all=True, append_images=rest, resolution=200)
    ocrmypdf = partial(command, sys.executable, "-m", "ocrmypdf", "--quiet", scan)
    fleetocr.Reader().close()
    theirs, lean, engine, ours = race(
        ocrmypdf(folder / "theirs.pdf"),
        ocrmypdf(folder / "lean.pdf", "--output-type", "pdf", "--optimize", "0"),
        ocrmypdf(folder / "engine.pdf", "--plugin", "fleetocr.integrations.ocrmypdf"),
        command(*FLEETOCR, "read", scan, "--format", "pdf", "-o", folder / "out"),
        rounds=1,
    )
    for name, slow, fast in [
        ("8 full pages: OCRmyPDF with Tesseract over `--format pdf`", theirs, ours),
        ("The same, with OCRmyPDF's PDF/A and optimiser off", lean, ours),
        ("OCRmyPDF with Tesseract over OCRmyPDF with fleetocr", theirs, engine),
    ]:
        yield name, f"{slow / fast:.2f}x", f"{slow:.1f} / {fast:.1f} s"
    [written], text = (folder / "out").rglob("*.pdf"), "\n".join(texts)
    for name, pdf in ("`--format pdf`", written), ("Tesseract, PDF/A and optimiser off", folder / "lean.pdf"):
        growth, size = pdf.stat().st_size - scan.stat().st_size, len(text.encode())
        yield (
            f"The file's growth over its text: {name}",
            f"{growth / size:.2f}x",
            f"{growth:,} / {size:,} bytes",
        )
    errors = (word_error_rate(" ".join(found(written)), text) for found in (poppler_texts, pdfium_texts))
    yield (
        "Word error of `--format pdf`: Poppler, PDFium",
        ", ".join(map("{:.2%}".format, errors)),
        f"{len(text.split()):,} words",
    )


if __name__ == "__main__":
    harness.run_sections(__doc__, [folder_command, dask, searchable], ["Job", "Result", "From"])
