"""Builds a plan, and holds it to the unmodified graph before it is ever used."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx

from fleetocr.concurrency.blas import one_blas_thread
from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.cache import Setback
from fleetocr.inference.fusion.layer_list import NoPattern
from fleetocr.inference.fusion.network import FusedNetwork
from fleetocr.inference.fusion.plan import Plan
from fleetocr.inference.fusion.planner import make_plan
from fleetocr.runtime import Session

# On a line of text int8 strays by a few hundredths, and a wrong layer by most of the whole.
LARGEST_ERROR = 0.15


@one_blas_thread()
def checked_plan(path: Path, samples: Sequence[Floats]) -> Plan | str:
    """The plan for a model, or the reason why it has none. Only the graph's own form is a lasting one."""
    probe, *others = samples
    try:
        plan = make_plan(onnx.load(path), others)
        network = FusedNetwork(plan)
    except NoPattern:
        return "its graph does not fuse"
    except ValueError as cause:
        return Setback(f"its graph did not fuse: {cause}")
    (expected,) = Session(path, threads=1).run(probe.transpose(2, 0, 1)[None])
    if plan.head:
        best, probability, *_ = network.run_ctc(probe).T
        wanted = expected[0, np.arange(len(best)), best.astype(int)]
        error = np.linalg.norm(probability - wanted) / np.linalg.norm(expected.max(axis=-1))
    else:
        error = np.linalg.norm(network.run(probe) - expected) / np.linalg.norm(expected)
    return plan if error <= LARGEST_ERROR else Setback(f"its fused layers failed their check, by {error:.0%}")
