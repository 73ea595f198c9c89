// Plain loops, which the compiler vectorises for each set.
#include "text/ink.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

FLEETOCR_INLINE void to_grey(const uint8_t* from, ptrdiff_t step, ptrdiff_t channel, int count,
                             uint8_t* __restrict grey) {
  for (int x = 0; x < count; ++x, from += step) {
    const uint8_t red_and_blue = (from[0] + from[2 * channel] + 1) >> 1;
    grey[x] = (red_and_blue + from[channel] + 1) >> 1;
  }
}

FLEETOCR_INLINE void steps(const uint8_t* grey, ptrdiff_t count, uint8_t* __restrict to) {
  for (ptrdiff_t x = 0; x < count; ++x) to[x] = greater(grey[x], grey[x + 2]) - lesser(grey[x], grey[x + 2]);
}

FLEETOCR_INLINE void halve(const uint8_t* from, ptrdiff_t count, uint8_t* __restrict to) {
  for (ptrdiff_t x = 0; x < count; ++x) to[x] = greater(from[2 * x], from[2 * x + 1]);
}

}  // namespace

void row_contrast(const PixelView& pixels, int y, uint8_t* grey, uint8_t* contrast, int strips) {
  const uint8_t* row = pixels.data + y * pixels.row_stride;
  const ptrdiff_t step = pixels.pixel_stride, channel = pixels.channels == 1 ? 0 : pixels.channel_stride;
  const int width = pixels.width;
  if (step == 1 && channel == 0) {
    memcpy(grey, row, width);
  } else if (step == 4 && channel == 1) {
    to_grey(row, 4, 1, width, grey);
  } else if (step == 3 && channel == 1) {
    to_grey(row, 3, 1, width, grey);
  } else {
    to_grey(row, step, channel, width, grey);
  }
  const int padded = strips * kStripWidth;
  memset(grey + width, grey[width - 1], padded + 2 - width);
  uint8_t* const spare = grey + padded + 2;
  steps(grey, padded, spare);
  static_assert(kStripWidth == 16);
  halve(spare, 8 * strips, grey);
  halve(grey, 4 * strips, spare);
  halve(spare, 2 * strips, grey);
  halve(grey, strips, contrast);
}

}  // namespace fleetocr::FLEETOCR_TARGET
