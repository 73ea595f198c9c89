"""From an ONNX graph to native int8 layers, plus a remainder for ONNX Runtime."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fleetocr import _native
from fleetocr.concurrency import heap
from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.cache import cached
from fleetocr.inference.fusion.network import FusedNetwork
from fleetocr.inference.fusion.plan import CLASSES, Plan

__all__ = ["FusedNetwork", "cached", "fuse"]


def fuse(path: Path, sha256: str, samples: Callable[[], Sequence[Floats]]) -> FusedNetwork | str:
    """The model as a fused network, or the reason why ONNX Runtime must run it.

    `samples` gives typical H x W x C inputs. A new plan is compared with the unmodified graph on the first,
    and its weights are rounded to suit the others.
    """
    isa = _native.active_isa()
    if isa == "portable":
        return "it is faster than the portable kernels"

    def build() -> Plan | str:
        _say_on_a_terminal(f"fleetocr: planning the network {path.parent.name}; later runs reuse the plan")
        from fleetocr.inference.fusion.checking import checked_plan  # Importing onnx is slow.

        plan = checked_plan(path, samples())
        heap.trim()
        return plan

    def use(plan: Plan | str) -> FusedNetwork | str:
        return plan if isinstance(plan, str) else FusedNetwork(plan)

    return cached(f"{sha256}-{isa}", build, use, CLASSES)


def _say_on_a_terminal(message: str) -> None:
    # A host program's standard error may be None, closed, or a logger that has only `write`.
    with suppress(AttributeError, OSError, ValueError):
        if sys.stderr.isatty():
            print(message, file=sys.stderr, flush=True)
