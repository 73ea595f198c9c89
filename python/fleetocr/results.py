"""What a read returns. Every result is immutable and can be pickled."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from fleetocr.core import words
from fleetocr.core.appearance import NO_GRAPHICS, Graphics, Style
from fleetocr.core.geometry import Box, Quad

if TYPE_CHECKING:
    from PIL import Image

    from fleetocr.sources import Source

type Kind = Literal[
    "heading", "paragraph", "list_item", "table", "figure", "caption", "code", "header", "footer", "footnote"
]


class _Placed:
    __slots__ = ()
    if TYPE_CHECKING:

        @property
        def quad(self) -> Quad: ...

    @property
    def box(self) -> Box[float]:
        """The upright rectangle around the quad: left, top, right, bottom."""
        return Box.around(self.quad)


@dataclass(frozen=True, slots=True)
class Char(_Placed):
    text: str
    confidence: float
    quad: Quad


@dataclass(frozen=True, slots=True)
class Word(_Placed):
    """A run of characters between spaces, or one Chinese or Japanese character."""

    text: str
    confidence: float
    quad: Quad
    chars: tuple[Char, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Line(_Placed):
    """One unbroken run of text. `row` and `paragraph` count from 0 through the page, in reading order."""

    text: str
    confidence: float
    quad: Quad
    row: int = 0
    paragraph: int = 0
    # The words themselves, or the packed character positions that they are computed from.
    detail: tuple[Word, ...] | bytes = field(default=(), repr=False, compare=False)
    origin: Literal["ocr", "pdf"] = field(default="ocr", kw_only=True)
    # What blocks are found from. None where it is not known.
    style: Style | None = field(default=None, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        # `replace` may have given it another text.
        if not isinstance(self.detail, bytes):
            object.__setattr__(self, "detail", _respelled(self.detail, self.text))
        elif not words.fits(self.text, self.detail):
            object.__setattr__(self, "detail", ())

    @property
    def words(self) -> tuple[Word, ...]:
        """Empty if the line was loaded without them, or edited so that they do not fit."""
        if not isinstance(self.detail, bytes):
            return self.detail
        return tuple(
            Word(*word, tuple(Char(*char) for char in chars))
            for word, chars in words.locate(self.text, self.quad, self.detail)
        )


def _respelled(old: tuple[Word, ...], text: str) -> tuple[Word, ...]:
    """A word that was corrected keeps its place, and loses its characters."""
    spelled = [word.text for word in old]
    if not old or ("".join(spelled) == "".join(text.split()) and all(each in text for each in spelled)):
        return old
    if len(texts := re.findall(words.WORD, text)) != len(old):
        return ()
    return tuple(
        word if word.text == new else Word(new, word.confidence, word.quad)
        for word, new in zip(old, texts, strict=True)
    )


@dataclass(frozen=True, slots=True)
class Cell(_Placed):
    """`row` and `column` count from 0, and are those of its top left if it spans several."""

    text: str
    row: int
    column: int
    row_span: int
    column_span: int
    quad: Quad


@dataclass(frozen=True, slots=True)
class Table:
    # Row by row. They cover the grid once, so some are empty.
    cells: tuple[Cell, ...]

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        """The full grid. A place that is empty, or that another cell spans, has ""."""
        height = max((cell.row + cell.row_span for cell in self.cells), default=0)
        width = max((cell.column + cell.column_span for cell in self.cells), default=0)
        grid = [[""] * width for _ in range(height)]
        for cell in self.cells:
            grid[cell.row][cell.column] = cell.text
        return tuple(map(tuple, grid))

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula starts with an apostrophe."""
        from fleetocr.formats.tables import to_csv

        return to_csv(self)

    def to_html(self) -> str:
        from fleetocr.formats.tables import to_html

        return to_html(self)


@dataclass(frozen=True, slots=True)
class Block(_Placed):
    """A heading, a paragraph, a table or the like. Its text has its lines joined as a reader joins them."""

    kind: Kind
    text: str
    lines: tuple[Line, ...] = field(repr=False)
    quad: Quad
    # From 1: a heading's rank, or a list item's depth. None for other kinds.
    level: int | None = None
    table: Table | None = field(default=None, repr=False)
    # A heading's, by which it is ranked among those of other pages.
    style: Style | None = field(default=None, repr=False, compare=False, kw_only=True)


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
    # The rules and pictures that blocks are found from.
    graphics: Graphics = field(default=NO_GRAPHICS, repr=False, compare=False, kw_only=True)
    # How far clockwise the text is turned in the image: 0, 90, 180 or 270.
    rotation: int = 0
    source: str | None = None
    number: int = 1
    # Of the file at `source` when it was read, so that a change to it is noticed.
    digest: str | None = field(default=None, repr=False, compare=False, kw_only=True)
    # The resolution that a PDF page was rendered at. None for an image.
    dpi: float | None = None
    timings: Timings = field(default=Timings(), repr=False, compare=False)
    # Where text was found, but read too unsurely to be kept.
    unread: tuple[Quad, ...] = ()
    # The blocks once they are found or loaded, with the lines that they are of, which `replace` may change.
    known_blocks: tuple[tuple[Line, ...], tuple[Block, ...]] | None = field(
        default=None, repr=False, compare=False, kw_only=True
    )

    @property
    def blocks(self) -> tuple[Block, ...]:
        """In reading order, and every line is in exactly one. They are found when first asked for."""
        known = self.known_blocks
        if known is None or known[0] is not self.lines:
            from fleetocr.layout.blocks import find_structure

            known = self.lines, find_structure(self)
            object.__setattr__(self, "known_blocks", known)
        return known[1]

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(block.table for block in self.blocks if block.table)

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

    def to_text(self, *, layout: bool = False) -> str:
        """`text`, or with `layout` the lines where they stand, with their indentation and column gaps."""
        from fleetocr.formats.text import layout_text

        return layout_text(self) if layout else self.text

    def to_markdown(self) -> str:
        """All of the page, margins included. `fleetocr.to_markdown` makes one document of several."""
        from fleetocr.formats.markdown import page_markdown

        return page_markdown(self)

    def to_json(self, *, words: bool = False) -> str:
        """One line of JSON, which `Page.from_json` loads back. `words` adds words and characters."""
        from fleetocr.formats.json import dumps

        return dumps(self, words=words)

    @staticmethod
    def from_json(data: str | bytes) -> Page:
        from fleetocr.formats.json import loads

        return loads(data)

    def to_hocr(self) -> str:
        from fleetocr.formats.hocr import document

        return "".join(document([self]))

    def draw(
        self, image: "Source | None" = None, *, bgr: bool = False, password: str | None = None
    ) -> "Image.Image":
        """The picture with its lines and blocks marked. It is loaded from `source` unless given."""
        from fleetocr.formats.drawing import draw

        return draw(self, image, bgr=bgr, password=password)
