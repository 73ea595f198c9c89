"""`read_many` on a GPU, beside the CPU at 1 to 16 threads, with word F1 against `exact=True` on the CPU.

The folder is labelled as for compare.py. Without one, a small set is rendered.
"""

import argparse
import shutil
import subprocess
import time
from itertools import groupby
from pathlib import Path

import fleetocr
import harness
from fleetocr.concurrency.cores import thread_count
from labelled import label_of, labelled_images, render_set
from scoring import count_words, mean_word_f1


def gpu_megabytes():
    """In use on all NVIDIA GPUs. A container often cannot see its own process's share."""
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(int(line) for line in subprocess.check_output(query, text=True).split() if line.isdecimal())


def mean_f1_of(images, pages):
    def counts(image, page):
        return count_words(label_of(image), [(line.text, line.quad) for line in page.lines])

    categories = groupby(zip(images, pages, strict=True), lambda pair: pair[0].parent)
    return mean_word_f1([[counts(*pair) for pair in category] for _, category in categories])


def measure(images, seconds, **options):
    files, idle_memory = [image.read_bytes() for image in images], gpu_megabytes()

    def rounds():
        yield from files
        while time.perf_counter() - begun < seconds:
            yield from files

    start = time.perf_counter()
    with fleetocr.Reader(**options) as reader:
        loaded = time.perf_counter()
        reader.read(files[0])
        begun = time.perf_counter()
        pages = list(reader.read_many(rounds()))
        rate = len(pages) / (time.perf_counter() - begun)
        memory = "" if idle_memory is None else f"{gpu_megabytes() - idle_memory} MB"
    return rate, [
        f"{mean_f1_of(images, pages[: len(images)]):.2f}",
        f"{loaded - start:.2f} s",
        f"{begun - loaded:.2f} s",
        memory,
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--model", default="ppocr-small")
    parser.add_argument("--seconds", type=float, default=10, help="repeat the folder for at least this long")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth file")
    arguments = parser.parse_args()

    harness.prepare()
    runs = {arguments.device: (arguments.seconds, {"device": arguments.device})}
    for threads in 1, 2, 4, 8, 16:
        if threads <= thread_count(None):
            runs[f"cpu, threads={threads}"] = arguments.seconds, {"threads": threads}
    runs["cpu, exact"] = 0, {"exact": True}
    with harness.scratch_folder() as scratch:
        images = labelled_images(arguments.folder or render_set(Path(scratch)))[:: arguments.every]
        try:
            results = {
                name: measure(images, seconds, model=arguments.model, **options)
                for name, (seconds, options) in runs.items()
            }
        except fleetocr.Error as error:
            raise SystemExit(error) from error
    one_thread, _ = results["cpu, threads=1"]
    header = ["Run", "Pages/s", "Over one thread", "Word F1", "Load", "First call", "GPU memory"]
    harness.print_table(
        header,
        [[name, f"{rate:.2f}", f"{rate / one_thread:.2f}x", *rest] for name, (rate, rest) in results.items()],
    )
    print(harness.machine())
    if shutil.which("nvidia-smi"):
        subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)


if __name__ == "__main__":
    main()
