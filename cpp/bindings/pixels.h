// Arrays as pictures.
#pragma once

#include <pybind11/numpy.h>

#include "image/views.h"
#include "require.h"

namespace fleetocr {

// No flags: with noconvert(), an array of this element type and any strides, never a copy.
using ByteArray = pybind11::array_t<uint8_t, 0>;

PixelView pixel_view(const ByteArray& pixels);

}  // namespace fleetocr
