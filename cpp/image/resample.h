// Pictures to network inputs.
#pragma once

#include "image/views.h"

namespace fleetocr {

// Resizes the whole picture to fill `out`: bilinear, or with `area` the mean along an axis that shrinks.
void resize_normalize(const PixelView& pixels, const NetworkInput& out, bool area, int threads);

// Fills `out` from a quad: four finite (x, y) corners, which become its top left, top right, bottom right
// and bottom left. Equal steps in `out` are equal steps along the quad's edges. Cubic, without aliasing.
void warp_normalize(const PixelView& pixels, const float (&quad)[4][2], const NetworkInput& out);

}  // namespace fleetocr
