"""Which blocks are headings, and their ranks."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from fleetocr.core.appearance import Style
from fleetocr.layout.blocks.drafts import Draft, share_columns, touch
from fleetocr.layout.blocks.labels import BULLET, SECTION, SOURCE, STOCK_TITLE, is_entry, item_marker
from fleetocr.layout.overlays import lies_over

MOST_ROWS, MOST_WORDS = 3, 16
# In ems of the body: type that is larger, as a PDF states it, as pixels show it and as quads alone do.
LARGER = {"pdf": 1.1, "ocr": 1.15, None: 1.35}
# In ems of the body. A title in type this large may be a whole sentence.
DISPLAY = 1.4
# In ems of the body. Type this large is a title even with nothing under it.
TITLE = 1.8
# In ems of the body. No heading is set smaller.
SMALLER = 0.85
# In ems.
WIDEST_SPACE = 1.2
# Of the prose under it, the width of a title that nothing else marks.
SHORT = 0.75
# Where the text under it is smaller than the body, a title is this many times as large.
OVER_SMALL_PRINT = 1.18
LEAST_ENTRIES = 4
# A paragraph of fewer letters may be a label. In ems, how far under a heading is close.
SUBSTANCE, CLOSE = 16, 3
NUMBER_ALONE = re.compile(r"(?:\d{1,2}|[IVX]{1,4}|[A-Z])\.?")
NOT_IN_TITLES = re.compile(r"^[*†]|=|://|@|_{3}|www\.")
# Sizes within this factor are of one rank.
SAME_RANK = 1.1
DEEPEST = 6


def mark_headings(drafts: list[Draft], body: Style, has_styles: bool) -> None:
    rows = [row for draft in drafts if draft.kind == "paragraph" for row in draft.rows]
    is_index = sum(map(is_entry, rows)) > max(LEAST_ENTRIES, len(rows) / 2)
    has_title, is_own = False, any(_origin(draft) == "pdf" and len(draft.rows) > 1 for draft in drafts)
    for at, draft in enumerate(drafts):
        if draft.kind != "paragraph" or len(draft.rows) > MOST_ROWS:
            continue
        text = " ".join(row.text for row in draft.rows)
        if not _reads_as_title(draft, text, body):
            continue
        before, after = drafts[at - 1] if at else None, drafts[at + 1] if at + 1 < len(drafts) else None
        if any(other and _is_crowded_by(draft, other) for other in (before, after)):
            continue
        if draft.style.size > TITLE * body.size and lies_over(draft.box, [row.box for row in rows]):
            continue
        origin = _origin(draft) if has_styles else None
        if is_own and origin == "ocr" and not _heads_own_text(draft, before, after):
            continue
        is_larger = draft.style.size > LARGER[origin] * body.size
        # On a sparse page, most of the text may be its title.
        if after and not before and draft.style.size >= body.size:
            is_larger |= draft.style.size > DISPLAY * after.style.size if after.rows else False
        if after and STOCK_TITLE.fullmatch(text) and not (is_index and has_title):
            draft.kind = "heading"
        elif is_index and (has_title or is_entry(draft.rows[-1])):
            # A table of contents has one heading. The rest are entries, however they are set.
            continue
        elif is_larger or (
            after and (_is_bolder(draft, body) or _stands_over_prose(draft, before, after, body))
        ):
            draft.kind = "heading"
        has_title |= draft.kind == "heading"
    _unmark_idle(drafts, body)


def _origin(draft: Draft) -> str | None:
    return draft.rows[0].pieces[0].line.origin if draft.rows else None


def _heads_own_text(draft: Draft, before: Draft | None, after: Draft | None) -> bool:
    """Among a PDF's own text, most words from pixels are a picture's or a formula's. A title may be too."""
    if before and before.kind == "figure" and touch(before.box, draft.box, draft.style.size):
        return False
    return bool(
        after and _origin(after) == "pdf" and after.kind != "caption" and _is_close_over(draft, after)
    )


def _is_over(draft: Draft, other: Draft) -> bool:
    return share_columns(draft.box, other.box) and draft.box.middle < other.box.middle


def _is_close_over(draft: Draft, other: Draft) -> bool:
    reach = CLOSE * max(draft.style.size, other.style.size)
    return _is_over(draft, other) and other.box.top - draft.box.bottom < reach


def _heads_something(draft: Draft, rest: Iterable[Draft]) -> bool:
    """Words stand under it, or something of substance comes before the next heading."""
    for other in rest:
        if other.kind == "heading":
            return _is_close_over(draft, other)
        letters = sum(map(str.isalpha, other.opening)) if other.kind == "paragraph" else SUBSTANCE
        if other.kind != "footnote" and (letters >= SUBSTANCE or (letters and _is_over(draft, other))):
            return True
    return False


def _unmark_idle(drafts: list[Draft], body: Style) -> None:
    """A heading heads something. One that does not is a label, and several alike in a row are a list."""
    idle = [
        draft
        for at, draft in enumerate(drafts[1:], 1)
        if draft.kind == "heading"
        and draft.style.size < TITLE * body.size
        and not _depth(draft.opening)
        and not _heads_something(draft, drafts[at + 1 : at + 1 + MOST_ROWS])
    ]
    for draft in idle:
        draft.kind = "paragraph"
    for is_heading, group in groupby(drafts, lambda draft: draft.kind == "heading"):
        run = list(group) if is_heading else []
        for alike in zip(run, run[1:], run[2:], strict=False):
            sizes = [draft.style.size for draft in alike]
            if max(sizes) < min(SAME_RANK * min(sizes), DISPLAY * body.size) and not _deepens(alike):
                for draft in alike:
                    draft.kind = "paragraph"


def _deepens(headings: Sequence[Draft]) -> bool:
    """As 2, 2.1 and 2.1.1 do."""
    return len({_depth(draft.opening) for draft in headings}) > 1


def _depth(text: str) -> int | None:
    return section[1].count(".") if (section := SECTION.match(text)) else None


def _reads_as_title(draft: Draft, text: str, body: Style) -> bool:
    if (
        BULLET.match(text)
        or SOURCE.match(text)
        or draft.rows[0].pieces[0].is_turned
        or NOT_IN_TITLES.search(text)
    ):
        return False
    words = text[section.end() :] if (section := SECTION.match(text)) else text
    if sum(map(str.isalpha, words)) < max(3 if words.isascii() else 2, len(words) / 2):
        return False
    # Only its number may stand apart from a title. Other gaps are those of fields or of a formula.
    if any(row.widest_gap > WIDEST_SPACE and (len(row.pieces) > 2 or not section) for row in draft.rows):
        return False
    if draft.style.size > DISPLAY * body.size:
        return (
            text.count(" ") < 2 * MOST_WORDS
            and text[-1] not in ",;"
            and not (text[0].islower() and text[-1] == ".")
        )
    is_strong = draft.style.bold and draft.style.size > LARGER["ocr"] * body.size
    is_section = draft.style.bold and section and text.count(" ") < MOST_WORDS / 2
    may_stop = (
        text.isupper() or STOCK_TITLE.fullmatch(text) or is_section or (is_strong and len(draft.rows) == 1)
    )
    is_sentence = text[-1] in ".,;。" and not may_stop
    # A reference manual's headings are names from programs.
    is_name = (is_strong and " " not in text) or (
        _depth(text) and draft.style.size > LARGER["ocr"] * body.size
    )
    is_small = next(filter(str.isalpha, text)).islower() and not is_name
    return text.count(" ") < MOST_WORDS and not is_sentence and not is_small


def _is_crowded_by(draft: Draft, other: Draft) -> bool:
    """As the parts of a formula are."""
    box = draft.box
    is_level = other.box.top < box.middle < other.box.bottom or box.top < other.box.middle < box.bottom
    return (
        other.kind == "paragraph"
        and len(other.opening) > 2
        and len(other.rows) <= MOST_ROWS
        and is_level
        and touch(box, other.box, draft.style.size)
    )


def _is_bolder(draft: Draft, body: Style) -> bool:
    return (
        all(row.style.bold for row in draft.rows) and not body.bold and draft.style.size > SMALLER * body.size
    )


def _stands_over_prose(draft: Draft, before: Draft | None, after: Draft, body: Style) -> bool:
    """In the body's own weight and size, a title is a line apart, and is written or placed as one."""
    text, box, em = draft.opening, draft.box, body.size
    opens_prose = after.kind == "paragraph" and len(after.opening) > 30 and not after.opening[0].islower()
    section = SECTION.match(text)
    if section and text.isupper() and after.kind in ("table", "figure", "caption"):
        return True
    if len(draft.rows) > 2 or draft.style.size < SMALLER * em or not opens_prose or text[-1] in ".!:：":
        return False
    if before and before.kind in ("figure", "caption") and touch(box, before.box, em):
        return False
    is_under = before and share_columns(before.box, box) and before.box.top < box.top
    above, below = box.top - before.box.bottom if before and is_under else 2 * em, after.box.top - box.bottom
    if above < em / 3 or not -em / 2 < below < 3 * em or not share_columns(box, after.box):
        return False
    if draft.style.size > OVER_SMALL_PRINT * after.style.size and below < em:
        return True
    if len(draft.rows) > 1:
        return False
    if text.isupper() or (draft.style.italic and not body.italic) or (section and "." in section[1]):
        return True
    is_short = box.width < SHORT * after.box.width and len(after.rows) > 1 and not item_marker(after.opening)
    return is_short and (_is_in_title_case(text) or above > below + em / 3)


def _is_in_title_case(text: str) -> bool:
    return not any(word[0].islower() for word in text.split() if len(word) > 4)


def with_numbers_joined(drafts: list[Draft]) -> list[Draft]:
    """A chapter's number, in large type on a line of its own, opens the heading under it."""
    joined: list[Draft] = []
    for draft in drafts:
        if joined and draft.kind == "heading" and _numbers(joined[-1], draft):
            draft = Draft.of("heading", joined.pop().rows + draft.rows)
        joined.append(draft)
    return joined


def _numbers(draft: Draft, heading: Draft) -> bool:
    is_large = draft.kind == "paragraph" and draft.style.size > SMALLER * heading.style.size
    return (
        (is_large or draft.kind == "heading")
        and len(draft.rows) == 1
        and NUMBER_ALONE.fullmatch(draft.opening) is not None
        and _is_close_over(draft, heading)
    )


def ranks(headings: Sequence[tuple[str, Style]]) -> list[int]:
    """Larger type ranks higher. In one size, a shorter section number does."""
    tiers: dict[float, int] = {}
    tier, top = -1, float("inf")
    for size in sorted({style.size for _, style in headings}, reverse=True):
        if size * SAME_RANK < top:
            tier, top = tier + 1, size
        tiers[size] = tier
    depths = [_depth(text) for text, _ in headings]
    # Sections of one depth are of one rank, however their sizes were measured.
    tier_of_depth: dict[int, int] = {}
    for depth, (_, style) in zip(depths, headings, strict=True):
        if depth is not None:
            tier_of_depth[depth] = min(tier_of_depth.get(depth, tier), tiers[style.size])
    numbered = {
        depth: (max(t for d, t in tier_of_depth.items() if d <= depth), depth) for depth in tier_of_depth
    }
    # A title with no number ranks with the highest sections of its size.
    unnumbered = {key[0]: key for key in sorted(numbered.values(), reverse=True)}
    keys = [
        unnumbered.get(tiers[style.size], (tiers[style.size], 0)) if depth is None else numbered[depth]
        for depth, (_, style) in zip(depths, headings, strict=True)
    ]
    levels = {key: min(level, DEEPEST) for level, key in enumerate(sorted(set(keys)), 1)}
    return [levels[key] for key in keys]
