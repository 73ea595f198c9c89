"""What a detector gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask, Quads


@dataclass(frozen=True, slots=True)
class Found:
    """Lines or words, in no order. Each field has a row for each."""

    # A curved line's quad is as thick as its text, and is the straight line that fits it best.
    quads: Quads
    # How far the text lies from the quad, in thicknesses, at even steps from end to end: below a wide quad as
    # it runs right, or left of a tall one as it runs down. All zero for a straight line.
    bends: Floats

    @classmethod
    def of(cls, quads: Any = ()) -> Self:
        """Straight lines."""
        quads = np.asarray(quads, np.float32).reshape(-1, 4, 2)
        return cls(quads, np.zeros((len(quads), _native.BENDS), np.float32))

    @classmethod
    def joined(cls, parts: Iterable[Found]) -> Self:
        parts = [cls.of(), *parts]
        return cls(
            np.concatenate([part.quads for part in parts]), np.concatenate([part.bends for part in parts])
        )

    @property
    def curved(self) -> Mask:
        return np.asarray(self.bends.any(axis=1))

    def __len__(self) -> int:
        return len(self.quads)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(self.quads[chosen], self.bends[chosen])
