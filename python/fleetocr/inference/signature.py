"""Checking that a network takes and gives what its family expects."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fleetocr.errors import ModelError

if TYPE_CHECKING:
    from fleetocr.runtime import Session

Shape = tuple[int | None, ...]


def check_signature(session: Session, path: Path, takes: Shape, gives: Shape) -> None:
    """Require one float32 input and one output of these shapes. None is a size that must be free to vary."""
    for role, tensors, expected in (("take", session.inputs, takes), ("give", session.outputs, gives)):
        if len(tensors) != 1 or tensors[0].dtype != np.float32 or not _fits(tensors[0].shape, expected):
            found = ", ".join(f"{tensor.dtype} {tensor.shape}" for tensor in tensors)
            raise ModelError(f"{path} does not fit: it must {role} float32 {expected}, not {found}")


def _fits(shape: Sequence[int | None] | None, expected: Shape) -> bool:
    if shape is None or len(shape) != len(expected):
        return False
    return all(size in (None, wanted) for size, wanted in zip(shape, expected, strict=True))
