"""Marks for tests that some machines cannot run."""

import os
import sys

import pytest

from fleetocr import _native

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, terminals, pipes or links")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, fork or limits on memory")
fused_only = pytest.mark.skipif(_native.active_isa() == "portable", reason="nothing is fused on this CPU")
