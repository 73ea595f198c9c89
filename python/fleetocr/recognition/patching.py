"""Where a draft's passages lie, and the draft once they are read again. Places are shares of the line."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from fleetocr.core.protocols import Reading
from fleetocr.core.words import LAG
from fleetocr.recognition.doubt import Passage
from fleetocr.recognition.splicing import placed

# In heights: how much of its neighbours a passage is read with.
CONTEXT = 0.8
# The draft's share in the vote where the second reading is torn, or left out a space.
DRAFT_SHARE = 0.3
# Where the second reading overrules a character this sure, one of them erred, and neither is this sure.
DISPUTED = 0.85
# A drafted character stands if the second reading, which passed it over, still gave it this probability.
CLEAR_TRACE = 0.15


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
    second = placed(second, patch.start, patch.end)
    sums = [start + end for start, end in second.char_spans.tolist()]
    first, last = bisect_left(sums, 2 * patch.opening), bisect_left(sums, 2 * patch.closing)
    return Reading.of(second.text[first:last], second.table[first:last], second.missed_at_end)


def reconciled(draft: Reading, passage: Passage, second: Reading) -> Reading:
    """A passage's second reading, with what the draft saw otherwise."""
    text = draft.text[passage.start : passage.stop]
    if text == second.text:
        return second
    if (lost := _nearly_read(text, second)) is not None:
        kept = Reading.of(text, draft.table[passage.start : passage.stop].copy(), second.missed_at_end)
        kept.char_confidences[lost] = min(kept.char_confidences[lost], DISPUTED)
        return kept
    sure = draft.char_confidences[passage.start : passage.stop].tolist()
    letters, second = list(second.text), second.copy()
    confidences, space_before = second.char_confidences, second.space_before
    runner_up, its_probability = second.runner_up, second.runner_up_probability
    for start, stop, first, last in overruled(text, second.text):
        drafted = text[start:stop]
        if drafted == " ":
            if 0 < first == last < len(letters):
                space_before[first] += DRAFT_SHARE * max(0, sure[start] - space_before[first])
            continue
        if last - first == 1 and runner_up[first] == drafted:
            own = (1 - DRAFT_SHARE) * confidences[first]
            pooled = (1 - DRAFT_SHARE) * its_probability[first] + DRAFT_SHARE * sure[start]
            if sure[start] > DISPUTED and pooled > own:
                letters[first], runner_up[first] = drafted, letters[first]
                confidences[first], its_probability[first] = pooled, own
            elif sure[start] > DISPUTED:
                # Its neighbours may yet decide for the draft.
                its_probability[first] = pooled
        if max(sure[start:stop]) > DISPUTED:
            disputed = np.s_[first:last] if last > first else np.s_[max(first - 1, 0) : first + 1]
            confidences[disputed] = confidences[disputed].clip(max=DISPUTED)
    return Reading.of("".join(letters), second.table, second.missed_at_end)


def overruled(drafted: str, second: str) -> Iterator[tuple[int, int, int, int]]:
    """Each stretch of the draft that the second reading drops or changes, and its own stretch there."""
    # The matcher is slow, and most pairs differ in one place.
    same = _common_start(drafted, second)
    drafted, second = drafted[same:], second[same:]
    end = -_common_start(drafted[::-1], second[::-1]) or None
    for change, start, stop, first, last in SequenceMatcher(None, drafted[:end], second[:end]).get_opcodes():
        if change in ("delete", "replace"):
            yield same + start, same + stop, same + first, same + last


def _common_start(text: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, text, other, strict=False)))


def _nearly_read(drafted: str, second: Reading) -> int | None:
    """The one character of the draft that the second reading lacks, if it saw a trace of it too."""
    if len(drafted) != len(second.text) + 1:
        return None
    for at in np.flatnonzero(second.missed_probability > CLEAR_TRACE).tolist():
        missed = str(second.missed_before[at])
        if missed != " " and drafted == second.text[:at] + missed + second.text[at:]:
            return int(at)
    return None


def patched(draft: Reading, passages: Sequence[Passage], seconds: Sequence[Reading]) -> Reading:
    if passages[0][:2] == (0, len(draft.text)):
        return seconds[0]
    parts: list[tuple[Reading, slice]] = []
    kept = 0
    for passage, second in zip(passages, seconds, strict=True):
        parts += [(draft, slice(kept, passage.start)), (second, slice(None))]
        # A passage that vanishes takes one of its spaces along.
        kept = passage.stop + (not second.text and draft.text.startswith(" ", passage.stop))
    if kept < len(draft.text):
        parts.append((draft, slice(kept, None)))
    return Reading.joined(parts)
