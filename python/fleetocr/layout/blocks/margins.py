"""Running headers and footers, and footnotes."""

from collections.abc import Iterator
from typing import TypeAlias

from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.blocks.drafts import Draft, share_columns
from fleetocr.layout.blocks.labels import CAPTION, FOOTNOTE_MARK, PAGE_NUMBER, SOURCE
from fleetocr.layout.sheet import Piece, Row, rows_of
from fleetocr.results import Kind

# In ems. Anything less tall is a clipping, which has no margins.
SHORTEST_PAGE = 30
# Shares of the page's height: the margin, and how far in a row with a page number may stand.
MARGIN, NUMBERED_MARGIN = 0.085, 0.16
# In ems of the body: the clear strip that parts a margin from it, and the largest type in a margin.
CLEAR, LARGEST = 0.7, 1.2
MOST_ROWS = 3
# In ems of the body. Footnotes are set smaller than this, and lie below this share of the page.
SMALL_PRINT, FOOT = 0.93, 0.5

# How far in from the page's edge something begins and ends, and the line that it is, if any.
Depth: TypeAlias = tuple[float, float, Piece | None]


def find_margins(
    pieces: list[Piece], others: list[Box[float]], paper: Box[float], body: Style
) -> Iterator[Draft]:
    """`others` are the page's tables, figures and listings."""
    if paper.height < SHORTEST_PAGE * body.size:
        return
    level = [piece for piece in pieces if not piece.is_turned]
    boxes: list[tuple[Box[float], Piece | None]] = [(piece.box, piece) for piece in level]
    boxes += [(box, None) for box in others if box.height > MARGIN * paper.height]
    ends: dict[Kind, list[Depth]] = {
        "header": [(box.top - paper.top, box.bottom - paper.top, piece) for box, piece in boxes],
        "footer": [(paper.bottom - box.bottom, paper.bottom - box.top, piece) for box, piece in boxes],
    }
    for kind, depths in ends.items():
        depths.sort(key=lambda depth: depth[0])
        margin = sorted(_in_margin(depths, paper.height, body), key=lambda piece: piece.index)
        for row in rows_of(margin):
            yield from (Draft.of(kind, [part]) for part in _parts(row))


def _in_margin(depths: list[Depth], height: float, body: Style) -> list[Piece]:
    """The outermost bands of text, while they are near the edge, in modest type and clear of the rest."""
    margin: list[Piece] = []
    band: list[Piece] = []
    reached = 0.0
    for near, far, piece in depths:
        if band and near - reached > CLEAR * body.size:
            numbered = not margin and any(_is_numbered(each.line.text) for each in band)
            middle = reached - band[-1].box.height / 2
            if middle > (NUMBERED_MARGIN if numbered else MARGIN) * height or not _is_modest(band, body):
                break
            margin += band
            band = []
        if (
            not piece
            or near > NUMBERED_MARGIN * height
            or (band and far - depths[len(margin)][0] > 1.5 * MOST_ROWS * body.size)
        ):
            break
        band.append(piece)
        reached = max(reached, far)
    return margin


def _is_numbered(text: str) -> bool:
    first, bar, last = text.partition("|")
    return any(PAGE_NUMBER.fullmatch(part) for part in ((first, last) if bar else (text,)))


def _is_modest(band: list[Piece], body: Style) -> bool:
    return not any(
        (piece.style.size > LARGEST * body.size and not _is_numbered(piece.line.text))
        or CAPTION.match(piece.line.text)
        for piece in band
    )


def _parts(row: Row) -> list[Row]:
    """A title at one end of a margin and a page number at the other are two blocks."""
    return [Row([piece]) for piece in row.pieces] if row.widest_gap > 1 else [row]


def mark_footnotes(drafts: list[Draft], paper: Box[float], body: Style) -> None:
    """Small print low on the page, from a mark onwards, with none of the body under it."""
    foot: list[Draft] = []
    body_below: list[Box[float]] = []
    for draft in sorted(drafts, key=lambda draft: -draft.box.bottom):
        if draft.box.top < paper.top + FOOT * paper.height or len(body_below) > MOST_ROWS:
            break
        if draft.kind not in ("paragraph", "list_item") or draft.style.size > SMALL_PRINT * body.size:
            body_below.append(draft.box)
        elif not any(share_columns(draft.box, box) for box in body_below):
            foot.append(draft)
    marked = False
    for draft in reversed(foot):
        marked |= bool(FOOTNOTE_MARK.match(draft.opening)) and any(map(str.isalpha, draft.opening))
        if marked and not SOURCE.match(draft.opening):
            draft.kind = "footnote"
