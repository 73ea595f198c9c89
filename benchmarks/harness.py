"""What the benchmarks share: weights, rendered inputs, and a description of the machine."""

import os
import platform
import random
import re
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import weights

WORDS = """the of and to in for with from that this order total invoice number date payment delivery account
report quarter market value price amount service customer address street office meeting letter please return
before after between under annual general public service Monday March London 2024 18.50 7,300 42 No. Ltd"""


def prepare():
    """Point this process and its children at the test weights, unless the user named a folder."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if "FLEETOCR_MODEL_DIR" not in os.environ:
        os.environ["FLEETOCR_MODEL_DIR"] = str(weights.ppocr())


def scratch_folder():
    return tempfile.TemporaryDirectory(prefix="fleetocr-benchmark-")


def machine():
    from fleetocr import _native
    from fleetocr.threads import thread_count

    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    sets = _native.supported_isas()
    vnni = "" if any("vnni" in name or "dot" in name for name in sets) else ", no VNNI"
    cpu = named[1] if named else platform.machine()
    return f"{cpu}, {thread_count(None)} cores ({', '.join(sets)}{vnni}), Python {platform.python_version()}"


def render(width, height, *, size=20, lines=None, seed=0, face="DejaVuSans"):
    """A page of seeded words, `size` pixels high, and its text. Without `lines` the page is full."""
    generator, vocabulary = random.Random(seed), WORDS.split()
    font = ImageFont.truetype(weights.font(face), size)
    image = Image.new("RGB", (width, height), "white")
    rows = []
    for top in range(size // 2, height - size * 3 // 2 + 1, size * 8 // 5)[:lines]:
        row = generator.choice(vocabulary)
        while font.getlength(longer := f"{row} {generator.choice(vocabulary)}") < width - 2 * size:
            row = longer
        ImageDraw.Draw(image).text((size, top), row, "black", font)
        rows.append(row)
    return image, "\n".join(rows)


def print_table(header, rows):
    """Print Markdown that also lines up in a terminal."""
    widths = [max(len(row[column]) for row in (header, *rows)) for column in range(len(header))]
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)
