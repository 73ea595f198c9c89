"""What one page may cost its renderer. A larger file may rightly ask for more."""

import os
import signal
import sys
import threading
import time

OUT_OF_TIME = 86


def seconds_for(file_bytes: int) -> float:
    return min(8 + 10 * file_bytes / 1e6, 120)


def memory_for(file_bytes: int) -> int:
    return 1_500_000_000 + 4 * file_bytes


class Guard:
    """Ends this process when a request passes its limits. It counts processor time, not a busy host."""

    def __init__(self) -> None:
        self._deadline = 0.0
        self._armed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        if sys.platform == "linux":
            import resource

            self._inherited = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def arm(self, seconds: float, memory: int) -> None:
        if sys.platform == "linux":
            import resource

            soft, hard = self._inherited
            least = memory if soft == resource.RLIM_INFINITY else min(memory, soft)
            resource.setrlimit(resource.RLIMIT_DATA, (least, hard))
            # qpdf holds the GIL, which the watching thread needs. This signal ends the process without it.
            signal.setitimer(signal.ITIMER_PROF, seconds + 1)
        self._deadline = time.process_time() + seconds
        self._armed.set()

    def disarm(self) -> None:
        self._armed.clear()
        if sys.platform == "linux":
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _watch(self) -> None:
        while self._armed.wait():
            if time.process_time() > self._deadline:
                os._exit(OUT_OF_TIME)
            time.sleep(0.25)
