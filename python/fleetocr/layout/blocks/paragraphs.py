"""Where one block of running text ends and the next begins."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from fleetocr.core.scripts import is_cjk, reads_leftwards
from fleetocr.layout.blocks.drafts import Draft, share_columns
from fleetocr.layout.blocks.labels import BULLET, CAPTION, GLUED_MARK, SOURCE, is_entry, item_marker
from fleetocr.layout.joining import Joiner, ends_sentence, is_broken, splits_address
from fleetocr.layout.sheet import Row

# Sizes that differ by this factor are different types: as a PDF states them, and as they are measured.
OTHER_SIZE = {"pdf": 1.08, "ocr": 1.2}
# A step from row to row that is this many times the page's usual one, or this many ems, parts blocks.
LOOSER, WIDEST_STEP = 1.25, 2.6
# In ems: the least indent, a paragraph's usual one, and the gap that makes a row one of fields.
INDENT, FIRST_INDENT, FIELD_GAP = 0.7, 1.5, 2.5
# Of the next row's width.
SHORT_LINE = 0.7
# Of the width of a centred sentence. A row under it that is longer still begins other text.
LONG_CENTRED = 1.3
# Rows on either side that show where a column ends.
AROUND = 3
# A row of fewer words is a line of its own, and so is a centred one that is fewer ems long.
FEWEST_WORDS, LONG_LINE = 4, 28


def split_paragraphs(rows: list[Row]) -> Iterator[Draft]:
    steps = [_step(*pair) for pair in pairwise(rows)]
    wrapped = [
        step
        for step, row in zip(steps, rows[1:], strict=True)
        if row.text[:1].islower() and 0.8 < step < WIDEST_STEP
    ]
    usual = median(wrapped or [min([1.5, *(step for step in steps if step > 1)])])
    start = 0
    for at in range(1, len(rows) + 1):
        if at == len(rows) or _is_apart(rows, at, steps[at - 1], usual) or _opens_block(rows, start, at):
            yield Draft.of("paragraph", rows[start:at])
            start = at


def _step(upper: Row, lower: Row) -> float:
    """In ems."""
    return (lower.box.middle - upper.box.middle) / max(upper.style.size, lower.style.size)


def _is_apart(rows: list[Row], at: int, step: float, usual: float) -> bool:
    upper, lower = rows[at - 1], rows[at]
    # A very short last line may end before the indent of the first.
    outer = upper.box._replace(left=upper.box.left - FIRST_INDENT * upper.style.size)
    if not (
        0.4 < step < WIDEST_STEP and share_columns(outer if len(upper.text) > 40 else upper.box, lower.box)
    ):
        return True
    if _is_one_title(upper, lower):
        return False
    carries_on = runs_on(upper, lower)
    smaller, larger = sorted((upper.style.size, lower.style.size))
    # A few words are measured roughly.
    is_measured, are_bold = lower.pieces[0].line.origin == "ocr", upper.style.bold and lower.style.bold
    is_rough = is_measured and max(len(upper.text), len(lower.text)) < 25
    slack = 1.15 if (is_rough or (carries_on and is_measured) if are_bold else carries_on) else 1
    if larger > OTHER_SIZE[lower.pieces[0].line.origin] * smaller * slack:
        return True
    if carries_on:
        return step > 1.5 * LOOSER * usual
    if upper.style.bold != lower.style.bold:
        return not (upper.style.bold and _is_full(rows, at - 1) and lower.text[:1].islower())
    return step > LOOSER * usual


def _is_one_title(upper: Row, lower: Row) -> bool:
    """A poster sets a title's lines in bold capitals, close and centred, each in the size that fits it."""
    smaller, larger = sorted((upper.style.size, lower.style.size))
    return (
        all(row.style.bold and row.text.isupper() for row in (upper, lower))
        and OTHER_SIZE["ocr"] < larger / smaller < 1.5
        and lower.box.top - upper.box.bottom < smaller / 4
        and abs(upper.box.centre - lower.box.centre) < smaller / 2
    )


def runs_on(upper: Row, lower: Row) -> bool:
    """A sentence plainly carries on."""
    return splits_address(upper.text, lower.text) or (
        lower.text[:1].islower()
        and not ends_sentence(upper.text)
        and not item_marker(lower.text)
        and upper.box.width > 0.7 * lower.box.width
    )


def _opens_block(rows: list[Row], start: int, at: int) -> bool:
    upper, lower = rows[at - 1], rows[at]
    if BULLET.match(lower.text) and lower.text[0] not in "-–—":
        return True
    in_item, finished = item_marker(rows[start].text), ends_sentence(upper.text)
    shift = (
        upper.box.right - lower.box.right if reads_leftwards(upper.text) else lower.box.left - upper.box.left
    )
    indent = shift / lower.style.size
    if item_marker(lower.text) or CAPTION.match(lower.text) or SOURCE.match(lower.text):
        level_with_item = in_item and lower.box.left < rows[start].box.left + INDENT * lower.style.size
        if finished or level_with_item or abs(indent) > INDENT or not _is_full(rows, at - 1):
            return True
    if runs_on(upper, lower) or is_broken(upper.text):
        return False
    if _are_centred(upper, lower):
        return upper.text[-1] == "." and lower.box.width > LONG_CENTRED * upper.box.width
    if at - start == 1 and not in_item and _is_title_line(upper, lower):
        return True
    if at - start > 1 and abs(indent) > INDENT:
        return True
    return (finished or (bool(in_item) and indent < INDENT)) and not _is_full(rows, at - 1)


def _is_title_line(upper: Row, lower: Row) -> bool:
    """A short first line over a long one that starts afresh."""
    return (
        upper.box.width < SHORT_LINE * lower.box.width
        and len(lower.text) > 40
        and upper.text[-1:].isalnum()
        and not CAPTION.match(upper.text)
        and upper.box.right < lower.box.right - 4 * upper.style.size
    )


def _is_full(rows: list[Row], at: int) -> bool:
    """Whether the next row's first word would not have fitted on this one."""
    row, following = rows[at], rows[at + 1]
    near = rows[max(0, at - AROUND) : at + AROUND + 1]
    column = [row.box, *(other.box for other in near if share_columns(other.box, row.box))]
    if reads_leftwards(row.text):
        room = row.box.left - min(box.left for box in column)
    else:
        room = max(box.right for box in column) - row.box.right
    letters = 1 if is_cjk(following.text[:1]) else len(following.text.partition(" ")[0])
    return room < (letters + 3) * following.box.width / max(len(following.text), 1)


def joined(draft: Draft, joiner: Joiner) -> str:
    rows, is_one_line = draft.rows, draft.kind in ("heading", "caption")
    parts = (
        joiner.before(upper.text, lower.text) if is_one_line or _wraps(rows, at) else upper.text + "\n"
        for at, (upper, lower) in enumerate(pairwise(rows))
    )
    text = "".join(parts) + rows[-1].text
    return GLUED_MARK.sub(r"\g<0> ", text) if draft.kind == "footnote" else text


def _wraps(rows: list[Row], at: int) -> bool:
    """Whether a row ends only for lack of room. Those of an address, a form or a bill keep their breaks."""
    upper, lower = rows[at], rows[at + 1]
    if is_broken(upper.text):
        return True
    # A term's description hangs under its own first line.
    hangs = abs(lower.box.left - upper.pieces[-1].box.left) < INDENT * lower.style.size
    has_field = upper.widest_gap > FIELD_GAP and len(upper.pieces[0].line.text) > 3
    if lower.widest_gap > FIELD_GAP or (has_field and not (hangs and runs_on(upper, lower))):
        return False
    if runs_on(upper, lower):
        return True
    is_long = upper.text.count(" ") >= FEWEST_WORDS - 1 or (
        is_cjk(upper.text) and len(upper.text) > 2 * FEWEST_WORDS
    )
    is_centred = _are_centred(upper, lower) and upper.box.width < LONG_LINE * upper.style.size
    return is_long and not is_centred and _is_full(rows, at) and not _ends_in_number(upper, lower)


def _are_centred(upper: Row, lower: Row) -> bool:
    slack = INDENT * lower.style.size
    return abs(upper.box.centre - lower.box.centre) < slack < abs(upper.box.left - lower.box.left)


def _ends_in_number(*rows: Row) -> bool:
    """As the entries of an index or of a bill do."""
    return all(row.text[-1:].isdigit() or is_entry(row) for row in rows)
