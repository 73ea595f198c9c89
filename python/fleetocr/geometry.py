"""Measures of quads, and quarter turns."""

import numpy as np

from fleetocr.arrays import Floats, Quads
from fleetocr.errors import OptionError

# In heights of the line, which is what the time to read it grows with.
LONGEST_LINE = 20_000


def directions(quads: Quads) -> Floats:
    """The vector along each quad, from the middle of its left side to the middle of its right."""
    return (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]) / np.float32(2)


def sizes(quads: Quads) -> tuple[Floats, Floats]:
    """Each quad's length and height, taken as at least a pixel."""
    down = (quads[:, 3] - quads[:, 0] + quads[:, 2] - quads[:, 1]) / 2
    return np.maximum(np.hypot(*directions(quads).T), 1), np.maximum(np.hypot(*down.T), 1)


def check_proportions(quads: Quads) -> None:
    """A tall quad counts too, as it is also read sideways."""
    with np.errstate(over="ignore", invalid="ignore"):
        lengths, heights = sizes(quads)
        if not (np.maximum(lengths / heights, heights / lengths) <= LONGEST_LINE).all():
            raise OptionError(f"a line may be at most {LONGEST_LINE:,} times as long as it is thick")


def turned(quads: Quads, quarters: int) -> Quads:
    """The same outlines, for text that is turned this many quarters further clockwise."""
    return np.roll(quads, -quarters, axis=1)


def from_upright(quads: Quads, quarters: int, width: int, height: int) -> Quads:
    """Map quads on `np.rot90(picture, quarters)` to the picture, which is `width` by `height`."""
    x, y = quads[..., 0], quads[..., 1]
    return np.stack([(x, y), (width - y, x), (width - x, height - y), (y, height - x)][quarters], axis=-1)


def stretch(quad: Floats, start: float, end: float) -> Floats:
    """The part of a quad between two fractions of its length."""
    along = np.array([[start], [end], [end], [start]], np.float32)
    return quad[[0, 0, 3, 3]] * (1 - along) + quad[[1, 1, 2, 2]] * along
