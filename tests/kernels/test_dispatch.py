"""The choice of instruction set."""

import os
import subprocess
import sys

import pytest

from fleetocr import _native


def start(forced):
    script = "from fleetocr import _native; print(_native.active_isa())"
    environment = os.environ | {"FLEETOCR_ISA": forced}
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


def test_the_fastest_set_is_the_default():
    assert start("").stdout.strip() == _native.supported_isas()[-1]


@pytest.mark.parametrize("name", _native.supported_isas())
def test_a_set_can_be_forced(name):
    assert start(name).stdout.strip() == name


def test_an_unknown_set_is_an_error_that_lists_the_others():
    result = start("mmx")
    assert result.returncode != 0
    assert "'mmx'; FLEETOCR_ISA may be portable" in result.stderr
