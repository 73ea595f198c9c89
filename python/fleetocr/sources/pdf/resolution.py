"""How finely a page is rendered: enough for all that it holds, and no more."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from fleetocr.errors import InputError
from fleetocr.sources.pdf.bulk import plain
from fleetocr.sources.pdf.objects import Objects, is_plain
from fleetocr.sources.pdf.structure import PageFacts, check_image_size

POINTS_PER_INCH = 72
USUAL_DPI = 200.0
# A page larger than A0 gets fewer dots, unless what it holds needs them.
USUAL_PIXELS = 64_000_000

# A finer picture shows no more text. But no scanner gives four times this, so such a page's size is false.
FINEST_PICTURE_DPI, MOST_REDUCTION = 300.0, 4
COARSEST_SCAN_DPI = 72.0
# A picture is an icon or a logo if its longer side has fewer pixels, or spans a smaller share of the page's.
LEAST_PICTURE_SIDE, LEAST_PICTURE_SHARE = 500, 0.04

# Small type gets this many pixels to the em, up to the greater of a resolution and a count of pixels.
PIXELS_PER_EM = 16
FINEST_TYPE_DPI, FINEST_TYPE_PIXELS = 600.0, 4_000_000


class _Placed(NamedTuple):
    """A picture. `across` and `down` are how many of the page's units it spans."""

    handle: int
    across: float
    down: float


def choose(
    page: Any, objects: Objects, facts: PageFacts, asked: float | None, pixel_limit: float
) -> tuple[float, bool]:
    """The dots per inch, and whether the page is all grey."""
    contents, smallest, count = _visible(objects)
    annotated = raw.FPDFPage_GetAnnotCount(page) > 0
    units_per_inch = POINTS_PER_INCH / facts.user_unit
    square_inches = math.prod(page.get_size()) / units_per_inch**2

    def dpi_for(pixels: float) -> float:
        return math.sqrt(pixels / square_inches)

    pictures = [_picture(item, facts, pixel_limit) for item in contents]
    if count == len(pictures) == 1 and not annotated and is_plain(contents[0].handle):
        dpi = _enough_for_picture(round(pictures[0].per_unit * units_per_inch, 2))
        dpi, grey = (
            max(dpi, min(COARSEST_SCAN_DPI, dpi_for(USUAL_PIXELS))),
            _is_grey(contents[0].handle, page),
        )
    else:
        least = LEAST_PICTURE_SHARE * max(page.get_size())
        large = (one for one in pictures if one.side >= max(LEAST_PICTURE_SIDE, least * one.per_unit))
        finest = max((one.per_unit for one in large), default=0)
        dpi = max(
            min(USUAL_DPI, dpi_for(USUAL_PIXELS)),
            _enough_for_picture(round(finest * units_per_inch, 2)),
            min(PIXELS_PER_EM / smallest * units_per_inch, max(FINEST_TYPE_DPI, dpi_for(FINEST_TYPE_PIXELS))),
        )
        grey = not count and not annotated
    dpi = min(asked or dpi, dpi_for(pixel_limit))
    while math.prod(size_at(page, facts, dpi)) > pixel_limit:
        dpi *= 0.999
    return dpi, grey


def size_at(page: Any, facts: PageFacts, dpi: float) -> tuple[int, int]:
    # Sides are rounded up, and 792 points at 150 dpi must not come to a hair over 1650 pixels.
    scale = dpi * facts.user_unit / POINTS_PER_INCH * (1 - 1e-7)
    width, height = (max(1, math.ceil(side * scale)) for side in page.get_size())
    return width, height


def _visible(objects: Objects) -> tuple[list[_Placed], float, int]:
    """The pictures, the smallest em in the page's units, and how many objects may show."""
    pictures, smallest, count = [], math.inf, len(objects.kinds)
    insides = {-1: (1.0, 0.0, 0.0, 1.0)}
    texts = zip(objects.text_modes, objects.text_sizes, strict=True)
    matrices, bounds = objects.matrices.tolist(), objects.bounds.tolist()
    for at, (kind, form) in enumerate(zip(objects.kinds, objects.forms, strict=True)):
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING):
            continue
        (a, b, c, d), (e, f, g, h) = matrices[6 * at : 6 * at + 4], insides[form]
        whole = a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h
        down = math.hypot(whole[2], whole[3])
        if kind == raw.FPDF_PAGEOBJ_FORM:
            insides[at] = whole
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(_Placed(objects.handles[at], math.hypot(whole[0], whole[1]), down))
        elif (text := next(texts))[0] == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            count -= 1
        elif abs(text[1]) * down < smallest:
            size = _type_size(text[1], bounds[4 * at : 4 * at + 4], math.hypot(c, d))
            smallest = min(smallest, size * down or math.inf)
    return pictures, smallest, count


class _Picture(NamedTuple):
    side: int
    per_unit: float


def _picture(item: _Placed, facts: PageFacts, pixel_limit: float) -> _Picture:
    """Its longer side in pixels, and how many go to a unit of the page. Its mask may be finer."""
    stored = ctypes.c_uint(), ctypes.c_uint()
    plain(raw.FPDFImageObj_GetImagePixelSize)(item.handle, *map(ctypes.addressof, stored))
    size = stored[0].value, stored[1].value
    check_image_size(*size, pixel_limit)
    width, height = facts.masked_sizes.get(size, size)
    per_unit = max(width / item.across, height / item.down) if min(item.across, item.down) > 0 else 0
    return _Picture(max(width, height), per_unit)


def _enough_for_picture(own_dpi: float) -> float:
    return max(min(own_dpi, FINEST_PICTURE_DPI), own_dpi / MOST_REDUCTION)


def _is_grey(picture: int, page: Any) -> bool:
    metadata = raw.FPDF_IMAGEOBJ_METADATA()
    if (
        raw.FPDFImageObj_GetImageMetadata(ctypes.cast(picture, raw.FPDF_PAGEOBJECT), page, metadata)
        and not metadata.bits_per_pixel
    ):
        raise InputError("it is damaged: its picture cannot be decoded")
    return bool(metadata.colorspace == raw.FPDF_COLORSPACE_DEVICEGRAY)


def _type_size(stated: float, bounds: Sequence[float], own_scale: float) -> float:
    """A Type 3 font's stated size says nothing of its letters, so the ink's thickness is a lower bound."""
    left, bottom, right, top = bounds
    thickness = min(right - left, top - bottom)
    return max(abs(stated), thickness / own_scale) if thickness > 0 and own_scale > 0 else 0
