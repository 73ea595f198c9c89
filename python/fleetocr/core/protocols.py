"""What the pipeline asks of a model family."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from fleetocr.core.arrays import Floats, Mask, Pixels, Quads


class Padding(NamedTuple):
    """How far a detector's quad stands off its ink, in heights of the quad."""

    ends: float
    # Above and below. It is the lesser, so this much can be trimmed from any side.
    edges: float


class Thresholds(NamedTuple):
    """What a recogniser's confidences mean. It reads upside-down print too, but less surely."""

    # A line, or a page on average, that is this sure is upright.
    sure_line: float
    sure_page: float
    # Below these, a line or an accent is worth reading again.
    doubtful_line: float
    doubtful_accent: float


@dataclass(frozen=True, slots=True)
class Reading:
    """One line as a recogniser read it. Each array has a row for each character of `text`."""

    text: str
    confidence: float
    char_confidences: Floats
    # Where each character's frames start and end, as fractions of the way along the quad.
    char_spans: Floats
    # The highest probability of a space in the frames between the previous character and this one.
    space_before: Floats

    @classmethod
    def of(cls, text: str, confidences: Floats, spans: Floats, space_before: Floats) -> Self:
        """Without outer spaces, and as sure as its characters are on average."""
        kept = slice(len(text) - len(text.lstrip()), len(text.rstrip()))
        confidence = float(confidences[kept].sum()) / max(1, len(text[kept]))
        return cls(text[kept], confidence, confidences[kept], spans[kept], space_before[kept])


class Detector(Protocol):
    @property
    def path(self) -> str:
        """What runs the network, in words."""

    def detect(self, pixels: Pixels) -> Quads:
        """Find lines, in no order. Each quad starts at its top left as the picture stands."""


class Recognizer(Protocol):
    @property
    def path(self) -> str:
        """What runs the network, in words."""

    @property
    def alphabet(self) -> Sequence[str]:
        """The character of each class. Class 0 is the blank, an empty string."""

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        """Read each quad from its first corner towards its second, using only the `allowed` classes."""
