"""The tiny recogniser drafts each line, and the small one reads again what is in doubt."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import CONFIDENCE, END, START, Reading
from fleetocr.core.scripts import is_cjk
from fleetocr.models.ppocr.familiarity import is_unfamiliar, unfamiliar
from fleetocr.models.ppocr.headroom import with_headroom
from fleetocr.models.ppocr.recognizer import FRAME, HEIGHT, LineRecognizer
from fleetocr.recognition import patching
from fleetocr.recognition.doubt import Passage, doubtful_passages
from fleetocr.recognition.patching import Patch

# The draft sees lines at this share of their width. What a narrower one saves, the verifier spends.
DRAFT_STRETCH = 0.95
# With this share of it in doubt, a line is read again whole, as context helps.
MOST_OF_A_LINE = 0.6
# With this share of its lines in unfamiliar writing, and at least two, so is a page.
UNFAMILIAR_SHARE = 0.1
# A passage is stretched to give each character this many frames, within these bounds.
FRAMES_EACH, STRETCHES = 2.0, (0.6, 1.3)
# Two like characters need a blank frame between them, and a figure's point needs one of its own.
FIDDLY, FRAMES_EACH_IF_FIDDLY = re.compile(r"\d|(\S)\1"), 2.3
# Print that the draft is less sure of than this, and accents and Chinese, have detail that needs the width.
CLEAR, UNCLEAR_STRETCH = 0.97, 0.85
# Thin characters in a row each need a blank frame between them, so such a passage is also read this wide.
THIN_RUN, WIDER = re.compile("fff|(?<![A-Za-z])ff|II|ii"), 1.75
# A passage that was narrowed to fit its draft, but reads otherwise and unsurely, is read wider.
TORN, ROOMY = 0.7, 1.15
# A character this likely was nearly read. A figure that nearly has one more is read wider too.
NEARLY_READ = 0.1


class Draft(NamedTuple):
    # With its headroom.
    quad: Floats
    aspect: float
    reading: Reading


class Crop(NamedTuple):
    """What the small network reads of a line."""

    line: Draft
    patch: Patch
    # None if it reads the line as if there were no draft.
    stretch: float | None

    @property
    def drafted(self) -> str:
        return self.line.reading.text[self.patch.passage.start : self.patch.passage.stop]


class Verified(NamedTuple):
    reading: Reading
    # Whether the small network read it alone.
    alone: bool
    # For each audited passage, whether its letters changed.
    overruled: list[bool]


class DraftingRecognizer:
    def __init__(self, draft: LineRecognizer, verifier: LineRecognizer) -> None:
        self._draft, self._verifier = draft, verifier
        self.alphabet, self.path = verifier.alphabet, f"{verifier.path}, after a draft"
        classes = dict(zip(verifier.alphabet, range(len(verifier.alphabet)), strict=True))
        self._draft_classes = np.array([classes[character] for character in draft.alphabet])
        self._latin_classes = [classes[letter] for letter in ascii_lowercase]

    def recognize(self, pixels: Pixels, quads: Quads, allowed: Mask | None = None) -> list[Reading]:
        if not self._can_draft(allowed):
            return self._verifier.recognize(pixels, quads, allowed)
        drafts = self._drafts(pixels, quads, None if allowed is None else allowed[self._draft_classes])
        readings = [draft.reading for draft in drafts]
        aspects = np.array([draft.aspect for draft in drafts], np.float32)
        frames_per_height = HEIGHT * self._draft.stretch / FRAME
        passages = doubtful_passages(readings, aspects, frames_per_height, unfamiliar())
        passages |= {at: [] for at in beyond(drafts)}
        verified = self._verify(pixels, drafts, passages, allowed)
        verified |= self._verify(
            pixels, drafts, {at: [] for at in distrusted(verified, len(drafts))}, allowed
        )
        return [(verified.get(at) or draft).reading for at, draft in enumerate(drafts)]

    def skim(self, pixels: Pixels, quads: Quads) -> list[Reading]:
        """The draft alone, but for what may be a script that it lacks, which it would take for junk."""
        drafts = self._drafts(pixels, quads, None)
        texts = {at: draft.reading.text for at, draft in enumerate(drafts)}
        foreign = [at for at, text in texts.items() if is_cjk(text) or is_unfamiliar(text)]
        verified = self._verify(pixels, drafts, {at: [] for at in foreign}, None)
        return [(verified.get(at) or draft).reading for at, draft in enumerate(drafts)]

    def _can_draft(self, allowed: Mask | None) -> bool:
        """A letter that the draft lacks leaves no trace where the letters that would betray it are barred."""
        return bool(
            allowed is None
            or allowed[self._latin_classes].all()
            or allowed[self._draft_classes].sum() == allowed.sum()
        )

    def _drafts(self, pixels: Pixels, quads: Quads, allowed: Mask | None) -> list[Draft]:
        aspects, roomy = [geometry.aspect(quad) for quad in quads], with_headroom(pixels, quads)
        readings = self._draft.read(
            pixels, roomy, [aspect * self._draft.stretch for aspect in aspects], allowed
        )
        return list(map(Draft, roomy, aspects, readings, strict=True))

    def _verify(
        self, pixels: Pixels, drafts: list[Draft], passages: Mapping[int, list[Passage]], allowed: Mask | None
    ) -> dict[int, Verified]:
        """Read each line's passages again. A line with none is read just as if there were no draft."""
        patches = {at: patches_for(drafts[at], doubts) for at, doubts in passages.items()}
        crops = []
        for at, found in patches.items():
            line = drafts[at]
            crops += [
                Crop(line, patch, stretch_for(line, patch) if passages[at] else None) for patch in found
            ]
        seconds = self._read_again(pixels, crops, allowed)
        cramped = {
            at: crop._replace(stretch=stretch)
            for at, crop in enumerate(crops)
            if crop.stretch and (stretch := room_for(crop.drafted, seconds[at], crop.stretch))
        }
        wider = self._read_again(pixels, list(cramped.values()), allowed)
        for at, third in zip(cramped, wider, strict=True):
            seconds[at] = max(seconds[at], third, key=lambda reading: reading.char_confidences.sum())
        each = iter(seconds)
        return {
            at: corrected(drafts[at].reading, found, [next(each) for _ in found])
            if passages[at]
            else Verified(next(each), True, [])
            for at, found in patches.items()
        }

    def _read_again(self, pixels: Pixels, crops: list[Crop], allowed: Mask | None) -> list[Reading]:
        if not crops:
            return []
        starts, ends = np.array([(crop.patch.start, crop.patch.end) for crop in crops], np.float32).T
        quads = geometry.stretches(np.array([crop.line.quad for crop in crops]), starts, ends)
        lengths = [line.aspect * (patch.end - patch.start) * (stretch or 1) for line, patch, stretch in crops]
        seconds = self._verifier.read(pixels, quads, lengths, allowed)
        return [patching.within(crop.patch, second) for crop, second in zip(crops, seconds, strict=True)]


def patches_for(line: Draft, passages: list[Passage]) -> list[Patch]:
    patches = [patching.patch_for(line.reading, passage, line.aspect) for passage in passages]
    is_most = sum(patch.end - patch.start for patch in patches) > MOST_OF_A_LINE
    return patches if patches and not is_most else [patching.whole(line.reading)]


def corrected(draft: Reading, patches: list[Patch], seconds: list[Reading]) -> Verified:
    passages = [patch.passage for patch in patches]
    seconds = [
        second if is_unfamiliar(second.text) else patching.reconciled(draft, passage, second)
        for passage, second in zip(passages, seconds, strict=True)
    ]
    overruled = [
        _letters(draft.text[start:stop]) != _letters(second.text)
        for (start, stop, audited), second in zip(passages, seconds, strict=True)
        if audited
    ]
    return Verified(patching.patched(draft, passages, seconds), False, overruled)


def room_for(drafted: str, second: Reading, stretch: float) -> float | None:
    """The stretch at which a passage is worth a third reading."""
    if lacks_room(drafted, second):
        return WIDER
    torn = second.text != drafted and (second.char_confidences < TORN).any()
    return ROOMY if torn and stretch < UNCLEAR_STRETCH else None


def lacks_room(drafted: str, second: Reading) -> bool:
    """Whether a passage may have lost a character for want of frames, even in its second reading."""
    if THIN_RUN.search(f"{drafted} {second.text}"):
        return True
    return any(map(str.isdigit, second.text)) and not set(".,-0123456789").isdisjoint(
        second.missed_before[second.missed_probability > NEARLY_READ].tolist()
    )


def beyond(drafts: list[Draft]) -> list[int]:
    """The lines that are beyond the draft: it read nothing, or unfamiliar writing, or vertical Chinese."""
    strange = _nearly_unfamiliar([draft.reading for draft in drafts])
    return [
        at for at, draft in enumerate(drafts) if strange[at] or not draft.reading.text or _is_column(draft)
    ]


def _is_column(draft: Draft) -> bool:
    if not is_cjk(draft.reading.text):
        return False
    across, down = np.abs(draft.quad[1] - draft.quad[0])
    return bool(down > across)


def _nearly_unfamiliar(readings: list[Reading]) -> list[bool]:
    """Most Chinese characters have a rare look-alike, so their runners-up say nothing."""
    if not readings:
        return []
    page, texts = Reading.end_to_end(readings), [reading.text for reading in readings]
    rivals = unfamiliar()[page.runner_up.view(np.uint32)] & (page.runner_up_probability > NEARLY_READ)
    rivalled = set(np.cumsum(list(map(len, texts))).searchsorted(rivals.nonzero()[0], "right").tolist())
    return [is_unfamiliar(text) or (at in rivalled and not is_cjk(text)) for at, text in enumerate(texts)]


def stretch_for(line: Draft, patch: Patch) -> float:
    """Wide letters are read narrower, which saves time, and narrow ones wider, so that none is dropped."""
    (_, aspect, draft), (start, stop, _) = line, patch.passage
    text = draft.text[start:stop]
    if len(text) < 2:
        return 1
    rows = draft.table[start:stop, : END + 1].tolist()
    reach = (rows[-1][START] + rows[-1][END] - rows[0][START] - rows[0][END]) / 2
    frames_each = max(1, reach * aspect * HEIGHT / FRAME) / (len(text) - 1)
    least, most = STRETCHES
    if sum([row[CONFIDENCE] for row in rows]) < CLEAR * len(rows) or not text.isascii():
        least = max(least, UNCLEAR_STRETCH)
    wanted = FRAMES_EACH_IF_FIDDLY if FIDDLY.search(text) else FRAMES_EACH
    return float(min(max(wanted / frames_each, least), most))


def distrusted(verified: Mapping[int, Verified], lines: int) -> Sequence[int]:
    """The lines still to be read alone: those in unfamiliar writing, or all if the draft failed its audit."""
    foreign = sum(is_unfamiliar(one.reading.text) for one in verified.values())
    audits = [overruled for one in verified.values() for overruled in one.overruled]
    failed = foreign >= max(2, UNFAMILIAR_SHARE * lines) or sum(audits) >= max(2, len(audits) / 2)
    readings = [one.reading for one in verified.values()]
    suspects = range(lines) if failed else compress(verified, _nearly_unfamiliar(readings))
    return [at for at in suspects if not (at in verified and verified[at].alone)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
