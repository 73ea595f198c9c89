"""Following a gap between lines up and down the page."""

from collections.abc import Callable
from dataclasses import dataclass

from fleetocr.layout.boxes import Box

# In line heights.
LEAST_WIDTH = 0.15


@dataclass(slots=True)
class Channel:
    """An upright strip of white. `first` and `end` bound the boxes beside it, in order from the top."""

    left: float
    right: float
    first: int
    end: int

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def holds_an_end_of(self, box: Box) -> bool:
        """A detected box may run on into a gutter, where a line that spans the columns goes well past it."""
        return box.right < self.right + box.height or box.left > self.left - box.height / 2

    def follow(self, boxes: list[Box], passes: Callable[[Box], bool]) -> None:
        """Grow both ways, narrowing as needed, until a box that it neither misses nor `passes`."""
        least = LEAST_WIDTH * boxes[self.first].height

        def admits(box: Box) -> bool:
            if box.right <= self.left or box.left >= self.right:
                return True
            if box.left - self.left >= max(least, self.right - box.right):
                self.right = box.left
            elif self.right - box.right >= least:
                self.left = box.right
            else:
                return passes(box)
            return True

        up = down = True
        while up or down:
            up = up and self.first > 0 and admits(boxes[self.first - 1])
            self.first -= up
            down = down and self.end < len(boxes) and admits(boxes[self.end])
            self.end += down
