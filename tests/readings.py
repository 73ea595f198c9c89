"""Readings made to order, and what to compare pages by."""

import numpy as np

from fleetocr.core.protocols import Reading, Thresholds

THRESHOLDS = Thresholds(sure_line=0.97, sure_page=0.93, doubtful_line=0.8, doubtful_accent=0.97)


def reading(text, confidence=1.0):
    """`confidence` is one number, or one for each character."""
    edges = np.linspace(0, 1, len(text) + 1, dtype=np.float32)
    spans = np.stack([edges[:-1], edges[1:]], axis=1)
    return Reading.unrivalled(text, confidence, spans)


def torn(text, at, rival, probability):
    """A sure reading, but for one character that may be its rival."""
    made = reading(text)
    made.runner_up[at], made.runner_up_probability[at] = rival, probability
    made.char_confidences[at] = 1 - probability
    return made


class Scripted:
    """A recogniser that gives these readings in turn, and notes the quads that it was asked for."""

    def __init__(self, *readings):
        self.unread, self.quads = list(readings), []

    def recognize(self, pixels, quads, allowed=None):
        self.quads += quads.tolist()
        return [self.unread.pop(0) for _ in quads]

    skim = recognize


def found(page):
    return [(line.text, line.origin) for line in page.lines]


def whole(page):
    """`==` leaves words out, so that a page equals its copy that was saved without them. This does not."""
    return page, [line.words for line in page.lines]
