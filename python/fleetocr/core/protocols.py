"""What the pipeline asks of a model family."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


# The columns of a reading's table. MISSED and RUNNER_UP hold the bits of a code point.
CONFIDENCE, START, END, SPACE, MISSED, MISSED_PROBABILITY, RUNNER_UP, RUNNER_UP_PROBABILITY = range(8)
COLUMNS = 8


class Reading(NamedTuple):
    """One line as a recogniser read it. The properties are views of its table."""

    text: str
    confidence: float
    # A row for each character of `text`, in one array, as a page's readings are cut and joined very often.
    table: Floats
    # The probability of a character, other than a space, after the last.
    missed_at_end: float = 0.0
    # Where its ink was measured to start and end, as shares of the quad's height.
    edges: Sequence[float] = (0, 1)

    @property
    def char_confidences(self) -> Floats:
        return self.table[:, CONFIDENCE]

    @property
    def char_spans(self) -> Floats:
        """Where each character's frames start and end, as fractions of the way along the quad."""
        return self.table[:, START : END + 1]

    @property
    def space_before(self) -> Floats:
        """The highest probability of a space in the frames between the previous character and this one."""
        return self.table[:, SPACE]

    @property
    def runner_up(self) -> NDArray[np.str_]:
        """What else each character might be. "" is the blank: there may be no character at all."""
        return self.table[:, RUNNER_UP].view(_CHARACTER)

    @property
    def runner_up_probability(self) -> Floats:
        return self.table[:, RUNNER_UP_PROBABILITY]

    @property
    def missed_before(self) -> NDArray[np.str_]:
        """The likeliest character that was not read between the previous one and this one, or ""."""
        return self.table[:, MISSED].view(_CHARACTER)

    @property
    def missed_probability(self) -> Floats:
        return self.table[:, MISSED_PROBABILITY]

    def copy(self) -> Reading:
        """With a table of its own, to be changed through its views."""
        return self._replace(table=self.table.copy())

    @classmethod
    def of(cls, text: str, table: Floats, missed_at_end: float = 0.0) -> Reading:
        """Without outer spaces, and as sure as its characters are on average."""
        if len(stripped := text.strip()) < len(text):
            table = table[len(text) - len(text.lstrip()) : len(text.rstrip())]
        return cls(stripped, sum(table[:, CONFIDENCE].tolist()) / max(1, len(stripped)), table, missed_at_end)

    @classmethod
    def unrivalled(cls, text: str, sureness: ArrayLike, spans: ArrayLike) -> Reading:
        """One that leaves nothing to reconsider. It keeps its outer spaces."""
        table = np.zeros((len(text), COLUMNS), np.float32)
        table[:, CONFIDENCE], table[:, START : END + 1] = sureness, spans
        return cls(text, float(np.mean(np.asarray(sureness))), table)

    @classmethod
    def joined(cls, parts: Sequence[tuple[Reading, slice]]) -> Reading:
        """These parts of readings, one after another."""
        return cls.of(
            "".join([reading.text[part] for reading, part in parts]),
            np.concatenate([reading.table[part] for reading, part in parts]),
            parts[-1][0].missed_at_end,
        )

    @classmethod
    def end_to_end(cls, readings: Sequence[Reading]) -> Reading:
        """All the characters of some lines, to be judged at once. It has no confidence of its own."""
        return cls(
            "".join([one.text for one in readings]), 0, np.concatenate([one.table for one in readings])
        )


_CHARACTER = np.dtype("U1")


def warning_confidences(readings: Sequence[Reading]) -> Floats:
    """End to end. A dropped character has no score, so its neighbours are no surer than its absence."""
    page, lines = Reading.end_to_end(readings), [one for one in readings if one.text]
    after = np.roll(page.missed_probability, -1)
    after[np.cumsum([len(one.text) for one in lines], dtype=int) - 1] = [one.missed_at_end for one in lines]
    absent: Floats = 1 - np.maximum(page.missed_probability, after)
    return np.minimum(page.char_confidences, absent)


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


def permits(recognizer: Recognizer, allowed: Mask | None, character: str) -> bool:
    """Whether a rule may write a character that the recogniser did not read."""
    return allowed is None or (
        character in recognizer.alphabet and bool(allowed[recognizer.alphabet.index(character)])
    )
