"""Bullets and underscores that a file draws as shapes, as browsers and TeX do."""

from dataclasses import replace

import numpy as np

from fleetocr.core.arrays import Indices, Mask, Reals
from fleetocr.core.geometry import Box
from fleetocr.sources.pdf.contents import PATH, Objects
from fleetocr.text_layer.overlaps import MOST_PAIRS, touching
from fleetocr.text_layer.setting import Setting
from fleetocr.text_layer.visibility import Sight

# All in ems of the letter after the sign. A larger square is a box to tick, or a legend's swatch.
BULLET_SIDES, BULLET_RISES, BULLET_GAPS = (0.15, 0.5), (0.15, 0.55), (0.15, 2.5)
UNDERSCORE_WIDTHS, UNDERSCORE_RISES, THICKEST, TIGHT = (0.2, 0.7), (-0.25, 0.1), 0.15, 0.2
# Of its longer side, the shorter side of a bullet.
COMPACT = 0.8
# Of 255.
FAINTEST = 14


def with_drawn_signs(setting: Setting, objects: Objects, lettering: Reals, sight: Sight) -> Setting:
    """`lettering` are the shapes that may be letters, and so are left to OCR."""
    letters, begins = setting.letters, setting.begins_line
    after = np.flatnonzero((begins | letters.spaced) & (letters.directions == 1))
    shapes = objects.boxes[objects.kinds == PATH]
    shapes = shapes[(shapes[:, 2:] - shapes[:, :2] < letters.ems.max()).all(axis=1)]
    shapes = shapes[~touching(shapes, lettering)] if len(shapes) else shapes
    if not 0 < len(after) * len(shapes) <= MOST_PAIRS:
        return setting
    rises = (letters.baselines[after, None] - shapes[:, 1::2].mean(axis=1)) / letters.ems[after, None]
    rows, columns = np.nonzero(_within(rises, (UNDERSCORE_RISES[0], BULLET_RISES[1])))
    after, shapes, rises = after[rows], shapes[columns], rises[rows, columns]
    ems, (left, top, right, bottom) = letters.ems[after], shapes.T
    widths, heights, gaps = (right - left) / ems, (bottom - top) / ems, (letters.starts[after] - right) / ems
    # Since the letter before, which may end another line.
    lead = (left - letters.ends[after - 1]) / ems
    is_level = np.abs(letters.baselines[after] - letters.baselines[after - 1]) < ems / 2

    is_bullet = begins[after] & _within(gaps, BULLET_GAPS) & _within(rises, BULLET_RISES)
    is_bullet &= _within(widths, BULLET_SIDES) & _within(heights, (COMPACT * widths, widths / COMPACT))
    is_bullet &= ~(is_level & (lead < 1) & (letters.ends[after - 1] < letters.starts[after]))
    is_underscore = ~begins[after] & (np.abs(gaps) < TIGHT) & (np.abs(lead) < TIGHT) & (heights < THICKEST)
    is_underscore &= _within(widths, UNDERSCORE_WIDTHS) & _within(rises, UNDERSCORE_RISES)
    found = np.flatnonzero(is_bullet | is_underscore)
    found = found[[_shows(box, sight) for box in shapes[found] * sight.scale]]
    # A shape may be filled and then stroked. More in a row are a leader or a dotted line.
    _, firsts, owners = np.unique(after[found], return_index=True, return_inverse=True)
    strays = np.abs(left[found] - left[found[firsts]][owners]) > TIGHT * ems[found]
    found = found[firsts[np.bincount(owners, strays, len(firsts)) == 0]]
    return _inserted(setting, after[found], shapes[found], is_bullet[found]) if len(found) else setting


def _within(values: Reals, limits: tuple[float | Reals, float | Reals]) -> Mask:
    return (limits[0] <= values) & (values <= limits[1])


def _shows(box: Reals, sight: Sight) -> bool:
    height, width = sight.without_text.shape[:2]
    pixels = Box(*box.tolist()).outwards().grown(1).within(Box(0, 0, width, height)).of(sight.without_text)
    return bool(pixels.size and np.ptp(pixels) >= FAINTEST)


def _inserted(setting: Setting, places: Indices, boxes: Reals, is_bullet: Mask) -> Setting:
    """Each sign is in the type of the letter after it."""
    order = np.insert(np.arange(len(setting.letters)), places, places)
    letters, begins, signs = (
        setting.letters[order],
        setting.begins_line[order],
        places + np.arange(len(places)),
    )
    letters.codes[signs] = np.where(is_bullet, ord("•"), ord("_"))
    letters.starts[signs], letters.ends[signs] = boxes[:, 0], boxes[:, 2]
    letters.spaced[signs], letters.spaced[signs + 1], begins[signs + 1] = False, is_bullet, False
    return replace(setting, letters=letters, begins_line=begins)
