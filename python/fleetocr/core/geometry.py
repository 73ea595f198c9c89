"""Points, quads and upright rectangles, and quarter turns."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr import _native
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.errors import OptionError

# In heights of the line, which is what the time to read it grows with.
LONGEST_LINE = 20_000


type Point = tuple[float, float]
# Clockwise from the text's top left, in the pixels of the image as a viewer shows it.
type Quad = tuple[Point, Point, Point, Point]


class Box[Number: (int, float)](NamedTuple):
    """An upright rectangle."""

    left: Number
    top: Number
    right: Number
    bottom: Number

    @staticmethod
    def around(points: Iterable[Sequence[float]]) -> Box[float]:
        xs, ys = zip(*points, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> Number:
        return self.right - self.left

    @property
    def height(self) -> Number:
        return self.bottom - self.top

    @property
    def area(self) -> Number:
        return self.width * self.height

    @property
    def centre(self) -> float:
        """Half-way across."""
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        """Half-way down."""
        return (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[list[float]]:
        left, top, right, bottom = self
        return [[left, top], [right, top], [right, bottom], [left, bottom]]

    def grown(self, margin: Number) -> Box[Number]:  # type: ignore[misc]
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def within(self, other: Box[Number]) -> Box[Number]:  # type: ignore[misc]
        left, top, right, bottom = other
        return Box(max(self.left, left), max(self.top, top), min(self.right, right), min(self.bottom, bottom))

    def outwards(self) -> Box[int]:  # type: ignore[misc]
        """The whole pixels that it touches."""
        return Box(math.floor(self.left), math.floor(self.top), math.ceil(self.right), math.ceil(self.bottom))

    def of[Element: np.generic](self, pixels: NDArray[Element]) -> NDArray[Element]:  # type: ignore[misc]
        return pixels[self.top : self.bottom, self.left : self.right]


def union[Number: (int, float)](boxes: Iterable[Box[Number]]) -> Box[Number]:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def around_mask(chosen: Mask) -> Box[int]:
    """The box around the chosen places, of which there must be one."""
    rows, columns = (np.flatnonzero(chosen.any(axis=axis)).tolist() for axis in (1, 0))
    return Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)


def bounds(pixels: Pixels) -> Box[int]:
    return Box(0, 0, pixels.shape[1], pixels.shape[0])


def aspect(quad: Floats) -> float:
    """Length over height, each taken as at least a pixel."""
    a, b, c, d = quad.tolist()
    return max(math.dist(a, b), math.dist(d, c), 1) / max(math.dist(a, d), math.dist(b, c), 1)


def directions(quads: Quads) -> Floats:
    """The vector along each quad, from the middle of its left side to the middle of its right."""
    return (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]) / np.float32(2)


def sizes(quads: Quads) -> tuple[Floats, Floats]:
    """Each quad's length and height, taken as at least a pixel."""
    return _native.quad_sizes(quads)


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
    return stretches(quad, np.float32(start), np.float32(end))


def stretches(quads: Quads, starts: Floats | np.float32, ends: Floats | np.float32) -> Quads:
    along = np.array([starts, ends, ends, starts]).T[..., None]
    parts: Quads = quads.take([0, 0, 3, 3], axis=-2) * (1 - along) + quads.take([1, 1, 2, 2], axis=-2) * along
    return parts
