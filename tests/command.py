"""Running the `fleetocr` command. `make smoke` uses this where pytest is not installed."""

import os
import subprocess
import sys
from contextlib import chdir
from unittest import mock

from click.testing import CliRunner
from PIL import Image

from fleetocr.cli import main

FLEETOCR = [sys.executable, "-m", "fleetocr"]


def invoke(folder, *arguments, **options):
    """In this process, which is quicker. The variables and Pillow's limit that it sets are put back."""
    with (
        chdir(folder),
        mock.patch.dict(os.environ),
        mock.patch.object(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS),
    ):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def run(*command, env=None, **options):
    """In a process of its own, which must succeed. Gives its standard output."""
    environment = {
        name: str(value) for name, value in (os.environ | (env or {})).items() if value is not None
    }
    done = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", timeout=200, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def on_terminal(*command):
    """With a terminal for its standard error. Gives its standard output, and what the terminal showed."""
    import termios

    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb", buffering=0) as errors:
        termios.tcsetwinsize(theirs, (24, 100))
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8", timeout=200)
        # One read need not give all that was written.
        errors.write(b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += terminal.read(1 << 16)
    assert done.returncode == 0, shown
    return done.stdout, shown[:-1].decode()


def tree(folder):
    """Each file's text, or None for a drawing. The records for `--resume` are left out."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".fleetocr" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): None if path.suffix == ".png" else path.read_text()
        for path in files
    }
