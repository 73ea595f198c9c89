"""What a newcomer is told, and made to install."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from command import FLEETOCR, on_terminal, run
from skips import fused_only, posix_only

ROOT = Path(__file__).parents[2]
READ = "import sys, fleetocr; fleetocr.Reader(model='ppocr-tiny').read(sys.argv[1])"

pytestmark = posix_only


@fused_only
@pytest.mark.parametrize(
    "command",
    [[*FLEETOCR, "read", "--model", "ppocr-tiny"], [sys.executable, "-c", READ]],
    ids=["cli", "api"],
)
def test_planning_is_announced_on_a_terminal_only(command, model_dir, tmp_path, monkeypatch):
    command = [*command, ROOT / "examples/receipt.png"]
    monkeypatch.setenv("FLEETOCR_MODEL_DIR", str(model_dir))
    monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / "one"))
    (_, cold), (_, warm) = (on_terminal(*command) for _ in range(2))
    assert "planning the network" in cold
    assert "planning" not in warm
    monkeypatch.setenv("FLEETOCR_CACHE_DIR", str(tmp_path / "two"))
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("target", ["demo", "smoke"])
def test_make_announces_each_install_and_leaves_out_the_test_tools(target, tmp_path):
    command = ["make", "--dry-run", "--no-print-directory", target, f"VENV={tmp_path}/venv"]
    steps = run(*command, cwd=ROOT, env={"MAKEFLAGS": None})
    *before_installs, _ = steps.split("pip install")
    assert len(before_installs) == 2
    assert all("echo" in part for part in before_installs)
    assert "--group" not in steps
