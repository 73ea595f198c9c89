"""A copy of a frame, whose owner may refill it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native


class Snapshot:
    def __init__(self) -> None:
        self.array: NDArray[Any] = np.empty(0)

    def take(self, array: NDArray[Any]) -> bool:
        """Copy a picture or a contiguous array to dense memory, and tell whether it differs from the last."""
        if is_new := array.shape != self.array.shape or array.dtype != self.array.dtype:
            self.array = np.empty(array.shape, array.dtype)
        if array.flags.c_contiguous:
            return _native.refresh_frame(_rows_of_bytes(array), _rows_of_bytes(self.array)) or is_new
        return _native.refresh_frame(array, self.array) or is_new


def _rows_of_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(len(array), -1).view(np.uint8)[..., None]
