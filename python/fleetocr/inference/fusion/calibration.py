"""Measures what a graph's convolutions typically take, to round their weights well."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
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
    totals: list[Floats] = [np.zeros((), np.float32)] * len(reads)
    random = np.random.default_rng(0)
    for sample in samples:
        values = dict(zip(names, session.run(sample[None]), strict=True))
        for index, (name, window, channels) in enumerate(reads):
            # A matrix product takes a sequence, with its channels last.
            maps = values[name][0] if values[name].ndim == 4 else values[name][0].T[:, None]
            rows = patches(maps[channels], window, random)
            totals[index] = totals[index] + rows.T @ rows / (len(rows) * len(samples))
    return totals


def patches(maps: Floats, window: Window, random: np.random.Generator) -> Floats:
    top, left, bottom, right = window.pads
    padded = np.pad(maps, ((0, 0), (top, bottom), (left, right)))
    reach = [(size - 1) * dilation + 1 for size, dilation in zip(window.size, window.dilation, strict=True)]
    down, across = window.dilation
    views = sliding_window_view(padded, reach, axis=(1, 2))[
        :, :: window.stride[0], :: window.stride[1], ::down, ::across
    ]
    rows, columns = np.divmod(random.permutation(views.shape[1] * views.shape[2])[:PATCHES], views.shape[2])
    return views[:, rows, columns].transpose(1, 2, 3, 0).reshape(len(rows), -1)
