"""Waiting for another thread or process, with no guess at how long it takes."""

import time

# In seconds, for what must happen in the end, however busy the machine is.
PATIENCE = 120


def until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)
