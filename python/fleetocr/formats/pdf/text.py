"""A page's invisible text, as a PDF's drawing instructions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, zip_longest
from typing import NamedTuple

from pikepdf import Array, Dictionary, Name, Object, Page, Pdf, Stream

from fleetocr.formats.pdf.font import EM, WIDTH, Font
from fleetocr.formats.placing import FONT_SIZE, Run, Term, runs

# Each run is scaled to this font size, at which whole numbers place its words finely enough.
SIZE = 20
# In degrees. Level letters would leave a steeper word.
STEEPEST = 6
# In ems. Poppler closes up narrower gaps, and wider ones still in a line of lone characters.
LEAST_GAP, LEAST_GAP_OF_LONE = 0.2, 0.45
# In ems, for `_would_swap`.
SAME_HEIGHT, ASIDE = 0.6, 2


class Frame(NamedTuple):
    """A page's pixels in the PDF's units: where they start, and one pixel across and down."""

    origin: complex
    across: complex
    down: complex


class _Placed(NamedTuple):
    text: str
    run: Run
    # Where the run's baseline starts, and one unit along it.
    origin: complex
    step: complex
    # In those units, and in percent.
    start: int
    stretch: int

    @property
    def point(self) -> complex:
        return self.origin + self.start * self.step


def instructions(paragraphs: Iterable[Iterable[Sequence[Term]]], frame: Frame, font: Font) -> str:
    """Empty if there is no text. The font is left to `lay_under`."""
    words = [word for lines in paragraphs for run in runs(lines, STEEPEST) for word in _placed(run)]
    body = "".join(_shown(words, font))
    return body and f"3 Tr {matrix(frame.across, frame.down, frame.origin)} cm\nBT\n{body}ET\n"


def lay_under(page: Page, pdf: Pdf, text: str, font: Object) -> None:
    """The text goes before all else, where no state that the page leaves unbalanced can move or clip it."""
    # Other pages may share these dictionaries, and gain a font that they do not use.
    fonts = _dictionary(_dictionary(page.obj, "/Resources"), "/Font")
    names = (Name(f"/OCR{number or ''}") for number in count())
    name = next(name for name in names if name not in fonts or _is(fonts[name], font))
    fonts[name] = font
    old = page.obj.get("/Contents")
    ours = pdf.make_stream(f"q {name} {SIZE} Tf {text}Q\n".encode())
    page.obj.Contents = Array([ours, *(old if isinstance(old, Array) else [old] * isinstance(old, Stream))])


def _is(entry: object, font: Object) -> bool:
    return isinstance(entry, Dictionary) and entry.objgen == font.objgen


def _dictionary(holder: Object, key: str) -> Object:
    if not isinstance(holder.get(key), Dictionary):
        holder[key] = Dictionary()
    return holder[key]


def matrix(*points: complex, digits: int = 7) -> str:
    numbers = (f"{part:.{digits}f}" for point in points for part in (point.real, point.imag))
    return " ".join(number.rstrip("0").rstrip(".") for number in numbers)


def _placed(run: Run) -> Iterator[_Placed]:
    step = run.heading * run.height * FONT_SIZE / SIZE
    origin = complex((run.terms[0].start / run.heading).real, run.baseline) * run.heading
    terms = _unspaced_joined(run.terms) if run.heading.real < 0 else run.terms
    for term, (start, end) in zip(terms, _extents(terms, origin, step), strict=True):
        stretch = max(1, round(100 * (end - start) / (len(term.text) * SIZE * WIDTH / EM)))
        yield _Placed(term.text + " " * term.spaced, run, origin, step, start, stretch)


def _unspaced_joined(terms: Sequence[Term]) -> list[Term]:
    """So that no space which `_shown` adds comes between them."""
    joined = [terms[0]]
    for term in terms[1:]:
        if (last := joined[-1]).spaced:
            joined.append(term)
        else:
            joined[-1] = term._replace(text=last.text + term.text, start=last.start)
    return joined


def _extents(terms: Sequence[Term], origin: complex, step: complex) -> list[list[int]]:
    """Words are parted by a clear gap, and characters that have no space between them by none."""
    extents = [[round(((end - origin) / step).real) for end in (term.start, term.end)] for term in terms]
    are_lone = all(len(term.text) == 1 for term in terms)
    least = round(SIZE * (LEAST_GAP_OF_LONE if are_lone else LEAST_GAP))
    for term, this, following in zip(terms, extents, extents[1:], strict=False):
        gap = max(following[0] - this[1], least) if term.spaced else 0
        this[1] = max((this[1] + following[0] - gap) // 2, this[0] + 1)
        following[0] = this[1] + gap
    return extents


def _shown(words: Sequence[_Placed], font: Font) -> Iterator[str]:
    run, position = None, 0j
    for word, following in zip_longest(words, words[1:]):
        if word.run is not run:
            yield f"{matrix(word.step, -1j * word.step, digits=3)} {matrix(word.origin, digits=1)} Tm\n"
            run, position = word.run, 0
        move, position = word.start - position, word.start
        shown = f"{matrix(move, digits=1)} Td {word.stretch} Tz{font.encoded(word.text)}Tj"
        if not word.run.is_level:
            # Poppler takes such a span whole, though its letters slope.
            spelled = word.text.encode("utf-16-be", "replace").hex()
            shown = f"/Span<</ActualText<feff{spelled}>>>BDC {shown} EMC"
        yield shown + "\n"
        if following and _would_swap(word, following):
            aside = (1j * ASIDE * SIZE * abs(word.step) / word.step).conjugate()
            aside = complex(round(aside.real), round(aside.imag))
            position += aside
            yield f"{matrix(aside, digits=1)} Td{font.encoded(' ')}Tj\n"


def _would_swap(word: _Placed, following: _Placed) -> bool:
    """PDFium sorts words from left to right while they follow each other at one height.

    That would reverse a line that is upside down, and shuffle tilted ones. A space set aside ends the sort.
    """
    ems = (following.point - word.point) / (SIZE * abs(word.step))
    return ems.real < -LEAST_GAP and abs(ems.imag) < SAME_HEIGHT
