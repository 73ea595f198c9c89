"""The thread budget."""

import threading

import numpy as np
import pytest

import fleetocr
import graphs
from drawing import draw
from fleetocr.concurrency.cores import cgroup_cpu_limit, thread_count
from fleetocr.concurrency.workers import Workers, hasten
from fleetocr.errors import OptionError
from fleetocr.kernels import pad_hw_end
from fleetocr.runtime import Session


@pytest.mark.parametrize(
    ("membership", "files", "limit"),
    [
        ("0::/pod/app", {"pod/cpu.max": "250000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, None),
        # A container sees its own group at the root, whatever the host calls it.
        (
            "4:cpu,cpuacct:/docker/abc",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            4,
        ),
        # The kernel's order need not be that of the mount's name. Another controller's group is not ours.
        (
            "5:cpuset:/other\n4:cpuacct,cpu:/app",
            {
                "cpu,cpuacct/app/cpu.cfs_quota_us": "200000",
                "cpu,cpuacct/app/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/other/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/other/cpu.cfs_period_us": "100000",
            },
            2,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_the_cgroup_quota(tmp_path, membership, files, limit):
    named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in named.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_cpu_limit(tmp_path) == limit


@pytest.mark.parametrize(
    "threads", [0, -1, 1.5, True, "2", 1025, 10**30, np.True_, np.float32(2), np.int8(0)]
)
def test_a_bad_thread_count(threads):
    with pytest.raises(OptionError, match="threads"):
        thread_count(threads)


def test_an_absurd_thread_count_is_refused_by_whatever_takes_one(model_dir):
    for call in (
        lambda threads: fleetocr.Reader(model_dir=model_dir, threads=threads),
        lambda threads: Session(graphs.resize(), threads=threads),
        lambda threads: pad_hw_end(np.zeros((1, 1, 1000, 1000), np.float32), 1, 1, threads=threads),
    ):
        with pytest.raises(OptionError, match="from 1 to 1024"):
            call(3_000_000_000)


@pytest.mark.parametrize("exact", [False, True])
def test_a_numpy_thread_count(model_dir, exact):
    assert type(thread_count(np.uint8(200))) is int
    options = {"threads": np.int64(2), "exact": np.bool_(exact)}
    with fleetocr.Reader(model="ppocr-tiny", model_dir=model_dir, **options) as reader:
        assert reader.read(draw("river market")).text == "river market"


def test_a_kernel_borrows_only_the_idle_threads():
    workers, both_at_work = Workers(3), threading.Barrier(2, timeout=30)

    def borrowed(item):
        both_at_work.wait()
        with workers.borrow() as threads:
            both_at_work.wait()
            return threads

    assert sorted(workers.map(borrowed, [0, 1])) == [1, 2]
    with workers.borrow() as threads:
        assert threads == 3
    workers.close()


def test_map_keeps_order_and_passes_errors_on():
    workers = Workers(4)
    assert workers.map(str, range(100)) == [str(number) for number in range(100)]
    with pytest.raises(ZeroDivisionError):
        workers.map(lambda number: 1 / (number - 50), range(100))
    workers.close()


@pytest.mark.parametrize("threads", [1, 2])
def test_only_an_idle_thread_of_the_budget_hastens(threads):
    workers, callers = Workers(threads), []
    hasten(lambda: callers.append("outside any budget"))
    with workers.working():
        hasten(lambda: callers.append(threading.current_thread().name))
    workers.close()
    assert callers == ["fleetocr"] * (threads - 1)
