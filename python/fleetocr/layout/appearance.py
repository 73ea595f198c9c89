"""What pixels show besides text: the size and weight of type, and pictures. A page keeps no pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fleetocr import _native
from fleetocr.core import geometry
from fleetocr.core.appearance import Graphics, Style
from fleetocr.core.arrays import Floats, Pixels, Quads
from fleetocr.layout.tables.tracing import find_rules
from fleetocr.results import Line

# A line is judged by a sample from its middle, where a paragraph's bold opening words have ended.
ROWS, COLUMNS = 32, 256
# In ems: from the baseline to the top of a capital or of a tall letter, and to that of a small one.
TALL, SMALL = 0.7, 0.48
# Shares of the densest row's ink: in the band of the small letters, and in a row of ascenders.
DENSE, SPARSE = 0.4, 0.06
# Bold strokes are this many times as thick as those of most of the page's text, for their size.
BOLDER = 1.22
# Pictures are looked for in about this many pixels, and are at least this many lines long.
SURVEYED, SHORTEST_PICTURE = 250_000, 2.5


def observed(pixels: Pixels, lines: Sequence[Line]) -> tuple[list[Line], Graphics]:
    """The lines with their styles, and the graphics around them."""
    if not lines:
        return [], Graphics()
    quads = np.array([line.quad for line in lines], np.float32)
    styles = styles_in(pixels, quads, [line.text for line in lines])
    graphics = Graphics(find_rules(pixels, quads), _pictures(pixels, quads))
    return [replace(line, style=style) for line, style in zip(lines, styles, strict=True)], graphics


def styles_in(pixels: Pixels, quads: Quads, texts: Sequence[str]) -> list[Style | None]:
    """None for a line with too few letters to tell."""
    chosen = [
        at for at, text in enumerate(texts) if len(text) > 2 and text.lower().strip("0123456789.,%$-() ")
    ]
    styles: list[Style | None] = [None] * len(texts)
    if chosen:
        sizes, weights = measure_type(pixels, quads[chosen])
        usual = np.median(np.repeat(weights, [len(texts[at]) for at in chosen]))
        for at, size, bold in zip(chosen, sizes.tolist(), (weights > BOLDER * usual).tolist(), strict=True):
            styles[at] = Style(size, bold)
    return styles


def measure_type(pixels: Pixels, quads: Quads) -> tuple[Floats, Floats]:
    """Each line's em in pixels, and the thickness of its strokes in ems."""
    lengths, heights = geometry.sizes(quads)
    widths = np.minimum(np.ceil(ROWS * lengths / heights), COLUMNS).astype(int)
    shares = (widths * heights / ROWS / lengths).clip(max=1)[:, None, None].astype(np.float32)
    middles = (quads + quads[:, [1, 0, 3, 2]]) / 2
    samples = middles + shares * (quads - middles)
    green = pixels[:, :, pixels.shape[2] // 2, None]
    patches = np.empty((len(quads), ROWS, COLUMNS, 1), np.float32)
    for patch, sample, width in zip(patches, samples, widths.tolist(), strict=True):
        _native.warp_normalize(green, sample, patch[:, :width], (1,), (0,))
        patch[:, width:] = patch[:, width - 1 : width]
    grey = patches[..., 0]
    # Upright strokes alone count, so neither an underline nor the edge of a shaded band does.
    edges = np.abs(np.diff(grey, axis=2)).sum(axis=2)
    top, _ = _extent(edges, SPARSE)
    waist, baseline = _extent(edges, DENSE)
    tall = np.maximum(baseline - top, 1)
    # The strokes are measured half-way up the small letters, where few are level.
    rows = ((waist + baseline)[:, None] / 2 + (baseline - waist)[:, None] * [-0.25, 0, 0.2]).astype(int)
    cuts = grey[np.arange(len(quads))[:, None], rows.clip(0, ROWS - 1)]
    return tall / TALL * heights / ROWS, _stroke(cuts, grey, widths) / (tall / TALL)


def _extent(profiles: Floats, share: float) -> tuple[Floats, Floats]:
    """Where each profile falls to a share of its peak, above the peak and below, to a fraction of a row."""
    count = len(profiles)
    padded = np.zeros((count, ROWS + 2), np.float32)
    padded[:, 1:-1] = profiles
    # The peak is the line's own, not that of a neighbour which reaches into its box.
    peaks = padded[:, ROWS // 3 : 2 * ROWS // 3 + 2].argmax(axis=1) + ROWS // 3
    lines, rows = np.arange(count), np.arange(ROWS + 2)
    levels = share * padded[lines, peaks]
    low = padded <= levels[:, None]
    above = np.where(low & (rows < peaks[:, None]), rows, 0).max(axis=1)
    below = np.where(low & (rows > peaks[:, None]), rows, ROWS + 1).min(axis=1)

    def crossing(outside: np.ndarray, step: int) -> Floats:
        rise = np.maximum(padded[lines, outside + step] - padded[lines, outside], 1e-3)
        place: Floats = outside + step * ((levels - padded[lines, outside]) / rise).clip(0, 1) - 0.5
        return place

    return crossing(above, 1), crossing(below, -1)


def _stroke(cuts: Floats, grey: Floats, widths: np.ndarray) -> Floats:
    """The ink along some rows of each line, over the number of strokes that they cross."""
    inside = np.arange(COLUMNS) < widths[:, None, None]
    paper = np.median(grey[:, [0, 2, ROWS - 3, ROWS - 1], :ROWS:4], axis=(1, 2))
    depths = np.abs(cuts - paper[:, None, None]) * inside
    ink = depths / np.maximum(depths.max(axis=(1, 2), keepdims=True), 1)
    solid = ink > 0.4
    strokes = (solid[..., 1:] > solid[..., :-1]).sum(axis=(1, 2))
    thickness: Floats = (ink * (ink > 0.15)).sum(axis=(1, 2)) / np.maximum(strokes, 1)
    return thickness


def _pictures(pixels: Pixels, quads: Quads) -> Floats:
    """Outlines that are too large for letters. Frames and grids are among them."""
    step = max(1, round((pixels.shape[0] * pixels.shape[1] / SURVEYED) ** 0.5))
    boxes = (
        _native.survey_ink(np.ascontiguousarray(pixels[::step, ::step, pixels.shape[2] // 2, None]), 1)[1][
            :, :4
        ]
        * step
    )
    height = np.median(geometry.sizes(quads)[1])
    sides = boxes[:, 2:] - boxes[:, :2]
    large: Floats = boxes[sides[:, 1] > SHORTEST_PICTURE * height]
    return large
