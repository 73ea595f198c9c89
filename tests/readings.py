"""Readings made to order, and a comparison of pages that leaves nothing out."""

import numpy as np

from fleetocr.core.protocols import Reading


def reading(text, confidence=1.0):
    """`confidence` is one number, or one for each character."""
    edges = np.linspace(0, 1, len(text) + 1, dtype=np.float32)
    spans = np.stack([edges[:-1], edges[1:]], axis=1)
    confidences = np.full(len(text), confidence, np.float32)
    zeros, blanks = np.zeros((3, len(text)), np.float32), np.full((2, len(text)), "", "U1")
    rivals = blanks[0], zeros[1], blanks[1], zeros[2]
    return Reading(text, float(np.mean(confidence)), confidences, spans, zeros[0], *rivals)


class Scripted:
    """A recogniser that gives these readings in turn, and notes the quads that it was asked for."""

    def __init__(self, *readings):
        self.unread, self.quads = list(readings), []

    def recognize(self, pixels, quads, allowed=None):
        self.quads += quads.tolist()
        return [self.unread.pop(0) for _ in quads]

    skim = recognize


def whole(page):
    """`==` leaves words out, so that a page equals its copy that was saved without them. This does not."""
    return page, [line.words for line in page.lines]
