"""ONNX Runtime is never loaded here with its telemetry on, even if a test fails."""

import sys

import pytest

from command import run

FLEETOCR_FIRST = """
import os, sys, fleetocr
assert "onnxruntime" not in sys.modules
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
import onnxruntime
"""

ORT_FIRST = """
import os, sys, onnxruntime
os.environ["ORT_DISABLE_TELEMETRY"] = sys.argv[1]
disable = onnxruntime.disable_telemetry_events
onnxruntime.disable_telemetry_events = lambda: print("disabled", disable())
import fleetocr.runtime
"""


@pytest.mark.parametrize("setting", [None, ""])
def test_importing_fleetocr_turns_it_off_for_a_later_import_of_onnxruntime(tmp_path, setting):
    environment = {"ORT_DISABLE_TELEMETRY": setting, "HOME": tmp_path, "XDG_CACHE_HOME": None}
    run(sys.executable, "-c", FLEETOCR_FIRST, env=environment)
    # Telemetry would keep a device identifier here.
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("setting", "called"), [("", True), ("1", True), ("0", False)])
def test_orts_own_switch_is_thrown_too_unless_the_user_wants_telemetry(setting, called):
    output = run(sys.executable, "-c", ORT_FIRST, setting, env={"ORT_DISABLE_TELEMETRY": "1"})
    assert ("disabled" in output) == called
