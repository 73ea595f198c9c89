"""`fleetocr serve`: its throughput beside read_many's, and its memory under a crowd. Linux only."""

import argparse
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fleetocr
import harness
from labelled import labelled_images

# isort: split
from clients import Server, crowd
from drawing import encode

MEGABYTES = 64


def throughput(arguments):
    """Both get the same bytes and give the same text. The clients share the server's cores."""
    if arguments.folder:
        files = [path.read_bytes() for path in labelled_images(arguments.folder)]
    else:
        files = [encode(harness.render(1240, 1750, seed=seed)[0]) for seed in range(24)]
    with fleetocr.Reader() as reader, Server() as server, ThreadPoolExecutor(arguments.clients) as clients:

        def direct():
            return [page.text for page in reader.read_many(files)]

        def served():
            return [answer.text.removesuffix("\n") for answer in clients.map(server.post, files)]

        assert direct() == served()
        times = harness.race(direct, served, rounds=arguments.rounds)
    names = "read_many", f"POST /read, {arguments.clients} clients"
    rows = [
        (name, f"{len(files) / seconds:.1f}", f"{times[0] / seconds:.0%}")
        for name, seconds in zip(names, times, strict=True)
    ]
    harness.print_table((f"{len(files)} files", "Files a second", "Share"), rows)


def crowded(arguments):
    """With the default limits. A wrong answer, or a connection that breaks, ends the run."""
    with Server("--max-megabytes", MEGABYTES) as server:
        server.post(encode(harness.render(400, 200)[0]))
        before, slowest, done = server.megabytes(), 0.0, threading.Event()

        def probe():
            nonlocal slowest
            while not done.wait(0.1):
                slowest = max(slowest, harness.timed(server.load))

        with ThreadPoolExecutor(1) as pool:
            probing = pool.submit(probe)
            try:
                outcomes = crowd(server, 200, arguments.rounds, MEGABYTES * 1_000_000)
            finally:
                done.set()
            probing.result()
        peak, after = server.megabytes("VmHWM"), server.megabytes()
        assert "Traceback" not in "".join(server.log)
    rows = [(manner, str(status or "none"), str(count)) for (manner, status), count in outcomes.items()]
    harness.print_table(("Client", "Status", "Requests"), sorted(rows))
    print(f"Resident: {before:.0f} MB before, {peak:.0f} MB at the peak, {after:.0f} MB after")
    print(f"The slowest health check took {slowest:.2f} s")


def main():
    sections = {"throughput": throughput, "crowd": crowded}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="labelled images; default: drawn pages")
    parser.add_argument("--only", nargs="+", choices=list(sections), default=list(sections))
    parser.add_argument("--clients", type=int, default=8, help="for the throughput")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    harness.prepare()
    for name in arguments.only:
        sections[name](arguments)
    print(harness.machine())


if __name__ == "__main__":
    main()
