"""A fused network as plain data: native layers, what is left for ONNX Runtime, and a CTC head.

Maps are channels last. A layer names an earlier one by its index, and the input by INPUT.
"""

import math
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fleetocr.core.arrays import Floats

INPUT = -1


@dataclass
class Matrix:
    """activation(weights @ x + bias), with inputs ordered by row, column and channel."""

    values: Floats | NDArray[np.int8]
    bias: Floats
    # For int8 values, what one step is worth in each row.
    scales: Floats | None = None
    activation: Literal["none", "clamp", "gelu", "sigmoid", "swish", "hard_swish"] = "none"
    # Of a clamp.
    low: float = -math.inf
    high: float = math.inf
    # A hard swish is multiplied by one, and the other is added.
    gain: float = 1.0
    offset: float = 0.0


@dataclass
class Window:
    size: list[int] = field(default_factory=lambda: [1, 1])
    stride: list[int] = field(default_factory=lambda: [1, 1])
    dilation: list[int] = field(default_factory=lambda: [1, 1])
    # Top, left, bottom, right.
    pads: list[int] = field(default_factory=lambda: [0, 0, 0, 0])


@dataclass
class Convolution:
    """A window through a chain of matrices, whose hidden layers never leave the cache."""

    source: int
    window: Window
    chain: list[Matrix]
    # Added after the last activation.
    residual: int | None = None
    # Added before the first activation.
    addend: int | None = None


@dataclass
class Winograd:
    """A padded 3x3 convolution, as the 16 int8 matrices of `algebra.winograd_parts`."""

    source: int
    parts: list[Matrix]


@dataclass
class Depthwise:
    source: int
    window: Window
    taps: Matrix


@dataclass
class Normalize:
    """Each pixel's channels get a mean of 0 and a variance of 1, and then `gains`, which has one input."""

    source: int
    gains: Matrix
    epsilon: float


@dataclass
class Attention:
    """Each pixel holds its scaled queries, its keys and its values, and attends to its whole row."""

    source: int
    heads: int


@dataclass
class Pool:
    source: int
    window: Window
    average: bool


@dataclass
class GlobalAverage:
    source: int


@dataclass
class Term:
    """A map, scaled by a one-pixel `gate` and enlarged `zoom` times, that starts at `first_channel`."""

    source: int
    gate: int | None = None
    zoom: int = 1
    first_channel: int = 0


@dataclass
class Merge:
    """Terms side by side, summed where they share channels."""

    terms: list[Term]


@dataclass
class EnlargeTwice:
    """Bilinear, with half-pixel centres."""

    source: int


@dataclass
class DepthToSpace:
    source: int
    zoom: int
    # Pixels that the enlarged map loses on every side.
    trim: int = 0


type Layer = (
    Convolution
    | Winograd
    | Depthwise
    | Normalize
    | Attention
    | Pool
    | GlobalAverage
    | Merge
    | EnlargeTwice
    | DepthToSpace
)


@dataclass
class Plan:
    input_channels: int
    layers: list[Layer]
    # A serialised ONNX model that takes the last layer's map as 1 x H x W x C.
    remainder: NDArray[np.uint8] | None = None
    # The projection before a final softmax.
    head: Matrix | None = None


CLASSES = (Plan, Matrix, Window, Term, *get_args(Layer.__value__))
