"""Pictures, with the labels in and around them."""

from collections.abc import Iterator
from itertools import groupby

from fleetocr.core import geometry
from fleetocr.core.appearance import Style
from fleetocr.core.geometry import Box
from fleetocr.layout.blocks.drafts import Draft, holds, share_columns, touch
from fleetocr.layout.blocks.labels import CAPTION, FIGURE_CAPTION, SOURCE
from fleetocr.layout.sheet import Piece, Sheet, rows_of
from fleetocr.layout.tables.wording import SUBSECTION

# In ems: the parts of one picture lie this close, and so do its labels; and a picture's least side.
NEAR, LABEL_REACH, LEAST_SIDE = 1.5, 1.8, 3
# In ems, between a picture and its caption.
CAPTION_REACH = 4
# Of the page. A larger picture is its background.
BACKGROUND = 0.7
# A frame or a band is a box of text if phrases cover this share of it, or any text this share.
MOST_PROSE, MOST_TEXT = 0.07, 0.3
# In ems of the body. A label beside a picture is no longer, and its type is no larger.
LONGEST_LABEL, LARGEST_LABEL = 16, 1.1
# In ems of the body. A bullet in type this large is a list's, and no legend's.
LIST_TYPE = 0.85
# In ems of the body. Words this large are a title, even on a picture.
TITLE = 1.6
# Of its width. The title of an axis is centred this well under its chart.
CENTRED = 0.08
# A chart that is drawn in straight strokes has this many upright ones.
LEAST_BARS = 6
# Of a picture. What looks like a table and covers less is a part of it.
SMALL_PART = 0.55
# So is one that has less than this share of the lines in a picture that is captioned as a figure.
MOST_LABELS = 0.8
# Only the largest outlines are looked at, so that the time stays in step with the page's text.
MOST_OUTLINES = 64


def find_pictures(
    pieces: list[Piece], outlines: list[Box[float]], rules: list[Box[float]], paper: Box[float], em: float
) -> list[Box[float]]:
    is_chart = sum(rule.height > max(rule.width, em) for rule in rules) >= LEAST_BARS
    captions = _captions(pieces)
    if not (outlines or is_chart or (captions and rules)):
        return []
    texts = [(p.box.centre, p.box.middle, p.box.area, p) for p in pieces]

    def is_picture(box: Box[float]) -> bool:
        left, top, right, bottom = box
        inside = [(area, p) for x, y, area, p in texts if top < y < bottom and left < x < right]
        if box.area >= BACKGROUND * paper.area:
            return False
        # A screenshot or a diagram may be full of words, but they are smaller than the body's.
        if _is_over_any(box, captions, em) and not any(
            _is_phrase(p) and _is_text_size(p, em) for _, p in inside
        ):
            return True
        return (
            sum(area for area, _ in inside) <= MOST_TEXT * box.area
            and sum(area for area, p in inside if _is_text(p, em)) <= MOST_PROSE * box.area
        )

    parts = _largest(outlines)
    if is_chart or captions:
        frames = (box for box in _merged(_largest(rules), em / 2) if min(box.width, box.height) > em)
        parts += (box for box in frames if is_chart or _is_over_any(box, captions, em))
    wholes = _merged(list(filter(is_picture, parts)), NEAR * em)
    return [box for box in wholes if min(box.width, box.height) >= LEAST_SIDE * em and is_picture(box)]


def _captions(pieces: list[Piece]) -> list[Box[float]]:
    return [piece.box for piece in pieces if FIGURE_CAPTION.match(piece.line.text)]


def _is_over_any(box: Box[float], captions: list[Box[float]], em: float) -> bool:
    return any(
        0 < each.middle - box.bottom < CAPTION_REACH * em and share_columns(box, each) for each in captions
    )


def is_part_of_picture(box: Box[float], pieces: list[Piece], sheet: Sheet) -> bool:
    """Some labels of a diagram or a screenshot may line up as a table's cells do."""
    if any(piece.line.origin == "pdf" for piece in pieces):
        return False
    around = [picture for picture in sheet.pictures if holds(picture, box)]
    outer = max(around, key=lambda picture: picture.area, default=box)
    if not box.area < outer.area < BACKGROUND * sheet.paper.area:
        return False
    inside = [piece for piece in sheet.pieces if holds(outer, piece.box)]
    is_figure = len(pieces) < MOST_LABELS * len(inside) and _is_over_any(
        outer, _captions(sheet.pieces), pieces[0].style.size
    )
    return (is_figure or box.area < SMALL_PART * outer.area) and sum(
        piece.box.area for piece in inside if _is_phrase(piece)
    ) <= MOST_PROSE * outer.area


def find_figures(pieces: list[Piece], pictures: list[Box[float]], body: Style) -> Iterator[Draft]:
    if not pictures:
        return
    free, in_prose = _sifted(pieces)
    in_prose.update(_in_marked_rows(pieces, body))
    for picture in pictures:
        labels = {piece for piece in free if holds(picture, piece.box) and not _is_title(piece, body)}
        nearby = [piece for piece in free if piece not in in_prose and _may_label(piece, picture, body)]
        box = geometry.union([picture, *(piece.box for piece in labels)])
        # The numbers of an axis, then its title, then a legend.
        for _ in range(3):
            reach = box.grown(LABEL_REACH * body.size)
            labels.update(piece for piece in nearby if touch(reach, piece.box))
            box = geometry.union([box, *(piece.box for piece in labels)])
        rows = rows_of(piece for piece in free if piece in labels)
        free = [piece for piece in free if piece not in labels]
        yield Draft("figure", rows, box, "\n".join(row.text for row in rows))


def _sifted(pieces: list[Piece]) -> tuple[list[Piece], set[Piece]]:
    """The lines that are of no caption, and those that carry on a caption or prose from straight above."""
    free, in_prose = [], set()
    # The last row so far of a caption or of prose.
    last: Box[float] | None = None
    for piece in pieces:
        text, box = piece.line.text, piece.box
        if CAPTION.match(text) or SOURCE.match(text):
            last = box
            continue
        free.append(piece)
        if last and last.top < box.middle < last.bottom and touch(last, box, box.height):
            in_prose.add(piece)
            last = geometry.union([last, box])
        elif last and touch(last._replace(bottom=last.bottom + 0.6 * box.height), box):
            in_prose.add(piece)
            last = box
        else:
            last = box if text.count(" ") > 4 and _is_phrase(piece) else None
    return free, in_prose


def _in_marked_rows(pieces: list[Piece], body: Style) -> Iterator[Piece]:
    """The items of lists, and the titles of sections with their numbers."""
    for _, level in groupby(pieces, lambda piece: piece.line.row):
        row = list(level)
        is_title = len(row) == 2 and SUBSECTION.match(f"{row[0].line.text} {row[1].line.text}")
        if (is_title or row[0].line.text.startswith("•")) and row[-1].style.size > LIST_TYPE * body.size:
            yield from row


def _is_text(piece: Piece, em: float) -> bool:
    """Labels are single words, or else smaller than the body."""
    text = piece.line.text
    return _is_phrase(piece) or (
        " " in text and text[:2].isalpha() and len(text) > 12 and _is_text_size(piece, em)
    )


def _is_text_size(piece: Piece, em: float) -> bool:
    return piece.style.size > 0.95 * em


def _is_title(piece: Piece, body: Style) -> bool:
    return (
        piece.style.size > TITLE * body.size
        and sum(map(str.isalpha, piece.line.text)) > 6
        and not piece.is_turned
    )


def _is_phrase(piece: Piece) -> bool:
    text = piece.line.text
    return not piece.is_turned and text.count(" ") >= 3 and 2 * sum(map(str.isalpha, text[:20])) > 20


def _may_label(piece: Piece, picture: Box[float], body: Style) -> bool:
    box, style = piece.box, piece.style
    if piece.is_turned or not any(map(str.isalpha, piece.line.text)):
        return box.width < 2 * picture.width
    if box.top > picture.middle and abs(box.centre - picture.centre) < CENTRED * picture.width:
        return box.width < 0.6 * picture.width
    is_modest = style.size < (0.9 if style.bold else LARGEST_LABEL) * body.size
    return is_modest and box.width < LONGEST_LABEL * body.size and piece.line.text[-1:] not in ".:"


def _largest(boxes: list[Box[float]]) -> list[Box[float]]:
    return sorted(boxes, key=lambda box: -box.width - box.height)[:MOST_OUTLINES]


def _merged(boxes: list[Box[float]], gap: float) -> list[Box[float]]:
    merged: list[Box[float]] = []
    for box in boxes:
        while near := [other for other in merged if touch(other, box, gap)]:
            merged = [other for other in merged if other not in near]
            box = geometry.union([box, *near])
        merged.append(box)
    return merged
