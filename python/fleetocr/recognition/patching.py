"""Where a draft's passages lie, and the draft once they are read again. Places are shares of the line."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from fleetocr.core.protocols import Reading
from fleetocr.core.words import LAG
from fleetocr.recognition.doubt import Passage

# In heights: how much of its neighbours a passage is read with.
CONTEXT = 0.8
# The draft's share in the probability of a space that the second reading left out.
DRAFT_SHARE = 0.35
# Where the second reading overrules a character this sure, one of them erred, and neither is this sure.
DISPUTED = 0.85


class Patch(NamedTuple):
    passage: Passage
    # What is read again.
    start: float
    end: float
    # The characters between these places replace the passage.
    opening: float = -np.inf
    closing: float = np.inf


def whole(draft: Reading) -> Patch:
    return Patch(Passage(0, len(draft.text)), 0, 1)


def patch_for(draft: Reading, passage: Passage, aspect: float) -> Patch:
    def cut(inner: int, step: int) -> tuple[float, float]:
        """The middle of the gap beyond a character, and where the crop ends."""
        if not 0 <= inner + step < len(draft.text):
            return step * np.inf, step > 0
        spaced = draft.text[inner + step] == " "
        first, last = sorted([inner, inner + step * (1 + spaced)])
        edges = draft.char_spans[first : last + 1].ravel().tolist()
        middle = sum(edges) / len(edges)
        return middle, min(max(middle + (step * CONTEXT - LAG) / aspect, 0), 1)

    (opening, start), (closing, end) = cut(passage.start, -1), cut(passage.stop - 1, 1)
    return Patch(passage, start, end, opening, closing)


def within(patch: Patch, second: Reading) -> Reading:
    """The reading of a patch without its context, and with its spans measured along the whole line."""
    if patch[1:] == (0, 1, -np.inf, np.inf):
        return second
    confidences, spans, *others = second.columns
    spans = spans * (patch.end - patch.start) + patch.start
    first, last = (spans[:, 0] + spans[:, 1]).searchsorted([2 * patch.opening, 2 * patch.closing]).tolist()
    columns = [column[first:last] for column in (confidences, spans, *others)]
    return Reading.of(second.text[first:last], columns, second.missed_at_end)


def compare(draft: Reading, passage: Passage, second: Reading) -> None:
    """Note in a passage's second reading what the draft saw otherwise."""
    text = draft.text[passage.start : passage.stop]
    if text == second.text:
        return
    sure = draft.char_confidences[passage.start : passage.stop].tolist()
    for change, start, stop, first, last in SequenceMatcher(None, text, second.text).get_opcodes():
        if change in ("equal", "insert"):
            continue
        if text[start:stop] != " ":
            if max(sure[start:stop]) > DISPUTED:
                disputed = (
                    second.char_confidences[first:last]
                    if last > first
                    else second.char_confidences[max(first - 1, 0) : first + 1]
                )
                np.minimum(disputed, DISPUTED, out=disputed)
        elif 0 < first == last < len(second.text):
            second.space_before[first] += DRAFT_SHARE * max(0, sure[start] - second.space_before[first])


def patched(draft: Reading, passages: Sequence[Passage], seconds: Sequence[Reading]) -> Reading:
    parts: list[tuple[Reading, slice]] = []
    kept = 0
    for passage, second in zip(passages, seconds, strict=True):
        parts += [(draft, slice(kept, passage.start)), (second, slice(None))]
        # A passage that vanishes takes one of its spaces along.
        kept = passage.stop + (not second.text and draft.text.startswith(" ", passage.stop))
    if kept < len(draft.text):
        parts.append((draft, slice(kept, None)))
    return Reading.joined(parts)
