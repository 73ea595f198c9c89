"""The text that a PDF page has already, seen or unseen, and so must not be given twice."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from fleetocr.core.arrays import Mask
from fleetocr.formats.pdf.text import Frame
from fleetocr.formats.placing import Term

# A character belongs to a line if its centre is within so many heights of the line's middle. Old OCR layers
# are seldom of the right length, so it may also lie past either end by a share of that.
NEAR, OVERSHOOT = 0.7, 0.25
# A word or a line is there already if this share of it is spelled alike.
# In a long line, shorter matches are chance.
ALIKE, LEAST_MATCH = 0.5, 3
# PDFium's code for a hyphen that ends a line.
LAST_HYPHEN = 2


class ExistingText:
    def __init__(self, columns: Mapping[str, Any], frame: Frame) -> None:
        codes, cells = columns["codes"], columns["cells"].reshape(-1, 4).astype(float)
        to_pixels = np.linalg.pinv([[side.real, side.imag] for side in (frame.across, frame.down)])
        centres = ((cells[:, :2] + cells[:, 2:]) / 2 - (frame.origin.real, frame.origin.imag)) @ to_pixels
        codes = np.where(codes == LAST_HYPHEN, ord("-"), codes)
        kept = (codes > 32) & (codes < 0x110000)
        self._codes, self._centres = codes[kept], centres[kept] @ (1, 1j)

    def lacking(self, line: Sequence[Term]) -> Sequence[Term]:
        """The terms that a search would not find. Other text in their place, such as a stamp, is no bar."""
        if not line or not len(near := np.flatnonzero(self._on(line, OVERSHOOT))):
            return line
        ours = "".join(term.text for term in line)
        theirs = "".join(map(chr, self._codes[near].tolist()))
        alike = np.zeros(len(ours), bool)
        for start, _, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
            alike[start : start + size] = size >= min(LEAST_MATCH, len(ours) / 4)
        spans = pairwise([0, *accumulate(len(term.text) for term in line)])
        # In a line that is there, a word that differs was only read differently.
        there = [
            alike[start:end].mean() >= ALIKE or (alike.mean() >= ALIKE and self._on([term], 0, near).any())
            for term, (start, end) in zip(line, spans, strict=True)
        ]
        return [
            term._replace(spaced=True) if next_is_there else term
            for term, is_there, next_is_there in zip(line, there, [*there[1:], False], strict=True)
            if not is_there
        ]

    def _on(self, terms: Sequence[Term], overshoot: float, among: Any = slice(None)) -> Mask:
        along = (terms[-1].end - terms[0].start) or 1
        places = (self._centres[among] - terms[0].start) / along
        across = np.abs(places.imag) * abs(along)
        return np.asarray((np.abs(places.real - 0.5) <= 0.5 + overshoot) & (across <= NEAR * terms[0].height))
