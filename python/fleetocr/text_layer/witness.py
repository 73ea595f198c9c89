"""What a recogniser sees where a PDF says that its letters are."""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Indices, Quads, Reals
from fleetocr.core.geometry import Box
from fleetocr.core.protocols import Padding, Reading, Recognizer
from fleetocr.sources.pdf.page import PdfPage
from fleetocr.text_layer.crops import cut_out
from fleetocr.text_layer.letters import Letters
from fleetocr.text_layer.lines import Frames, frames
from fleetocr.text_layer.visibility import Sight

# Glyphs are lined up so many to a row and so many pixels high. Narrowed, they read as well and cost less.
ROW, HEIGHT, NARROWED = 16, 32, 0.8
# In heights: a sample is cut from amid its line, so it has hardly any room at its ends.
ENDS = 0.05
CAPITAL_LOOK_ALIKES = str.maketrans("Μ°×ı", "Moxi")
LOOK_ALIKES = str.maketrans(
    "01i|авекмнорстухіјѕзαβεζηικμνορτυχ)]}>‐–—−‘’`′“”∗∼⁄",
    "olllabekmhopctyxljs3abezhlkunoptyx([{<----''''\"\"*~/",
) | {ord("æ"): "ae", ord("œ"): "oe"}


def plain(text: str) -> str:
    """Without what OCR may rightly read otherwise: case, accents, spaces and look-alikes."""
    parts = unicodedata.normalize("NFKD", text.translate(CAPITAL_LOOK_ALIKES)).casefold()
    parts = parts.translate(LOOK_ALIKES)
    return "".join(part for part in parts if not (part.isspace() or unicodedata.combining(part)))


@dataclass(frozen=True, slots=True)
class Witness:
    recognizer: Recognizer
    # The characters that it can read.
    known: Container[str]
    padding: Padding
    page: PdfPage
    sight: Sight

    def frames(self, letters: Letters, samples: list[Indices]) -> Frames:
        firsts = np.cumsum([0, *map(len, samples[:-1])])
        return frames(letters[np.concatenate(samples)], firsts, self.padding._replace(ends=ENDS))

    def glance(self, quads: Quads) -> list[Reading]:
        return self.recognizer.skim(self.sight.whole, quads * np.float32(self.sight.scale))

    def look_closely(self, quads: Quads) -> list[Reading]:
        return self.recognizer.recognize(*cut_out(self.page, quads))

    def line_up(self, letters: Letters) -> list[tuple[Reading, Reals]]:
        """Cut the letters out, and glance at them in rows. Each comes with the shares at which it is cut."""
        quads = frames(letters, np.arange(len(letters)), self.padding._replace(ends=0)).quads
        quads *= np.float32(self.sight.scale)
        widths = np.ceil(NARROWED * HEIGHT * np.divide(*geometry.sizes(quads))).astype(int)
        strip = _native.sample_lines(self.sight.whole, quads, widths.tolist(), HEIGHT, 1)
        cuts = np.r_[0, np.cumsum(widths)]
        rows = [cuts[start : end + 1] for start, end in pairwise([*range(0, len(widths), ROW), len(widths)])]
        boxes = np.array([Box(row[0], 0, row[-1], HEIGHT).corners for row in rows], np.float32)
        readings = self.recognizer.skim(strip.astype(np.uint8)[..., None], boxes)
        return [(reading, (row - row[0]) / np.ptp(row)) for reading, row in zip(readings, rows, strict=True)]
