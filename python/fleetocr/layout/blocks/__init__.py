"""A page's headings, paragraphs, lists, tables and the rest, from its lines in reading order.

Each finder takes its lines from those that the ones before it left.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from fleetocr.core import geometry
from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.blocks.abreast import one_after_another
from fleetocr.layout.blocks.drafts import Draft, holds, share_columns, touch
from fleetocr.layout.blocks.figures import CAPTION_REACH, find_figures, find_pictures, is_part_of_picture
from fleetocr.layout.blocks.headings import mark_headings, ranks, with_numbers_joined
from fleetocr.layout.blocks.labels import CAPTION, item_marker
from fleetocr.layout.blocks.listings import find_displayed_rows, find_listings
from fleetocr.layout.blocks.margins import find_margins, mark_footnotes, mark_running_title
from fleetocr.layout.blocks.paragraphs import INDENT, joined, split_paragraphs
from fleetocr.layout.blocks.pitch import mark_fixed_pitch
from fleetocr.layout.joining import Joiner
from fleetocr.layout.sheet import PADDING, Piece, Sheet, rows_of, usual_style
from fleetocr.layout.tables import find_tables
from fleetocr.results import Block, Page, Table

# The body comes between the first and the others.
PLACES = {"header": -1, "footnote": 1, "footer": 2}
# Text that is this many times as wide as a figure is not of its column alone.
SAME_COLUMN = 1.6
# Long lines.
LEAST_PROSE = 3


def find_structure(page: Page) -> tuple[Block, ...]:
    if not page.lines:
        return ()
    sheet = Sheet(page)
    mark_fixed_pitch(free := sheet.pieces)
    found: list[Draft] = []

    def take(drafts: Iterable[Draft]) -> None:
        nonlocal free
        drafts = list(drafts)
        found.extend(drafts)
        if taken := {piece for draft in drafts for piece in draft.pieces}:
            free = [piece for piece in free if piece not in taken]

    take(find_listings(sheet, free))
    take(_tables(sheet, free, page))
    body = _body(free, sheet)
    outlines, rules = (_outside(boxes, found, body.size) for boxes in (sheet.pictures, sheet.rules))
    pictures = find_pictures(free, outlines, rules, sheet.paper, body.size)
    take(find_margins(free, [*pictures, *(draft.box for draft in found)], sheet.paper, body))
    take(find_figures(free, pictures, body))
    take(find_displayed_rows(sheet, free, body))
    body = _body(free, sheet)
    running = list(split_paragraphs(list(one_after_another(rows_of(free)))))
    for draft in running:
        if CAPTION.match(draft.opening):
            draft.kind = "caption"
    drafts = _in_order(running, found, body.size)
    flow = [draft for draft in drafts if draft.kind not in PLACES]
    mark_footnotes(flow, sheet.paper)
    mark_headings(flow, body, sheet.has_styles)
    mark_running_title(flow, sheet.paper)
    drafts = with_numbers_joined(drafts)
    _mark_items(flow)
    drafts.sort(key=lambda draft: PLACES.get(draft.kind, 0))
    return tuple(_finished(drafts, sheet, Joiner([line.text for line in page.lines])))


def _body(free: list[Piece], sheet: Sheet) -> Style:
    """That of the prose, and not of listings or of the small print in a PDF's pictures.

    Where a table leaves little but titles and small print, its own type stands for the body's.
    """
    plain = [piece for piece in free if not piece.style.monospace]
    own = [piece for piece in plain if piece.line.origin == "pdf"]
    prose = next(filter(_has_prose, (own, plain, free)), sheet.pieces)
    style = usual_style(prose)
    # Long titles over tables are no bold prose.
    return style._replace(bold=usual_style(sheet.pieces).bold) if style.bold else style


def _has_prose(pieces: list[Piece]) -> bool:
    return sum(len(piece.line.text) > 40 for piece in pieces) >= LEAST_PROSE


def _tables(sheet: Sheet, pieces: list[Piece], page: Page) -> Iterator[Draft]:
    barred = set(range(len(page.lines))) - {piece.index for piece in pieces}
    for found in find_tables(page.lines, page.graphics, PADDING, sheet.levelling, barred):
        box, taken = sheet.box_of(found.quad), [sheet.pieces[at] for at in sorted(found.taken)]
        if is_part_of_picture(box, taken, sheet):
            continue
        table = Table(found.cells)
        text = "\n".join("\t".join(row) for row in table.rows)
        yield Draft("table", rows_of(taken), box, text, table=table)


def _outside(boxes: list[Box[float]], drafts: list[Draft], em: float) -> list[Box[float]]:
    for draft in drafts:
        around = draft.box.grown(em)
        boxes = [box for box in boxes if not holds(around, box)]
    return boxes


def _in_order(running: list[Draft], others: list[Draft], em: float) -> list[Draft]:
    """By their first lines. A picture with no labels stands by its caption, or else is left out."""
    places: dict[Draft, float] = dict(zip(running, sorted(map(_first_line, running)), strict=True))
    captions = [draft for draft in running if draft.kind == "caption"]
    for draft in others:
        if draft.rows:
            above = _column_above(draft.box, places) if draft.kind == "figure" else []
            places[draft] = max(places[each] for each in above) + 0.01 if above else _first_line(draft)
        elif near := [each for each in captions if touch(each.box, draft.box, CAPTION_REACH * em)]:
            places[draft] = places[near[0]] + (0.5 if near[0].box.middle < draft.box.top else -0.5)
    return sorted(places, key=places.__getitem__)


def _column_above(box: Box[float], drafts: Iterable[Draft]) -> list[Draft]:
    """What stands over a figure, unless that spans more columns than the figure's."""
    above = [
        each
        for each in drafts
        if each.kind not in PLACES and each.box.middle < box.top and share_columns(each.box, box)
    ]
    nearest = max(above, key=lambda each: each.box.bottom, default=None)
    return above if nearest and nearest.box.width < SAME_COLUMN * box.width else []


def _first_line(draft: Draft) -> int:
    return draft.rows[0].pieces[0].index


def _mark_items(drafts: list[Draft]) -> None:
    """An item is one deeper than the last one that starts further left."""
    for is_list, group in groupby(
        drafts, lambda draft: draft.kind == "paragraph" and bool(item_marker(draft.opening))
    ):
        edges: list[float] = []
        above: Box[float] | None = None
        for draft in group if is_list else ():
            left, slack = draft.rows[0].box.left, INDENT * draft.rows[0].style.size
            if above and draft.box.top < above.top:
                edges = []
            while edges and edges[-1] > left - slack:
                edges.pop()
            edges.append(left)
            draft.kind, draft.level, above = "list_item", len(edges), draft.box


def _finished(drafts: list[Draft], sheet: Sheet, joiner: Joiner) -> Iterator[Block]:
    headings = [draft for draft in drafts if draft.kind == "heading"]
    for draft, level in zip(headings, ranks([(each.opening, each.style) for each in headings]), strict=True):
        draft.level = level
    outlines = sheet.outlines()
    for draft in drafts:
        pieces = draft.pieces
        yield Block(
            draft.kind,
            joined(draft, joiner) if draft.text is None else draft.text,
            tuple(piece.line for piece in pieces),
            sheet.levelling.quad_of(
                geometry.union([draft.box, *(outlines[piece.index] for piece in pieces)])
            ),
            draft.level,
            draft.table,
            style=draft.style if draft.kind == "heading" else None,
        )
