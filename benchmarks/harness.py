"""What the benchmarks share: weights, rendered inputs, and a description of the machine."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import weights
from drawing import Sheet

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus"
FLEETOCR = [str(Path(sys.executable).with_name("fleetocr"))]
if not os.path.exists(FLEETOCR[0]):
    FLEETOCR = [sys.executable, "-m", "fleetocr"]


def prepare():
    """Point this process and its children at the test weights, unless the user named a folder."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if "FLEETOCR_MODEL_DIR" not in os.environ:
        os.environ["FLEETOCR_MODEL_DIR"] = str(weights.ppocr())


def scratch_folder():
    return tempfile.TemporaryDirectory(prefix="fleetocr-benchmark-")


def machine():
    from fleetocr import _native
    from fleetocr.concurrency.cores import thread_count

    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    sets = _native.supported_isas()
    vnni = "" if any("vnni" in name or "dot" in name for name in sets) else ", no VNNI"
    cpu = named[1] if named else platform.machine()
    return f"{cpu}, {thread_count(None)} cores ({', '.join(sets)}{vnni}), Python {platform.python_version()}"


def render(width, height, *, size=20, lines=None, seed=0, face="DejaVuSans"):
    """A page of seeded prose, `size` pixels high, and its text. Without `lines` the page is full."""
    sheet = Sheet(width, height, size, face, "RGB")
    room = (height - size // 2) // round(size * 1.5)
    sheet.paragraph(size, size // 3, width - 2 * size, lines or room, seed=seed, leading=1.5)
    return sheet.image, sheet.text


def exhaust(pages):
    deque(pages, maxlen=0)


def timed(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def race(*functions, rounds):
    """The median time of each function, as they take turns."""
    times = [[timed(function) for function in functions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def command(*arguments, **environment):
    """A function that runs this command."""
    quiet = {"stdout": subprocess.DEVNULL, "check": True}
    return lambda: subprocess.run(arguments, env=os.environ | environment, **quiet)


def run_sections(description, sections, header):
    """A benchmark's `main`. Each section takes a scratch folder and the arguments, and yields table rows."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=list(by_name), default=list(by_name))
    parser.add_argument("--peer-python", default=sys.executable, help="the interpreter that has the peers")
    arguments = parser.parse_args()
    prepare()
    rows = []
    for name in arguments.only:
        with scratch_folder() as folder:
            rows += by_name[name](Path(folder), arguments)
    print_table(header, rows)
    print(machine())


def print_table(header, rows):
    """Print Markdown that also lines up in a terminal."""
    widths = [max(len(row[column]) for row in (header, *rows)) for column in range(len(header))]
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(map(str.ljust, row, widths, strict=True)), "|")
    print(flush=True)
