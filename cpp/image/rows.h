// The inner loops of resampling, a row at a time. Between stages a pixel is four floats, some unused.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/targets.h"

namespace fleetocr {

// Points (x + i * dx, y + i * dy), where the centre of the first pixel is (0, 0).
struct Ray {
  float x, y, dx, dy;
};

// How a pixel's lanes become a network's input channels.
struct LaneMap {
  enum { kColour, kGrey, kLuma } source;
  int channels;
  // Whether the first lane is the last channel.
  bool reversed;
  // By channel.
  float scale[4], offset[4];
};

// clang-format off
FLEETOCR_PER_ISA(
  // out[i] = sum over t of weights[t] * rows[t * row_stride + i]
  void blend_byte_rows(const uint8_t* rows, ptrdiff_t row_stride, const float* weights, int taps,
                       ptrdiff_t count, float* out);

  // Applies a Filter along a row whose pixels are `pixel_stride` floats apart. Reads four floats of each.
  void blend_pixels(const float* row, int pixel_stride, const int32_t* first, const float* weights, int taps,
                    int count, float* out);

  // Cubic interpolation in a tile of 4 to 2,000 pixels a side. Points stop one pixel short of its edges.
  void sample_cubic(const float* tile, int height, int width, Ray ray, int count, float* out);

  // Clamps levels to [0, 255] and writes them as `map` says. It may change `pixels`. Strides are in bytes.
  void write_pixels(float* pixels, int count, const LaneMap& map, std::byte* out,
                    ptrdiff_t pixel_stride, ptrdiff_t channel_stride);
)
// clang-format on

}  // namespace fleetocr
