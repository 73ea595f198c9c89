"""Calls from many threads that share a device's batches."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fleetocr.concurrency.batching import Batcher
from waiting import PATIENCE, until


@pytest.mark.parametrize("fault", [None, KeyboardInterrupt, ValueError])
def test_work_that_arrives_while_the_device_is_busy_shares_batches(fault):
    batches, started, release = [], threading.Event(), threading.Event()

    def run_batch(kind, items):
        batches.append((kind, len(items)))
        started.set()
        release.wait(PATIENCE)
        if fault and len(batches) == 2:
            raise fault
        return [-item for item in items]

    batcher = Batcher(run_batch, lambda kind: 4)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(batcher.run, [("a", 0)])
        assert started.wait(PATIENCE)
        calls = [pool.submit(batcher.run, [("b", n), ("a", n + 10), ("a", n + 20)]) for n in range(3)]
        until(lambda: sum(map(len, list(batcher._waiting.values()))) == 9)
        release.set()
    assert first.result() == [0]
    failed = [call for call in calls if call.exception()]
    assert len(failed) == {None: 0, KeyboardInterrupt: 1, ValueError: 2}[fault]
    assert all(call in failed or call.result() == [-n, -n - 10, -n - 20] for n, call in enumerate(calls))
    assert fault or sorted(batches[1:]) == [("a", 2), ("a", 4), ("b", 3)]
    assert batcher.run([("a", 5)]) == [-5]
