"""Layers made to order, and what numpy makes of them."""

import math
from dataclasses import replace

import numpy as np

from fleetocr.inference.fusion import plan as p
from fleetocr.inference.fusion.network import FusedNetwork
from fleetocr.inference.fusion.quantize import quantize

FLOAT_TOLERANCE = 1e-4
# The bound of the GELU polynomial.
GELU_TOLERANCE = 1.2e-3
GROUP_PIXELS = 12
SAME = p.Window([3, 3], pads=[1, 1, 1, 1])


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def matrix(outputs, inputs, activation="none", **limits):
    values = noise(outputs, inputs, seed=outputs + inputs) / np.float32(math.sqrt(inputs))
    return p.Matrix(values, noise(outputs, seed=1), None, activation, **limits)


def run(x, *layers, threads=1):
    return FusedNetwork(p.Plan(x.shape[2], list(layers))).run(x, threads)[0].transpose(1, 2, 0)


def windows(x, window, fill=0.0):
    """H x W x taps x C."""
    top, left, bottom, right = window.pads
    x = np.pad(x.astype(float), ((top, bottom), (left, right), (0, 0)), constant_values=fill)
    reach = [(size - 1) * step + 1 for size, step in zip(window.size, window.dilation, strict=True)]
    views = np.lib.stride_tricks.sliding_window_view(x, reach, axis=(0, 1))
    views = views[:: window.stride[0], :: window.stride[1], :, :: window.dilation[0], :: window.dilation[1]]
    return views.reshape(*views.shape[:3], -1).swapaxes(2, 3)


def spread(x, group):
    """The range, with 0 in it, of each pixel's inputs and those of the other pixels of its group."""
    ranges = np.empty((*x.shape[:-1], 1))
    for first in range(0, x.shape[-2], group):
        inputs = x[..., first : first + group, :]
        high, low = (extreme(inputs, (-2, -1), initial=0, keepdims=True) for extreme in (np.max, np.min))
        ranges[..., first : first + group, :] = high - low
    return ranges


def apply(layer, x, group=1, addend=0):
    """The result, and how far the rounding of the inputs may move it."""
    weights, slack = layer.values.astype(float), 0
    if layer.scales is not None:
        weights = weights * layer.scales[:, None]
        step = spread(x, group) / 126.99 + 1e-20
        # An input that lies almost between two codes may go to either.
        slack = (np.abs(x / step % 1 - 0.5) < 1e-3) * step @ np.abs(weights.T)
        x = np.rint(x / step) * step
    y = x @ weights.T + layer.bias + addend
    if layer.activation == "gelu":
        return y * (1 + np.vectorize(math.erf)(y / math.sqrt(2))) / 2, 1.2 * slack + GELU_TOLERANCE
    if layer.activation == "swish":
        return y / (1 + np.exp(-y)), 1.2 * slack + FLOAT_TOLERANCE
    if layer.activation == "hard_swish":
        return layer.gain * y * (y / 6 + 0.5).clip(0, 1) + layer.offset, 1.5 * slack + FLOAT_TOLERANCE
    y = 1 / (1 + np.exp(-y)) if layer.activation == "sigmoid" else y.clip(layer.low, layer.high)
    return y, slack + FLOAT_TOLERANCE


STREAMED = [
    p.Convolution(p.INPUT, SAME, [matrix(200, 27, "gelu")]),
    p.Depthwise(0, replace(SAME, stride=[2, 2]), matrix(200, 9)),
    p.GlobalAverage(1),
    p.EnlargeTwice(1),
    p.Merge([p.Term(0), p.Term(3, gate=2)]),
    p.Convolution(4, SAME, [quantize(matrix(7, 1800))]),
]
