"""Memory, threads and file handles over many calls of changing sizes, with bad files among them."""

import argparse
import io
import random
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import fleetocr
import harness
from fleetocr.formats.writers import WRITERS
from fleetocr.integrations import pytesseract

# isort: split
import load
from clients import Server
from drawing import draw, encode, prose

WARM_UP, STEP = 500, 2500


def upload(seed, kinds=("PNG", "JPEG", "TIFF", "BMP", "PDF")):
    """A file, and whether it is bad, as one in ten is."""
    dice, is_bad = random.Random(seed), seed % 10 == 9
    data = encode(draw(prose(dice.randint(1, 3), seed), dice.randint(12, 28)), dice.choice(kinds))
    return dice.randbytes(500) if is_bad else data, is_bad


def reads(reader, folder, longest_side, seeds):
    load.serve(reader, folder, seeds, longest_side)


def pdfs(reader, folder, longest_side, seeds):
    path = folder / "request"
    for seed in seeds:
        data, is_bad = upload(seed)
        path.write_bytes(data)
        with suppress(*[fleetocr.InputError] * is_bad):
            if seed % 2:
                fleetocr.write_pdf(reader.read_many([path, path]), folder / "result.pdf")
            else:
                fleetocr.write_pdf(reader.read(data), io.BytesIO(), source=data)


def stand_in(reader, folder, longest_side, seeds):
    path = folder / "request"
    for seed in seeds:
        data, is_bad = upload(seed, ("PNG", "JPEG", "TIFF"))
        path.write_bytes(data)
        dice = random.Random(-seed)
        kind = dice.choice(["txt", "tsv", "box", "hocr", "xml", "pdf"])
        config = dice.choice(["", "--psm 7", f"-c tessedit_char_blacklist={seed}"])
        with suppress(*[pytesseract.TesseractError] * is_bad):
            pytesseract.run_and_get_output(str(path), kind, None, config, 0, 60 * (seed % 2), True)


def frames(reader, folder, longest_side, seeds):
    """One sequence, in which a row changes in each frame."""
    screen = np.full((4 * 40, 3 * longest_side), 255, np.uint8)

    def frame(seed):
        row = screen[seed % 4 * 40 :][:40]
        words = np.asarray(draw(prose(2, seed), 18, mode="L", margin=6))[:40, : row.shape[1]]
        row[:] = 255
        row[: words.shape[0], : words.shape[1]] = words
        return screen

    assert all(page.lines for page in reader.read_frames(map(frame, seeds)))


def requests(server, seeds):
    for seed in seeds:
        data, is_bad = upload(seed)
        path, kind = "/ocr" if seed % 7 == 0 else "/read", random.Random(-seed).choice(list(WRITERS))
        assert server.post(data, path, format=kind).status == (400 if is_bad else 200)


def family_usage(pid):
    """Of a process with its renderers and workers."""
    children = [
        int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in _children(task / "children")
    ]
    return load.Usage(*map(sum, zip(load.usage(pid), *map(family_usage, children), strict=True)))


def _children(listing):
    with suppress(FileNotFoundError):
        # The thread may have ended since it was listed.
        return listing.read_text().split()
    return []


def soak(call, count, usage):
    done = 0
    for until in sorted({min(WARM_UP, count), *range(STEP, count, STEP), count}):
        call(range(done, until))
        done = until
        yield f"{until:,} calls", usage()


def in_process(call, arguments):
    with fleetocr.Reader(exact=arguments.exact) as reader, harness.scratch_folder() as folder:
        call = partial(call, reader, Path(folder), arguments.longest_side)
        yield from soak(call, arguments.reads, load.usage)
        load.read_huge_page(reader, 10_000, 7_000)
        yield "then a 10000x7000 page", load.usage()
        call(range(100))
        yield "then 100 more calls", load.usage()
    yield "then close()", load.usage()


def served(arguments):
    with Server(*["--exact"] * arguments.exact) as server:
        yield from soak(partial(requests, server), arguments.reads, partial(family_usage, server.process.pid))


JOBS = {
    "read": partial(in_process, reads),
    "write_pdf": partial(in_process, pdfs),
    "pytesseract": partial(in_process, stand_in),
    "read_frames": partial(in_process, frames),
    "serve": served,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interface", nargs="?", choices=JOBS, default="read")
    parser.add_argument("--reads", type=int, default=10_000)
    parser.add_argument("--longest-side", type=int, default=160)
    parser.add_argument("--exact", action="store_true")
    arguments = parser.parse_args()
    harness.prepare()
    usages = dict(JOBS[arguments.interface](arguments))
    start = next(iter(usages.values())).resident_mb
    rows = [
        (after, f"{resident:.0f} MB", f"{resident / start - 1:+.1%}", str(threads), str(files))
        for after, (resident, threads, files) in usages.items()
    ]
    harness.print_table(("After", "Resident", "Growth", "Threads", "Open files"), rows)
    print(harness.machine())


if __name__ == "__main__":
    main()
