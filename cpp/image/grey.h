// A quad of a picture in grey, for measuring its ink: coarser than a network's input, and far cheaper.
#pragma once

#include "image/views.h"

namespace fleetocr {

// Fills `rows` rows of `columns` levels, which lie `row_stride` levels apart.
void warp_grey(const PixelView& pixels, const float (&quad)[4][2], int rows, int columns, float* out,
               ptrdiff_t row_stride);

}  // namespace fleetocr
