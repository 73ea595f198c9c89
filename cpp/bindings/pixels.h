// Arrays as pictures.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <cmath>

#include "image/views.h"
#include "require.h"

namespace fleetocr {

// No flags: with noconvert(), an array of this element type and any strides, never a copy.
using ByteArray = pybind11::array_t<uint8_t, 0>;

PixelView pixel_view(const ByteArray& pixels);

// One that lies farther out holds no pixel of any picture.
inline void copy_quad(const float* corners, float (&quad)[4][2]) {
  for (int at = 0; at < 8; ++at) {
    require(std::isfinite(corners[at]), "a quad must be finite");
    quad[at / 2][at % 2] = std::clamp<float>(corners[at], -kMaxSide, kMaxSide);
  }
}

}  // namespace fleetocr
