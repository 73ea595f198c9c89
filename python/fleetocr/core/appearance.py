"""What layout knows of a page besides its text, whether from pixels or from a PDF's own drawing."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats


class Style(NamedTuple):
    """Of most of a line."""

    # The em, in pixels.
    size: float
    bold: bool = False
    italic: bool = False
    monospace: bool = False


def _none() -> Floats:
    return np.empty((0, 4), np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Graphics:
    """In the same pixels as the lines."""

    # Straight strokes, and the edges of shaded cells: x and y of one end, then of the other.
    rules: Floats = field(default_factory=_none)
    # Photographs, charts and drawings: left, top, right, bottom.
    pictures: Floats = field(default_factory=_none)

    def from_upright(self, quarters: int, width: int, height: int) -> Graphics:
        """From `np.rot90(picture, quarters)` to the picture."""
        if not quarters:
            return self
        rules, pictures = (
            geometry.from_upright(ends.reshape(-1, 2, 2), quarters, width, height)
            for ends in (self.rules, self.pictures)
        )
        return Graphics(rules.reshape(-1, 4), np.sort(pictures, axis=1).reshape(-1, 4))


NO_GRAPHICS = Graphics()
