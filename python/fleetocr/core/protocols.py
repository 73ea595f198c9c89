"""What the pipeline asks of a model family."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.found import Found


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
    # What else each character might be. "" is the blank: there may be no character at all.
    runner_up: NDArray[np.str_]
    runner_up_probability: Floats
    # The likeliest character that was not read between the previous one and this one, or "".
    missed_before: NDArray[np.str_]
    missed_probability: Floats
    # The probability of a character, other than a space, after the last.
    missed_at_end: float = 0.0
    # Where its ink was measured to start and end, as shares of the quad's height.
    edges: tuple[float, float] = (0, 1)

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        """The arrays, in the order of their fields."""
        return (
            self.char_confidences,
            self.char_spans,
            self.space_before,
            self.runner_up,
            self.runner_up_probability,
            self.missed_before,
            self.missed_probability,
        )

    @property
    def warning_confidences(self) -> Floats:
        """A dropped character has no score of its own, so its neighbours are no surer than its absence."""
        absent = 1 - np.append(self.missed_probability, np.float32(self.missed_at_end))
        lowered: Floats = np.minimum(self.char_confidences, np.minimum(absent[:-1], absent[1:]))
        return lowered

    @classmethod
    def of(cls, text: str, columns: Sequence[NDArray[Any]], missed_at_end: float = 0.0) -> Self:
        """Without outer spaces, and as sure as its characters are on average."""
        if len(stripped := text.strip()) < len(text):
            kept = slice(len(text) - len(text.lstrip()), len(text.rstrip()))
            columns = [column[kept] for column in columns]
        confidences, spans, space_before, runner_up, its_probability, missed, missed_probability = columns
        confidence = float(confidences.sum()) / max(1, len(stripped))
        return cls(
            stripped,
            confidence,
            confidences,
            spans,
            space_before,
            runner_up,
            its_probability,
            missed,
            missed_probability,
            missed_at_end,
        )

    @classmethod
    def joined(cls, parts: Sequence[tuple[Self, slice]]) -> Self:
        """These parts of readings, one after another."""
        rows = [[column[part] for column in reading.columns] for reading, part in parts]
        return cls.of(
            "".join([reading.text[part] for reading, part in parts]),
            [np.concatenate(column) for column in zip(*rows, strict=True)],
            parts[-1][0].missed_at_end,
        )


class Detector(Protocol):
    @property
    def path(self) -> str:
        """What runs the network, in words."""

    def detect(self, pixels: Pixels) -> Found:
        """Find lines, in no order. Each quad starts at its top left as the picture stands."""

    def for_part(self, share: float) -> Self:
        """For pictures that are this share of a page, and so may be worth less of a search."""


class Recognizer(Protocol):
    @property
    def path(self) -> str:
        """What runs the network, in words."""

    @property
    def alphabet(self) -> Sequence[str]:
        """The character of each class. Class 0 is the blank, an empty string."""

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        """Read each quad from its first corner towards its second, using only the `allowed` classes."""

    def skim(self, pixels: Pixels, quads: Quads) -> list[Reading]:
        """Read well enough to tell text from junk, and which way up it is."""
