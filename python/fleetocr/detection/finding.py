"""From pixels to boxes of text: survey the ink, search it, then mend the boxes by the glyphs."""

from fleetocr.core.arrays import Pixels
from fleetocr.core.found import Found
from fleetocr.detection.body import Body, Changes, level_lines
from fleetocr.detection.codes import on_codes
from fleetocr.detection.initials import free_initials
from fleetocr.detection.ink import Ink
from fleetocr.detection.labels import with_labels_wide
from fleetocr.detection.marks import find_marks
from fleetocr.detection.search import Search, Searcher
from fleetocr.detection.stacks import cut_stacks
from fleetocr.detection.watermarks import apart_from, washed, watermark_contrast


def find_text(searcher: Searcher, pixels: Pixels) -> Found:
    ink, found = _search(searcher, pixels)
    if not level_lines(found.quads).any():
        return found
    body = Body(ink, found.quads)
    if contrast := watermark_contrast(body):
        _, clean = _search(searcher, washed(pixels, contrast))
        if level_lines(clean.quads).any():
            found = Found.joined([clean, found[apart_from(clean.quads, found.quads, body.angle)]])
            body = Body(ink, found.quads)
    changes = Changes(body, found)
    free_initials(body, changes, lambda quads: searcher.reads(pixels, quads, 1))
    cut_stacks(body, changes)
    find_marks(body, changes, pixels)
    return with_labels_wide(changes.applied())


def _search(searcher: Searcher, pixels: Pixels) -> tuple[Ink, Found]:
    with searcher.workers.borrow() as threads:
        ink = Ink(pixels, threads)
    found = Search(searcher, pixels, ink).run()
    return ink, found[~on_codes(ink, pixels, found.quads)]
