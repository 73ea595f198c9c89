"""How many threads this process may use."""

import math
import os
from contextlib import suppress
from functools import cache
from numbers import Integral
from pathlib import Path

from fleetocr.errors import OptionError

# ONNX Runtime starts every thread that it is allowed, so a slip of the finger could exhaust the system.
MOST_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """Check a `threads` option. None means as many as CPU affinity and the cgroup quota allow."""
    if threads is None:
        cores = os.process_cpu_count() or 1
        return min(cores, cgroup_cpu_limit() or cores, MOST_THREADS)
    if not isinstance(threads, Integral) or isinstance(threads, bool) or not 1 <= threads <= MOST_THREADS:
        raise OptionError(
            f"threads must be a whole number from 1 to {MOST_THREADS}, or None; got {threads!r}"
        )
    return int(threads)


@cache
def cgroup_cpu_limit(root: Path = Path("/")) -> int | None:
    """The tightest CPU quota on this process's cgroup or its ancestors, in whole cores."""
    limits = []
    with suppress(OSError):
        for membership in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = membership.split(":", 2)
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            relative = Path(group.lstrip("/"))
            mounts = _cpu_mounts(root / "sys/fs/cgroup", controllers)
            for folder in (mount / level for mount in mounts for level in (relative, *relative.parents)):
                with suppress(OSError):
                    quota, period = " ".join((folder / name).read_text() for name in names).split()
                    if quota.isdigit():
                        limits.append(math.ceil(int(quota) / int(period)))
    return min(limits, default=None)


def _cpu_mounts(top: Path, controllers: str) -> list[Path]:
    """Version 2 lists no controllers. Version 1 may list "cpuacct,cpu" for a mount named "cpu,cpuacct"."""
    if not controllers:
        return [top]
    if "cpu" not in controllers.split(","):
        return []
    return [mount for mount in top.iterdir() if "cpu" in mount.name.split(",")]
