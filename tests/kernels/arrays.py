"""The same elements, laid out in memory in many ways."""

import numpy as np
from hypothesis import strategies as st


def unaligned(x):
    view = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    view[...] = x
    return view


def window(x):
    return np.pad(x, [(0, 0), (1, 0), (2, 1), (3, 2)], constant_values=np.nan)[:, 1:, 2:-1, 3:-2]


TENSOR_LAYOUTS = [
    np.copy,
    window,
    unaligned,
    np.asfortranarray,
    lambda x: x.repeat(2, 2).repeat(2, 3)[..., ::2, ::2],
    lambda x: x.swapaxes(2, 3).copy().swapaxes(2, 3),
    lambda x: x.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
    lambda x: np.flip(np.flip(x).copy()),
    lambda x: np.flip(np.flip(x, 2).copy(), 2),
]
PIXEL_LAYOUTS = {
    "dense": np.copy,
    "by columns": np.asfortranarray,
    "a window": lambda x: np.pad(x, [(1, 2), (3, 1), (0, 0)], constant_values=99)[1:-2, 3:-1],
    "a spare byte": lambda x: np.pad(x, [(0, 0), (0, 0), (0, 1)], constant_values=99)[..., :-1],
    "rgbx": lambda x: np.dstack([x, 255 - x, x, x])[..., : max(4, x.shape[2])].copy()[..., : x.shape[2]],
    "xbgr": lambda x: np.pad(x[..., ::-1], [(0, 0), (0, 0), (1, 0)], constant_values=99)[..., :0:-1],
    "bgr": lambda x: x[..., ::-1].copy()[..., ::-1],
    "every second": lambda x: x.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "every third": lambda x: x.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "planar": lambda x: x.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "turned right": lambda x: np.rot90(np.rot90(x).copy(), -1),
    "turned left": lambda x: np.rot90(np.rot90(x, -1).copy()),
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "bottom-up": lambda x: x[::-1].copy()[::-1],
}

tensor_layouts = st.sampled_from(TENSOR_LAYOUTS)
pixel_layouts = st.sampled_from(list(PIXEL_LAYOUTS.values()))
sides = st.integers(1, 20) | st.integers(1, 140)


def byte_noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)
