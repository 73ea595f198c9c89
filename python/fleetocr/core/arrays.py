"""Names for the kinds of array that pass between stages."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Reals: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
# x + yj.
Points: TypeAlias = NDArray[np.complex128]
Mask: TypeAlias = NDArray[np.bool_]

# Height x width x 1 (grey) or 3 (RGB), with any strides.
Pixels: TypeAlias = NDArray[np.uint8]

# N x 4 x 2: (x, y) corners, clockwise from the text's top left. Pixel (0, 0) spans 0 to 1 on each axis.
Quads: TypeAlias = NDArray[np.float32]
