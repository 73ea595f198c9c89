"""Which blocks are headings, and their ranks."""

from collections.abc import Sequence

from fleetocr.core.appearance import Style
from fleetocr.layout.blocks.drafts import Draft, share_columns
from fleetocr.layout.blocks.labels import BULLET, SECTION
from fleetocr.layout.joining import ends_sentence

MOST_ROWS, MOST_WORDS = 3, 16
# In ems of the body: type that is larger, as a PDF states it, as pixels show it and as quads alone do.
LARGER = {"pdf": 1.1, "ocr": 1.17, None: 1.35}
# In ems of the body. A title in type this large may be a whole sentence.
DISPLAY = 1.4
# Sizes within this factor are of one rank.
SAME_RANK = 1.1
DEEPEST = 6


def mark_headings(drafts: list[Draft], body: Style, has_styles: bool) -> None:
    for at, draft in enumerate(drafts):
        if draft.kind == "paragraph" and _reads_as_title(draft, body):
            before, after = drafts[at - 1] if at else None, drafts[at + 1] if at + 1 < len(drafts) else None
            if _stands_out(draft, before, after, body, has_styles):
                draft.kind = "heading"


def _reads_as_title(draft: Draft, body: Style) -> bool:
    if len(draft.rows) > MOST_ROWS or BULLET.match(draft.opening) or draft.rows[0].pieces[0].is_turned:
        return False
    text = " ".join(row.text for row in draft.rows)
    letters = sum(map(str.isalpha, text))
    if letters < max(2 if not text.isascii() else 3, len(text) / 2) or "=" in text or "://" in text:
        return False
    if any(row.widest_gap > 3 for row in draft.rows) and not SECTION.match(text):
        return False
    if draft.style.size > DISPLAY * body.size:
        return text.count(" ") < 2 * MOST_WORDS and text[-1] not in ",;"
    is_sentence = text[-1] in ".,;" and not text.isupper()
    return text.count(" ") < MOST_WORDS and not is_sentence and not text[0].islower()


def _stands_out(
    draft: Draft, before: Draft | None, after: Draft | None, body: Style, has_styles: bool
) -> bool:
    style, text = draft.style, draft.opening
    origin = draft.rows[0].pieces[0].line.origin if has_styles else None
    if style.size > LARGER[origin] * body.size:
        return True
    if after is None or style.size < 0.85 * body.size:
        return False
    if style.bold and not body.bold:
        return True
    # In the body's own weight and size, it must stand alone over running text.
    opens_prose = len(after.opening) > 30 and after.kind == "paragraph" and not after.opening[0].islower()
    is_clear = (
        before is None
        or not share_columns(before.box, draft.box)
        or draft.box.top - before.box.bottom > 0.5 * body.size
    )
    section = SECTION.match(text)
    is_marked = text.isupper() or (style.italic and not body.italic) or bool(section and "." in section[1])
    return len(draft.rows) == 1 and opens_prose and is_clear and is_marked and not ends_sentence(text)


def ranks(headings: Sequence[tuple[str, Style]]) -> list[int]:
    """Larger type ranks higher. In one size, a shorter section number does, and then bold type."""
    tiers: dict[float, int] = {}
    tier, top = -1, float("inf")
    for size in sorted({style.size for _, style in headings}, reverse=True):
        if size * SAME_RANK < top:
            tier, top = tier + 1, size
        tiers[size] = tier
    depths = [section[1].count(".") if (section := SECTION.match(text)) else None for text, _ in headings]
    # Sections of one depth are of one rank, however their sizes were measured.
    tier_of_depth: dict[int, int] = {}
    for depth, (_, style) in zip(depths, headings, strict=True):
        if depth is not None:
            tier_of_depth[depth] = min(tier_of_depth.get(depth, tier), tiers[style.size])
    keys = [
        (tiers[style.size], 0)
        if depth is None
        else (max(t for d, t in tier_of_depth.items() if d <= depth), depth)
        for depth, (_, style) in zip(depths, headings, strict=True)
    ]
    levels = {key: min(level, DEEPEST) for level, key in enumerate(sorted(set(keys)), 1)}
    return [levels[key] for key in keys]
