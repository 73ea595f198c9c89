// Addressing of maps, for kernels.
#pragma once

#include "nn/kernels.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {

FLEETOCR_INLINE float* pixel(const Map& map, int y, int x) {
  return map.data + y % map.rows_held * map.row_stride + static_cast<ptrdiff_t>(x) * map.channels;
}

// Where an output's weights start, in cells of four bytes, if each output has `cells` of them.
FLEETOCR_INLINE ptrdiff_t packed_offset(size_t output, ptrdiff_t cells) {
  return output / kPanel * kPanel * cells + output % kPanel;
}

// Calls visit(y, x, count) for the part of each row that lies in the span.
template <class Visit>
FLEETOCR_INLINE void for_each_row(Span span, Visit visit) {
  for (ptrdiff_t at = span.begin; at < span.end;) {
    const int y = static_cast<int>(at / span.columns), x = static_cast<int>(at % span.columns);
    const int count = static_cast<int>(lesser<ptrdiff_t>(span.columns - x, span.end - at));
    visit(y, span.first_column + x, count);
    at += count;
  }
}

// Calls visit(channel, count) for each vector of channels; count is a constant but for a last, partial one.
template <class Visit>
FLEETOCR_INLINE void for_each_vector(int channels, Visit visit) {
  int channel = 0;
  for (; channel + kLanes <= channels; channel += kLanes) visit(channel, kLanes);
  if (channel < channels) visit(channel, (channels - channel) % kLanes);
}

}  // namespace fleetocr::FLEETOCR_TARGET
