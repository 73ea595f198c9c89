"""Memory, threads and file handles over many reads of changing sizes, with bad files among them."""

import argparse
from pathlib import Path

import fleetocr
import harness

# isort: split
import load

WARM_UP = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reads", type=int, default=10_000)
    parser.add_argument("--longest-side", type=int, default=160)
    parser.add_argument("--exact", action="store_true")
    arguments = parser.parse_args()
    harness.prepare()
    usages = {}
    with fleetocr.Reader(exact=arguments.exact) as reader, harness.scratch_folder() as folder:
        done = 0
        for until in sorted({WARM_UP, *range(2500, arguments.reads, 2500), arguments.reads}):
            load.serve(reader, Path(folder), range(done, until), arguments.longest_side)
            usages[f"{until:,} reads"], done = load.usage(), until
        load.read_huge_page(reader, 10_000, 7_000)
        usages["then a 10000x7000 page"] = load.usage()
        load.serve(reader, Path(folder), range(100), arguments.longest_side)
        usages["then 100 more reads"] = load.usage()
    usages["then close()"] = load.usage()
    start = next(iter(usages.values())).resident_mb
    rows = [
        (after, f"{resident:.0f} MB", f"{resident / start - 1:+.1%}", str(threads), str(files))
        for after, (resident, threads, files) in usages.items()
    ]
    harness.print_table(("After", "Resident", "Growth", "Threads", "Open files"), rows)
    print(harness.machine())


if __name__ == "__main__":
    main()
