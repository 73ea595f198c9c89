"""Measures what a graph's convolutions typically take, to round their weights well."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats
from fleetocr.inference.fusion.graph import Graph
from fleetocr.inference.fusion.plan import Window
from fleetocr.runtime import Session

# From each sample. The time taken grows with it.
PATCHES = 500


class Read(NamedTuple):
    """What a matrix takes: a window of some channels of one of the graph's values."""

    value: str
    window: Window
    channels: slice | NDArray[np.bool_]


def second_moments(graph: Graph, reads: Sequence[Read], samples: Sequence[Floats]) -> list[Floats]:
    """The mean of x x^T over the patches x that each window takes from its value. Samples are H x W x C."""
    names = list(dict.fromkeys(read.value for read in reads))
    if not names:
        return []
    session = Session(graph.extract(graph.input, names).SerializeToString(), threads=1)
    totals: list[Any] = [0] * len(reads)
    random = np.random.default_rng(0)
    for sample in samples:
        values = dict(zip(names, session.run(sample[None]), strict=True))
        for index, (name, window, channels) in enumerate(reads):
            # A matrix product takes a sequence, with its channels last.
            maps = values[name][0] if values[name].ndim == 4 else values[name][0].T[:, None]
            columns = patches(maps[channels], window, random)
            columns *= (columns.shape[1] * len(samples)) ** -0.5
            totals[index] += columns @ columns.T
    return totals


def patches(maps: Floats, window: Window, random: np.random.Generator) -> Floats:
    """A column for each, with its channels varying fastest."""
    if any(window.pads):
        top, left, bottom, right = window.pads
        maps = np.pad(maps, ((0, 0), (top, bottom), (left, right)))
    channels, height, width = maps.shape
    down, across = (step * np.arange(size) for size, step in zip(window.size, window.dilation, strict=True))
    corners = np.arange(height * width).reshape(height, width)[
        : height - down[-1] : window.stride[0], : width - across[-1] : window.stride[1]
    ]
    places = (width * down[:, None] + across).reshape(-1, 1) + random.permutation(corners.ravel())[:PATCHES]
    taken: Floats = maps.reshape(channels, -1).take(places, axis=1)
    return taken.swapaxes(0, 1).reshape(-1, places.shape[1])
