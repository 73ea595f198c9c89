"""Characters that stand each in a box. A detector cuts such a row anywhere, and walls read as 1 or |."""

import re
from typing import NamedTuple

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.arrays import Floats, Mask, Pixels, Quads
from fleetocr.core.protocols import Reading, Recognizer, permits

LEAST_CELLS = 3
# Boxed characters read as words of one, or with walls between them.
IN_PIECES = re.compile(r"(?<!\S)\w \w \w(?!\S)|\|\w\|")
# In heights of a line in it: how far a row of boxes is followed each way, and the thickest wall.
FARTHEST, WALL = 30, 0.15
# The characters are set close together in this many rows, with this many columns of paper on each side.
ROWS, BEARING = 48, 3


class Comb(NamedTuple):
    quad: Floats
    # For each box that holds something: its number, its inside, and where its ink starts and ends in that.
    numbers: list[int]
    insides: Quads
    ink: Floats


def seeds(pixels: Pixels, quads: Quads, readings: list[Reading], boxed: Mask) -> Quads:
    """The lines that lie in a row of boxes. A glance has `boxed` some, but may miss thin walls."""
    suspects = [at for at, reading in enumerate(readings) if not boxed[at] and IN_PIECES.search(reading.text)]
    more = [at for at in suspects if len(_native.comb_cells(pixels, quads[at])) >= LEAST_CELLS]
    return np.concatenate([quads[boxed], quads[more]])


def read_combs(
    recognizer: Recognizer,
    pixels: Pixels,
    quads: Quads,
    readings: list[Reading],
    seeds: Quads,
    allowed: Mask | None,
) -> tuple[Quads, list[Reading]]:
    """Put one line in the place of all those that lie in a row of boxes."""
    if not len(seeds):
        return quads, readings
    # A box or two show no direction, but the page's lines do.
    directions = geometry.directions(quads)
    along = (directions * np.hypot(*directions.T)[:, None]).sum(axis=0)
    untried, kept = np.ones(len(seeds), bool), np.ones(len(quads), bool)
    found: list[tuple[Floats, Reading]] = []
    for at, seed in enumerate(seeds):
        if not untried[at] or not (comb := _comb_through(pixels, seed, along)):
            continue
        # Its own direction and height lead farther along it.
        comb = _comb_through(pixels, comb.quad, geometry.directions(comb.quad[None])[0]) or comb
        untried &= ~_reach_into(seeds, comb.quad)
        inside = _reach_into(quads, comb.quad)
        if inside.any() and kept[inside].all() and (reading := _read(recognizer, pixels, comb, allowed)):
            kept &= ~inside
            labels = _parts_outside(quads[inside], comb.quad)
            found += [
                (comb.quad, reading),
                *zip(labels, recognizer.recognize(pixels, labels, allowed), strict=True),
            ]
    return (
        np.concatenate([quads[kept], *(quad[None] for quad, _ in found)]),
        [readings[at] for at in np.flatnonzero(kept)] + [reading for _, reading in found],
    )


def _comb_through(pixels: Pixels, seed: Floats, along: Floats) -> Comb | None:
    length, height = (side.item() for side in geometry.sizes(seed[None]))
    along = along / np.float32(max(1, np.hypot(*along)))
    axes = np.array([along * (length + 2 * FARTHEST * height), (-along[1] * height, along[0] * height)])
    origin = seed.mean(axis=0) - axes.sum(axis=0) / 2

    def placed(left: float, top: float, right: float, bottom: float) -> Floats:
        return np.asarray(
            origin + np.array(geometry.Box(left, top, right, bottom).corners) @ axes, np.float32
        )

    cells = _native.comb_cells(pixels, placed(0, 0, 1, 1))
    filled = np.flatnonzero(cells[:, 5] > cells[:, 4])
    if len(cells) < LEAST_CELLS:
        return None
    insides = np.stack([placed(*cell[:4]) for cell in cells])
    left, right = cells[filled, :1], cells[filled, 2:3]
    quad = np.stack([insides[0, 0], insides[-1, 1], insides[-1, 2], insides[0, 3]])
    return Comb(quad, filled.tolist(), insides[filled], (cells[filled, 4:] - left) / (right - left))


def _places(points: Floats, quad: Floats) -> Floats:
    """As fractions of the way along and down the quad."""
    return np.linalg.solve((quad[1::2] - quad[0]).T, (points - quad[0]).T).T


def _reach_into(quads: Quads, comb: Floats) -> Mask:
    """The lines on a comb's level that hold at least half a box of it, or lie within it."""
    across, down = _places(quads.reshape(-1, 2), comb).reshape(-1, 4, 2).transpose(2, 0, 1)
    starts, ends = across.min(axis=1), across.max(axis=1)
    least = np.minimum(0.5 / geometry.aspect(comb), (ends - starts) / 2)
    return np.asarray((ends.clip(max=1) - starts.clip(0) > least) & (np.abs(down.mean(axis=1) - 0.5) < 0.5))


def _parts_outside(quads: Quads, comb: Floats) -> Quads:
    """A line that goes on for a height or more beyond the boxes holds a label too."""
    parts = []
    for quad in quads:
        (start, _), (end, _) = _places(comb[:2], quad).tolist()
        height = 1 / geometry.aspect(quad)
        stretches = (0, start - WALL * height), (end + WALL * height, 1)
        parts += [geometry.stretch(quad, first, last) for first, last in stretches if last - first > height]
    return np.array(parts, np.float32).reshape(-1, 4, 2)


def _read(recognizer: Recognizer, pixels: Pixels, comb: Comb, allowed: Mask | None) -> Reading | None:
    """None unless each box gives one character, as those of a table do not."""
    strip = _set_close(pixels, comb)
    [reading] = recognizer.recognize(strip, np.array([geometry.bounds(strip).corners], np.float32), allowed)
    read = [at for at, character in enumerate(reading.text) if character != " "]
    if len(read) != len(comb.numbers):
        return None
    spaces = permits(recognizer, allowed, " ")
    # An empty box is a space, which borrows the row of the character after it.
    rows = [
        (number, character)
        for number, at in enumerate(read)
        for character in " " * bool(spaces and number and comb.numbers[number] > comb.numbers[number - 1] + 1)
        + reading.text[at]
    ]
    numbers = [number for number, _ in rows]
    boxed = Reading.of("".join(character for _, character in rows), reading.table[read][numbers])
    spans = _places(comb.insides[numbers, :2].reshape(-1, 2), comb.quad)[:, 0].reshape(-1, 2)
    boxed.char_spans[:] = spans.clip(0, 1)
    return boxed


def _set_close(pixels: Pixels, comb: Comb) -> Pixels:
    """What the boxes hold, as a word on plain paper."""
    parts: list[Floats] = []
    for inside, (start, end) in zip(comb.insides, comb.ink, strict=True):
        length, height = (side.item() for side in geometry.sizes(inside[None]))
        width = max(1, round(ROWS * length / height))
        cell = np.empty((ROWS, width, 1), np.float32)
        _native.warp_normalize(pixels, inside, cell, (1,), (0,))
        if not parts:
            paper = float(np.median(cell))
        parts.append(cell[:, max(0, int(start * width) - BEARING) : int(end * width) + 1 + BEARING])
    word = np.pad(
        np.concatenate(parts, axis=1), ((BEARING,) * 2, (ROWS // 6,) * 2, (0, 0)), constant_values=paper
    )
    return word.clip(0, 255).astype(np.uint8)
