"""Running the `fleetocr` command."""

import os
import subprocess
import sys
from contextlib import chdir

import pytest
from click.testing import CliRunner
from PIL import Image

from fleetocr.cli import main

FLEETOCR = [sys.executable, "-m", "fleetocr"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals or odd file names")


def invoke(folder, *arguments, **options):
    """In this process, which is quicker. The command raises Pillow's limit, so that is put back."""
    limit = Image.MAX_IMAGE_PIXELS
    try:
        with chdir(folder):
            return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    finally:
        Image.MAX_IMAGE_PIXELS = limit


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


def tree(folder):
    """Each file's text, or None for a drawing. The records for `--resume` are left out."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".fleetocr" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): None if path.suffix == ".png" else path.read_text()
        for path in files
    }
