"""What a newcomer is told, and made to install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from command import FLEETOCR, run
from fleetocr import _native

ROOT = Path(__file__).parents[2]
READ = "import sys, fleetocr; fleetocr.Reader(model='ppocr-tiny').read(sys.argv[1])"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs terminals and make")


@pytest.mark.skipif(_native.active_isa() == "portable", reason="nothing is planned")
@pytest.mark.parametrize(
    "command",
    [[*FLEETOCR, "read", "--model", "ppocr-tiny"], [sys.executable, "-c", READ]],
    ids=["cli", "api"],
)
def test_planning_is_announced_on_a_terminal_only(command, model_dir, tmp_path, monkeypatch):
    def said(cache, ours, theirs):
        monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / cache))
        subprocess.run([*command, ROOT / "examples/receipt.png"], stderr=theirs, check=True)
        os.write(theirs, b"end\n")
        shown = b""
        while not shown.rstrip().endswith(b"end"):
            shown += os.read(ours, 10_000)
        os.close(ours), os.close(theirs)
        return shown.decode()

    monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(model_dir))
    assert "planning the network" in said("one", *os.openpty())
    assert "planning" not in said("one", *os.openpty())
    assert said("two", *os.pipe()) == "end\n"


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("target", ["demo", "smoke"])
def test_make_announces_each_install_and_leaves_out_the_test_tools(target, tmp_path):
    command = ["make", "--dry-run", "--no-print-directory", target, f"VENV={tmp_path}/venv"]
    steps = run(*command, cwd=ROOT, env={"MAKEFLAGS": None})
    *before_installs, _ = steps.split("pip install")
    assert len(before_installs) == 2
    assert all("echo" in part for part in before_installs)
    assert "--group" not in steps
