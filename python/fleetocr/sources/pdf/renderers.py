"""The renderers that this process has started: at most one for each core, kept for the next page."""

import atexit
import io
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fleetocr import _native
from fleetocr.concurrency.cores import thread_count
from fleetocr.errors import InputError
from fleetocr.sources.pdf.channel import Channel

# The two packages are left empty, as their own imports would double the time to start.
_START = """
import sys, types
folder, built, *sys.path = sys.argv[1:]
for name, paths in ("fleetocr", [folder, built]), ("fleetocr.sources", [folder + "/sources"]):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = paths
try:
    from fleetocr.sources.pdf.server import main
except Exception as error:
    import io
    from fleetocr.sources.pdf.channel import Channel
    Channel(None, io.FileIO(1, "w")).send(error=str(error))
else:
    main()
"""


class _Process:
    def __init__(self, python: str) -> None:
        # An editable install keeps the extension apart from the source.
        folders = Path(__file__).parents[2], Path(_native.__file__).parent
        self._process = subprocess.Popen(
            [python, "-S", "-c", _START, *folders, *map(os.path.abspath, sys.path)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Ctrl-C is for the caller to act on.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdout and self._process.stdin
        self.channel = Channel(self._process.stdout, self._process.stdin)
        if sys.platform == "linux":
            import fcntl

            # A file or a page then takes a few turns of the GIL, not hundreds.
            with suppress(OSError):
                for pipe in self._process.stdout, self._process.stdin:
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> int:
        """Gives its exit status."""
        self._process.kill()
        self.channel.close()
        return self._process.wait()


class _Thread:
    """For a program that has no Python to start. It has no limits, and PDFium allows only one."""

    def __init__(self) -> None:
        from fleetocr.sources.pdf.server import serve

        # This must run before pypdfium2's own handler, which that import has registered.
        atexit.register(stop_idle)
        (requests, ask), (answers, answer) = os.pipe(), os.pipe()
        self.channel = Channel(io.FileIO(answers), io.FileIO(ask, "w"))
        theirs = Channel(io.FileIO(requests), io.FileIO(answer, "w"))
        self._thread = threading.Thread(target=serve, args=[theirs, None], name="fleetocr-pdf", daemon=True)
        self._thread.start()

    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self.channel.close()
        self._thread.join()


type Renderer = _Process | _Thread


def _python() -> str | None:
    """In a frozen program, `sys.executable` is that program. Under uWSGI and its like, it is the server."""
    if getattr(sys, "frozen", False):
        return None
    beside = Path(sys.exec_prefix, "python.exe" if os.name == "nt" else "bin/python3")
    candidates = Path(sys.executable or ""), beside
    return next((str(path) for path in candidates if path.name.startswith("python") and path.is_file()), None)


class _Pool:
    def __init__(self) -> None:
        self.python = _python()
        self.places = threading.BoundedSemaphore(thread_count(None) if self.python else 1)
        self.lock = threading.Lock()
        self.idle: list[Renderer] = []
        # Each with the key of the file that it has open.
        self.all: dict[Renderer, int | None] = {}

    def take_idle(self, key: int | None) -> Renderer | None:
        """One that has this file open already, or else the one that has rested longest."""
        with self.lock:
            self.idle.sort(key=lambda renderer: self.all[renderer] != key)
            return self.idle.pop(0) if self.idle else None

    def discard(self, renderer: Renderer) -> None:
        self.all.pop(renderer, None)
        renderer.stop()


_pool = _Pool()
# A parent's renderers, which a forked child may neither use nor finalise.
_inherited: list[Renderer] = []


@contextmanager
def borrowed(key: int) -> Iterator[Renderer]:
    """If the block ends in an exception, the renderer may be in mid-answer, and is stopped."""
    pool = _pool
    with pool.places:
        while (renderer := pool.take_idle(key)) and not renderer.is_alive():
            pool.discard(renderer)
        is_new = renderer is None
        renderer = renderer or _start(pool.python)
        try:
            pool.all[renderer] = key
            if is_new:
                _await_ready(renderer)
            yield renderer
        except BaseException:
            pool.discard(renderer)
            raise
        with pool.lock:
            pool.idle.append(renderer)


def _start(python: str | None) -> Renderer:
    try:
        return _Process(python) if python else _Thread()
    except (ImportError, OSError) as error:
        raise InputError(f"the PDF renderer cannot start ({error})") from error


def _await_ready(renderer: Renderer) -> None:
    try:
        cause = renderer.channel.receive().get("error")
    except EOFError:
        cause = f"exit status {renderer.stop()}"
    if cause:
        raise InputError(f"the PDF renderer cannot start ({cause})")


@atexit.register
def stop_idle() -> None:
    while renderer := _pool.take_idle(None):
        _pool.discard(renderer)


def _reset_in_child() -> None:
    global _pool
    for renderer in _pool.all:
        # Or the renderer would not see its caller end.
        renderer.channel.close()
    _inherited.extend(_pool.all)
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_in_child)
