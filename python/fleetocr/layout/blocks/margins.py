"""Running headers and footers, and footnotes."""

from collections.abc import Iterator

from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.blocks.drafts import Draft, share_columns
from fleetocr.layout.blocks.labels import (
    CAPTION,
    FOOTNOTE_MARK,
    GLUED_MARK,
    PAGE_NUMBER,
    SECTION,
    SOURCE,
    STOCK_TITLE,
)
from fleetocr.layout.sheet import Piece, Row, rows_of
from fleetocr.results import Kind

# In ems of the body. Anything less tall is a clipping or a slide, whose margins hold only type this small.
SHORTEST_PAGE, SLIDE_MARGIN = 30, 0.7
# Shares of the page's height: its edge, its margin, and how far in a row with a page number may stand.
EDGE, MARGIN, NUMBERED_MARGIN = 0.065, 0.09, 0.16
# In ems of the body: the clear strip that parts a margin from it, and the largest type in a margin.
CLEAR, LARGEST = 0.7, 1.35
MOST_ROWS = 3
# In ems of the body. Footnotes are set smaller than this, and lie below this share of the page.
SMALL_PRINT, FOOT = 0.93, 0.5

# How far in from the page's edge something begins and ends, and the line that it is, if any.
type Depth = tuple[float, float, Piece | None]


def find_margins(
    pieces: list[Piece], others: list[Box[float]], paper: Box[float], body: Style
) -> Iterator[Draft]:
    """`others` are the page's tables, figures and listings."""
    level = [piece for piece in pieces if not piece.is_turned]
    boxes: list[tuple[Box[float], Piece | None]] = [(piece.box, piece) for piece in level]
    boxes += [(box, None) for box in others if box.height > MARGIN * paper.height]
    ends: dict[Kind, list[Depth]] = {
        "header": [(box.top - paper.top, box.bottom - paper.top, piece) for box, piece in boxes],
        "footer": [(paper.bottom - box.bottom, paper.bottom - box.top, piece) for box, piece in boxes],
    }
    for kind, depths in ends.items():
        depths.sort(key=lambda depth: depth[0])
        margin = sorted(_in_margin(depths, paper.height, body, kind), key=lambda piece: piece.index)
        for row in rows_of(margin):
            yield from (Draft.of(kind, [part]) for part in _parts(row))


def _in_margin(depths: list[Depth], height: float, body: Style, kind: Kind) -> list[Piece]:
    """The outermost bands of text, while they are clear of the rest and marginal."""
    margin: list[Piece] = []
    band: list[Piece] = []
    start = reached = 0.0
    is_short = height < SHORTEST_PAGE * body.size
    for near, far, piece in depths:
        if band and near - reached > CLEAR * body.size:
            if is_short and any(each.style.size > SLIDE_MARGIN * body.size for each in band):
                break
            depth, is_section = (start + reached) / 2 / height, kind == "header" and _is_section(band)
            if not _is_marginal(band, depth, body, may_be_numbered=not (margin or is_section)):
                break
            margin += band
            band = []
        start = start if band else near
        if (
            not piece
            or near > NUMBERED_MARGIN * height
            or (band and far - start > 1.5 * MOST_ROWS * body.size)
        ):
            break
        band.append(piece)
        reached = max(reached, far)
    return margin


def _is_marginal(band: list[Piece], depth: float, body: Style, *, may_be_numbered: bool) -> bool:
    """The further in it stands, the more it must look the part."""
    if any(CAPTION.match(piece.line.text) or _is_note(piece.line.text) for piece in band):
        return False
    words = [piece.style for piece in band if not _is_numbered(piece.line.text)]
    size = max((style.size for style in words), default=0) / body.size
    if may_be_numbered and len(words) < len(band):
        return depth < NUMBERED_MARGIN and size < LARGEST
    if depth < EDGE:
        return size < LARGEST
    is_plain = size < 1.05 and not any(style.bold for style in words)
    return depth < MARGIN and (is_plain or size < SMALL_PRINT)


def _is_note(text: str) -> bool:
    """A sentence with a raised mark before it."""
    return text[-1:] == "." and bool(GLUED_MARK.match(text))


def _is_section(band: list[Piece]) -> bool:
    """A number with a bold title close after it."""
    row = rows_of(sorted(band, key=lambda piece: piece.index))[0]
    return len(row.pieces) == 2 and row.style.bold and row.widest_gap < 2 and bool(SECTION.match(row.text))


def _is_numbered(text: str) -> bool:
    first, bar, last = text.partition("|")
    return any(PAGE_NUMBER.fullmatch(part) for part in ((first, last) if bar else (text,)))


def _parts(row: Row) -> list[Row]:
    """A title at one end of a margin and a page number at the other are two blocks."""
    return [Row([piece]) for piece in row.pieces] if row.widest_gap > 1 else [row]


def mark_running_title(drafts: list[Draft], paper: Box[float]) -> None:
    """A modest title in the margin, straight over a far larger one, is a header."""
    if len(drafts) > 1 and drafts[0].kind == drafts[1].kind == "heading":
        first, second = drafts[:2]
        in_margin = first.box.middle < paper.top + 1.2 * MARGIN * paper.height
        if (
            in_margin
            and second.style.size > LARGEST * first.style.size
            and not STOCK_TITLE.fullmatch(first.opening)
        ):
            first.kind = "header"


def mark_footnotes(drafts: list[Draft], paper: Box[float]) -> None:
    """Small print low on the page, from a mark onwards, with none of the body under it."""
    prose = [draft for draft in drafts if draft.kind == "paragraph"]
    # Footnotes may fill more of a page than its body does.
    sizes = sorted(row.style.size for draft in prose if len(draft.rows) > 1 for row in draft.rows)
    small = SMALL_PRINT * sizes[3 * len(sizes) // 4] if sizes else 0
    foot: set[Draft] = set()
    body_below: list[Box[float]] = []
    for draft in sorted(drafts, key=lambda draft: -draft.box.bottom):
        if draft.box.top < paper.top + FOOT * paper.height or len(body_below) > MOST_ROWS:
            break
        if draft.kind != "paragraph" or draft.style.size > small or SOURCE.match(draft.opening):
            body_below.append(draft.box)
        elif not any(share_columns(draft.box, box) for box in body_below):
            foot.add(draft)
    if any(FOOTNOTE_MARK.match(draft.opening) and _has_words(draft) for draft in foot):
        # What stands over the first mark ends a note from the page before, unless it is a figure's.
        before: Kind = "figure"
        for draft in drafts:
            if draft in foot and (before in ("paragraph", "footnote") or FOOTNOTE_MARK.match(draft.opening)):
                draft.kind = "footnote"
            before = draft.kind


def _has_words(draft: Draft) -> bool:
    return any(map(str.isalpha, draft.opening))
