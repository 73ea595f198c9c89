"""Names for the kinds of array that pass between stages."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Reals = NDArray[np.float64]
type Indices = NDArray[np.intp]
# x + yj.
type Points = NDArray[np.complex128]
type Mask = NDArray[np.bool_]

# Height x width x 1 (grey) or 3 (RGB), with any strides.
type Pixels = NDArray[np.uint8]

# N x 4 x 2: (x, y) corners, clockwise from the text's top left. Pixel (0, 0) spans 0 to 1 on each axis.
type Quads = NDArray[np.float32]
