// The size and weight of a line's type, from its pixels.
#pragma once

#include "image/views.h"
#include "simd/targets.h"

namespace fleetocr {

// In pixels. All are 0 for a line that is steep, blank or off the picture.
struct Typeface {
  // The height of the band that most strokes cross: that of the small letters, or of the capitals if most
  // are.
  float band;
  // The usual width of an upright stroke, in whichever half of the line has the thinner.
  float stem;
};

// `quad` is four points, clockwise from the text's top left.
Typeface measure_typeface(const PixelView& pixels, const float* quad);

FLEETOCR_PER_ISA(
    // The first channel of each pixel, to rows that start `stride` bytes apart.
    void copy_channel(const PixelView& pixels, uint8_t* rows, ptrdiff_t stride);)

}  // namespace fleetocr
