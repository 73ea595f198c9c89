"""What a detector gives."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from fleetocr.core.arrays import Quads


@dataclass(frozen=True, slots=True)
class Found:
    """Lines or words, in no order. Each field has a row for each."""

    quads: Quads

    @classmethod
    def of(cls, quads: Any = ()) -> Self:
        return cls(np.asarray(quads, np.float32).reshape(-1, 4, 2))

    @classmethod
    def joined(cls, parts: Iterable["Found"]) -> Self:
        parts = [cls.of(), *parts]
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.quads)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))
