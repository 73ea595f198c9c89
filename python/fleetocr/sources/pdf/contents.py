"""What a PDF page draws, placed on its picture. A point is a complex number, and a box a row of four."""

import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Indices, Mask, Points, Reals

# As PDFium numbers them.
TEXT, PATH, PICTURE, SHADING, FORM = 1, 2, 3, 4, 5
CURVE_TO, MOVE_TO = 1, 2
FILLED_AND_STROKED, INVISIBLE, CLIPPING = 2, 3, 4
# In pixels. What a file places further off, or nowhere, is brought here.
FAR = 1e8


class Font(NamedTuple):
    name: str
    # From its descriptor.
    flags: int
    slant: int


@dataclass(frozen=True, slots=True)
class Objects:
    kinds: Indices
    boxes: Reals
    # No mask, pattern or shaped clip can make it show more than its own outline.
    plain: Mask
    # These are for text. `along` and `up` span one em.
    fonts: Indices
    modes: Indices
    along: Points
    up: Points


@dataclass(frozen=True, slots=True)
class Characters:
    """In PDFium's order. The letters of a ligature share its place."""

    codes: Indices
    objects: Indices
    origins: Points
    # The boxes of the glyph, and of the room that it takes in its line.
    inks: Reals
    cells: Reals
    # A space comes before it, in the file or in PDFium's opinion.
    spaced: Mask

    def __getitem__(self, chosen: Indices | Mask) -> Characters:
        places = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Characters(*(getattr(self, name).take(places, axis=0) for name in self.__slots__))

    @staticmethod
    def joined(parts: list[Characters]) -> Characters:
        """In the order of their objects."""
        columns = ([getattr(part, name) for part in parts] for name in Characters.__slots__)
        whole = Characters(*map(np.concatenate, columns))
        return whole[np.argsort(whole.objects, kind="stable")]


@dataclass(frozen=True, slots=True)
class Segments:
    """The points of the paths, but for very long ones."""

    objects: Indices
    kinds: Indices
    points: Points

    @property
    def begins(self) -> Mask:
        """Which points begin a shape, of which a path may have many."""
        return np.asarray((self.kinds == MOVE_TO) | (np.diff(self.objects, prepend=-1) != 0))

    def shape_boxes(self) -> Reals:
        firsts, xy = np.flatnonzero(self.begins), np.stack([self.points.real, self.points.imag], axis=1)
        return np.hstack([np.minimum.reduceat(xy, firsts), np.maximum.reduceat(xy, firsts)])


@dataclass(frozen=True, slots=True)
class Contents:
    objects: Objects
    characters: Characters
    segments: Segments
    fonts: list[Font]
    annotations: Reals


@np.errstate(all="ignore")
def read_contents(answer: dict[str, Any]) -> Contents:
    columns, (width, height) = answer["columns"], answer["page_size"]
    origin, right, below = np.array(answer["corners"])
    to_page = np.array([[*(right - origin) / width, 0], [*(below - origin) / height, 0], [*origin, 1]])
    to_pixels = np.linalg.inv(to_page)
    kinds = columns["kinds"]
    own = np.zeros((len(kinds), 3, 3))
    own[:, :, :2], own[:, 2, 2] = columns["matrices"].reshape(-1, 3, 2), 1
    outer = _outer_matrices(own, kinds, columns["forms"], to_pixels)
    whole = own @ outer

    bounds, clips = columns["bounds"].reshape(-1, 4), columns["picture_clips"].reshape(-1, 4)
    bounds[kinds == PICTURE] = bounds[kinds == PICTURE].clip(
        np.tile(clips[:, :2], 2), np.tile(clips[:, 2:], 2)
    )

    def of_texts(name: str) -> NDArray[Any]:
        values = np.zeros(len(kinds), columns[name].dtype)
        values[kinds == TEXT] = columns[name]
        return values

    along, up = (_points(whole[:, axis] * of_texts("text_sizes")[:, None]) for axis in (0, 1))
    owners = np.repeat(np.flatnonzero(kinds == PATH), columns["segment_counts"])
    return Contents(
        Objects(
            kinds,
            _boxes(bounds, outer),
            columns["plain"] > 0,
            of_texts("text_fonts"),
            of_texts("text_modes"),
            along,
            up,
        ),
        _characters(columns, to_pixels),
        Segments(owners, columns["segment_kinds"], _placed(columns["segment_points"], whole[owners])),
        [Font(**font) for font in answer["fonts"]],
        _boxes(columns["annotations"].reshape(-1, 4), to_pixels),
    )


def _outer_matrices(own: Reals, kinds: Indices, forms: Indices, to_pixels: Reals) -> Reals:
    """For each object, from the space of the form that holds it to pixels. A form precedes what it holds."""
    inside = np.empty((len(own) + 1, 3, 3))
    inside[-1] = to_pixels
    for form in np.flatnonzero(kinds == FORM):
        inside[form] = own[form] @ inside[forms[form]]
    return inside[forms]


def _characters(columns: dict[str, Any], to_pixels: Reals) -> Characters:
    codes, handles, owners = columns["codes"].astype(np.intp), columns["handles"], columns["owners"]
    codes[(codes < 0) | (codes > sys.maxunicode)] = ord("\ufffd")
    order = np.argsort(handles)
    objects = order[np.searchsorted(handles, owners, sorter=order).clip(max=len(order) - 1)]
    inks = _boxes(columns["inks"].reshape(-1, 4)[:, [0, 2, 1, 3]], to_pixels)
    is_space = (codes == 32) | (codes == 0xA0) | ((codes >= 0x2000) & (codes <= 0x200A)) | (codes == 0x3000)
    has_ink = (inks[:, 2] - inks[:, 0] > 0.05) & (inks[:, 3] - inks[:, 1] > 0.05)
    return Characters(
        codes,
        objects,
        _placed(columns["origins"], to_pixels),
        inks,
        _boxes(columns["cells"].reshape(-1, 4), to_pixels),
        np.roll(is_space, 1),
    )[(handles[objects] == owners) & has_ink & ~is_space]


def _near(values: Reals) -> Reals:
    return np.fmin(np.fmax(values, -FAR), FAR)


def _points(rows: Reals) -> Points:
    rows = _near(rows)
    return rows[..., 0] + 1j * rows[..., 1]


def _mapped(x: Reals, y: Reals, matrices: Reals) -> list[Reals]:
    """Column by column, which is several times as fast as in rows of two."""
    sides = (x * matrices[..., 0, at] + y * matrices[..., 1, at] + matrices[..., 2, at] for at in (0, 1))
    return list(map(_near, sides))


def _placed(pairs: Reals, matrices: Reals) -> Points:
    x, y = _mapped(pairs[0::2], pairs[1::2], matrices)
    return x + 1j * y


def _boxes(boxes: Reals, matrices: Reals) -> Reals:
    x0, y0, x1, y1 = boxes.T
    x, y = _mapped((x0 + x1) / 2, (y0 + y1) / 2, matrices)
    across, down = _mapped(np.abs(x1 - x0) / 2, np.abs(y1 - y0) / 2, np.abs(matrices) * [[1], [1], [0]])
    return np.stack([x - across, y - down, x + across, y + down], axis=1)
