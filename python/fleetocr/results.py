"""What a read returns. Every result is immutable and can be pickled."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from fleetocr.core import words
from fleetocr.core.geometry import Quad

if TYPE_CHECKING:
    from PIL import Image

    from fleetocr.sources import Source


@dataclass(frozen=True, slots=True)
class Char:
    text: str
    confidence: float
    quad: Quad


@dataclass(frozen=True, slots=True)
class Word:
    """A run of characters between spaces, or one Chinese or Japanese character."""

    text: str
    confidence: float
    quad: Quad
    chars: tuple[Char, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Line:
    """One unbroken run of text. `row` and `paragraph` count from 0 through the page, in reading order."""

    text: str
    confidence: float
    quad: Quad
    row: int = 0
    paragraph: int = 0
    # The words themselves, or the packed character positions that they are computed from.
    detail: tuple[Word, ...] | bytes = field(default=(), repr=False, compare=False)

    @property
    def words(self) -> tuple[Word, ...]:
        if not isinstance(self.detail, bytes):
            return self.detail
        return tuple(
            Word(*word, tuple(Char(*char) for char in chars))
            for word, chars in words.locate(self.text, self.quad, self.detail)
        )


class Timings(NamedTuple):
    """Wall-clock seconds that one page spent in each stage."""

    decode: float = 0.0
    detect: float = 0.0
    recognize: float = 0.0
    order: float = 0.0


@dataclass(frozen=True, slots=True)
class Page:
    """The lines of one picture, in reading order."""

    lines: tuple[Line, ...]
    width: int
    height: int
    # How far clockwise the text is turned in the image: 0, 90, 180 or 270.
    rotation: int = 0
    source: str | None = None
    number: int = 1
    # The resolution that a PDF page was rendered at. None for an image.
    dpi: float | None = None
    timings: Timings = field(default=Timings(), repr=False, compare=False)

    @property
    def paragraphs(self) -> tuple[tuple[Line, ...], ...]:
        return tuple(tuple(lines) for _, lines in groupby(self.lines, lambda line: line.paragraph))

    @property
    def text(self) -> str:
        """The pieces of a row share a line, and a blank line parts paragraphs."""
        return "\n\n".join(
            "\n".join(" ".join(line.text for line in row) for _, row in groupby(lines, lambda line: line.row))
            for lines in self.paragraphs
        )

    def to_json(self, *, words: bool = False) -> str:
        """One line of JSON, which `Page.from_json` loads back. `words` adds words and characters."""
        from fleetocr.formats.json import dumps

        return dumps(self, words=words)

    @staticmethod
    def from_json(data: str | bytes) -> "Page":
        from fleetocr.formats.json import loads

        return loads(data)

    def to_hocr(self) -> str:
        from fleetocr.formats.hocr import document

        return "".join(document([self]))

    def draw(
        self, image: "Source | None" = None, *, bgr: bool = False, password: str | None = None
    ) -> "Image.Image":
        """The picture with its lines outlined and numbered. It is loaded from `source` unless given."""
        from fleetocr.formats.drawing import draw

        return draw(self, image, bgr=bgr, password=password)
