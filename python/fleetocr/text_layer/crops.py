"""Parts of a page, rendered in full detail."""

from typing import NamedTuple

import numpy as np

from fleetocr.core.arrays import Pixels, Quads
from fleetocr.core.geometry import Box
from fleetocr.sources.pdf.page import PdfPage, View

# Each rendering goes through all the page's objects.
MOST_CUT_OUTS = 8


class Crop(NamedTuple):
    area: Box[int]
    pixels: Pixels

    def inside(self, quads: Quads) -> Quads:
        return quads - np.array(self.area[:2], np.float32)


def _area_of(page: PdfPage, quads: Quads) -> Box[int]:
    """At least a pixel, even of quads that lie just off the page."""
    corners = quads.reshape(-1, 2).clip(0.5, [page.width - 0.5, page.height - 0.5])
    return Box.around(corners.tolist()).outwards()


def around(page: PdfPage, quads: Quads) -> Crop:
    area = _area_of(page, quads)
    return Crop(area, *page.render(View(area=area)))


def cut_out(page: PdfPage, quads: Quads) -> tuple[Pixels, Quads]:
    """A few quads that may lie far apart, rendered one under another without the page between them."""
    groups = np.split(quads, len(quads) if len(quads) <= MOST_CUT_OUTS else 1)
    areas = [_area_of(page, group) for group in groups]
    crops = list(map(Crop, areas, page.render(*(View(area=area) for area in areas)), strict=True))
    tops = np.cumsum([0, *(area.height for area in areas)]).tolist()
    sheet = np.full((tops[-1], max(area.width for area in areas), 3), 255, np.uint8)
    for (area, pixels), top in zip(crops, tops, strict=False):
        sheet[top : top + area.height, : area.width] = pixels
    moved = (
        crop.inside(group) + np.array([0, top], np.float32)
        for crop, group, top in zip(crops, groups, tops, strict=False)
    )
    return sheet, np.concatenate(list(moved))
