"""From pixels to boxes of text: survey the ink, then search it."""

from fleetocr.core.arrays import Pixels
from fleetocr.core.found import Found
from fleetocr.detection.ink import Ink
from fleetocr.detection.search import Search, Searcher


def find_text(searcher: Searcher, pixels: Pixels) -> Found:
    with searcher.workers.borrow() as threads:
        ink = Ink(pixels, threads)
    return Search(searcher, pixels, ink).run()
