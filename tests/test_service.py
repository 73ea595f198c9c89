"""A Reader inside someone else's long-running process. Each scenario that needs a process gets its own."""

import asyncio
import gc
import os
import pickle
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fleetocr
from drawing import Sheet, draw, encode, prose
from skips import linux_only

pytestmark = linux_only

PRELUDE = """
import os, sys, threading, time
import fleetocr
from drawing import draw, encode
SMALL = draw("first line\\nsecond line", 20)
TEXT = "first line\\nsecond line"
"""


@pytest.fixture(scope="module")
def reader(model_dir):
    with fleetocr.Reader(model_dir=model_dir, threads=2) as reader:
        yield reader


@pytest.fixture(scope="module")
def long_read(tmp_path_factory):
    """A page that takes seconds to read."""
    sheet = Sheet(1600, 1600, 14)
    sheet.paragraph(10, 10, 1580, 78)
    path = tmp_path_factory.mktemp("long") / "page.png"
    sheet.image.save(path)
    return path


@pytest.fixture
def start(model_dir, tmp_path):
    """Starts a Python script, and kills it if it outlives the test."""
    processes = []

    def start(script, *arguments, **variables):
        path = tmp_path / f"script_{len(processes)}.py"
        path.write_text(PRELUDE + textwrap.dedent(script))
        search = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
        variables = os.environ | {"FLEETOCR_MODEL_DIR": model_dir, "PYTHONPATH": search} | variables
        environment = {name: str(value) for name, value in variables.items() if value is not None}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([sys.executable, path, *arguments], env=environment, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def succeeds(process):
    output, errors = process.communicate(timeout=240)
    assert (process.returncode, errors) == (0, "")
    return output


def pictures():
    return [draw(f"{prose(2, seed)}\n{prose(1, -seed)} {seed}", 14 + seed) for seed in range(8)]


def test_threads_and_asyncio_give_the_single_threaded_results(reader, model_dir):
    images = pictures()
    images[0] = encode(images[0], "PDF")
    options = [{"blocklist": "e"} if at % 2 else {} for at in range(len(images))]
    with fleetocr.Reader(model_dir=model_dir, threads=1) as alone:
        wanted = [alone.read(image, **chosen) for image, chosen in zip(images, options, strict=True)] * 2

    async def handle_requests():
        requests = zip(images * 2, options * 2, strict=True)
        return await asyncio.gather(
            *(asyncio.to_thread(reader.read, image, **chosen) for image, chosen in requests)
        )

    with ThreadPoolExecutor(8) as threads:
        assert (
            list(threads.map(lambda image, chosen: reader.read(image, **chosen), images * 2, options * 2))
            == wanted
        )
    assert asyncio.run(handle_requests()) == wanted
    assert list(reader.read_many(images[::2])) == wanted[:8:2]


def test_an_idle_reader_uses_no_cpu(start):
    script = """
        readers = [fleetocr.Reader(threads=4, exact=exact) for exact in (False, True)]
        for reader in readers:
            reader.read(SMALL)
        time.sleep(0.2)
        before = time.process_time()
        time.sleep(0.5)
        assert time.process_time() - before < 0.01
    """
    succeeds(start(script))


@pytest.mark.parametrize("how", ["close", "drop"])
def test_a_reader_gives_back_its_threads(model_dir, how):
    before = set(threading.enumerate())
    reader = fleetocr.Reader(model_dir=model_dir, threads=3)
    assert len(list(reader.read_many(pictures()[:3]))) == 3
    threads = set(threading.enumerate()) - before
    assert threads
    if how == "close":
        reader.close()
        reader.close()
    else:
        del reader
        gc.collect()
    for thread in threads:
        thread.join(30)
        assert not thread.is_alive()


def test_a_closed_reader_says_so(model_dir):
    with fleetocr.Reader(model_dir=model_dir) as reader:
        pages = reader.read_many(pictures())
        next(pages)
        copy = pickle.dumps(reader)
    for use in (lambda: next(pages), lambda: reader.read(b""), lambda: reader.detect(draw("a"))):
        with pytest.raises(fleetocr.Error, match="closed"):
            use()
    assert pickle.loads(copy).read(draw("open")).text == "open"


@pytest.mark.parametrize("exact", ["", "exact"])
def test_a_reader_works_in_a_child_forked_at_any_moment(start, exact):
    script = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        reader = fleetocr.Reader(threads=2, exact=bool(sys.argv[1]))
        pdf = encode(SMALL, "PDF")
        forking = True

        def keep_busy():
            while forking:
                list(reader.read_many([SMALL, pdf]))

        assert reader.read(pdf).text == TEXT
        busy = threading.Thread(target=keep_busy)
        for attempt in range(4):
            if not (child := os.fork()):
                assert [page.text for page in reader.read_many([SMALL, pdf])] == [TEXT] * 2
                reader.close()
                sys.exit()
            assert os.waitpid(child, 0)[1] == 0
            if attempt == 0:
                busy.start()
            time.sleep(0.03)
        forking = False
    """
    succeeds(start(script, exact))


def test_a_reader_can_be_sent_to_a_spawned_worker(start):
    script = """
        import multiprocessing
        if __name__ == "__main__":
            reader = fleetocr.Reader(threads=1)
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(reader.read, [SMALL] * 3, chunksize=1) == [reader.read(SMALL)] * 3
    """
    succeeds(start(script))


@pytest.mark.parametrize("call", ["reader.read(sys.argv[1])", "list(reader.read_many([sys.argv[1]] * 9))"])
def test_ctrl_c_drops_the_rest_of_a_read(start, long_read, call):
    """Lines are counted, not seconds, so that a busy machine cannot fail this."""
    script = f"""
        import signal
        from fleetocr import _native
        lines, read_crops = [], _native.read_crops

        def counted(network, head, pixels, quads, *rest):
            lines.extend(quads)
            if len(lines) >= 4 and once.acquire(blocking=False):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            return read_crops(network, head, pixels, quads, *rest)

        once, _native.read_crops = threading.Lock(), counted
        with fleetocr.Reader(threads=2) as reader:
            try:
                {call}
            except KeyboardInterrupt:
                assert reader.read(SMALL).text == TEXT
                print("interrupted")
        assert len(lines) < 20, len(lines)
    """
    assert succeeds(start(script, long_read)) == "interrupted\n"


def test_the_interpreter_exits_with_work_in_flight(start):
    script = """
        import itertools
        reader = fleetocr.Reader(threads=2)
        sources = [SMALL, encode(SMALL, "PDF")]

        def keep_busy(source):
            while True:
                reader.read(source)

        for source in sources * 2:
            threading.Thread(target=keep_busy, args=[source], daemon=True).start()
        pages = reader.read_many(itertools.cycle(sources))
        next(pages), next(pages)
    """
    for process in [start(script) for _ in range(2)]:
        succeeds(process)


def test_reading_goes_on_after_the_main_thread_has_returned(start):
    script = """
        import atexit
        atexit.register(lambda: print(*[page.text == TEXT for page in reader.read_many([SMALL] * 2)]))

        def serve():
            threading.main_thread().join()
            assert fleetocr.read(SMALL).text == TEXT
            print(*[page.text == TEXT for page in reader.read_many([SMALL, pdf])])

        reader, pdf = fleetocr.Reader(threads=2), encode(SMALL, "PDF")
        threading.Thread(target=serve).start()
    """
    assert succeeds(start(script)) == "True True\n" * 2


@pytest.mark.parametrize("exact", ["", "exact"])
def test_running_out_of_memory_raises_and_the_reader_lives(start, long_read, exact):
    script = """
        import re, resource
        reader = fleetocr.Reader(threads=2, exact=bool(sys.argv[2]))
        assert reader.read(SMALL).text == TEXT
        failures = 0
        for spare_mb in (0, 1, 2, 4, 8, 12):
            used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
            resource.setrlimit(resource.RLIMIT_DATA, (used + (spare_mb << 20), -1))
            try:
                reader.detect(sys.argv[1])
            except MemoryError:
                failures += 1
            resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))
        assert failures
        assert reader.read(SMALL).text == TEXT
    """
    succeeds(start(script, long_read, exact))


def test_a_reader_works_where_no_thread_can_start(model_dir, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with fleetocr.Reader(model_dir=model_dir, threads=2) as reader:
        assert [page.text for page in reader.read_many([draw("first\nsecond")])] == ["first\nsecond"]


def test_eight_processes_start_at_once_on_an_empty_cache(start, tmp_path):
    script = 'assert fleetocr.Reader(model="ppocr-tiny").read(SMALL).text == TEXT'
    for process in [start(script, FLEETOCR_CACHE_DIR=tmp_path / "cache") for _ in range(8)]:
        succeeds(process)
    assert {path.suffix for path in (tmp_path / "cache").rglob("*") if path.is_file()} == {".plan"}


def test_a_home_that_cannot_be_written(start):
    script = 'assert fleetocr.Reader(model="ppocr-tiny").read(SMALL).text == TEXT'
    # Root may write to a folder whatever its mode, but not here.
    succeeds(start(script, HOME="/proc/self", XDG_CACHE_HOME=None, FLEETOCR_CACHE_DIR=None))


def test_a_short_soak(start, tmp_path):
    """Free memory is kept out of the measure: how much each thread's arena holds is a matter of timing."""
    script = """
        import gc, load, pathlib
        from fleetocr.concurrency import heap
        # Whatever waits for a collection would pile up in a quiet service.
        gc.disable()
        reader, folder = fleetocr.Reader(threads=2), pathlib.Path(sys.argv[1])
        load.serve(reader, folder, range(80), 260)
        heap.trim()
        before = load.usage()
        load.serve(reader, folder, range(80, 240), 200)
        heap.trim()
        after = load.usage()
        assert after.resident_mb < 1.05 * before.resident_mb and after[1:] == before[1:], (before, after)
    """
    succeeds(start(script, tmp_path, MALLOC_ARENA_MAX=1))


def test_a_huge_page_s_memory_goes_back_to_the_system(start, tmp_path):
    script = """
        import gc, load, pathlib
        gc.disable()
        reader, folder = fleetocr.Reader(threads=2), pathlib.Path(sys.argv[1])
        load.serve(reader, folder, range(80), 260)
        before = load.usage()
        load.read_huge_page(reader, 8000, 6000)
        load.serve(reader, folder, range(50), 200)
        assert load.usage().resident_mb < before.resident_mb + 30, (before, load.usage())
    """
    succeeds(start(script, tmp_path))
