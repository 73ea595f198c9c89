// The inner loops of the float kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/targets.h"

namespace fleetocr {

constexpr int kWidestVector = 16;

// Floats at any strides, in bytes, and at any alignment.
struct Plane {
  std::byte* data;
  ptrdiff_t row_stride, column_stride;
};

struct DenseRows {
  float* data;
  ptrdiff_t stride;
};

// Along one axis, output i lies fraction[i] of the way from source sample first[i] to the next.
struct Interpolation {
  int source_size, count;
  const int32_t* first;
  const float* fraction;
  // Across a row that shrinks, also both samples of each output and their weights, side by side.
  const int32_t* pairs = nullptr;
  const float* weights = nullptr;
};

// A pixel and the next are read as one 64-bit word.
struct ByteSampling {
  Interpolation across;
  // Where each word starts in the row, and the step between them in bytes if the width is halved, else 0.
  const uint32_t* starts;
  int whole_words, step;
  // Where in a word the next pixel lies, and each channel in a pixel, in bits.
  int channels, next_pixel, channel[4];
};

// clang-format off
FLEETOCR_PER_ISA(
  void copy_plane(Plane from, Plane to, int height, int width);

  // Fills the arrays of an Interpolation whose outputs are `step` apart, over two source samples or more.
  void place_samples(int source_size, double step, int count, int32_t* first, float* fraction);

  void place_pairs(Interpolation across, int32_t* pairs, float* weights);

  // `from` starts at row down.first[0]. There must be kWidestVector columns or more, and `scratch` must hold
  // two rows, each rounded up to a multiple of that. The first is for outputs at most one source row apart.
  void interpolate_more_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                             float* scratch);
  void interpolate_fewer_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                              float* scratch);

  // Resizes a row across, to a row for each channel. `pairs` holds the words from `whole_words` on, which are
  // not safe to read from the row.
  void sample_bytes(const uint8_t* row, const ByteSampling& sampling, uint64_t* pairs, DenseRows to);

  // Multiplies and adds, for a row of kWidestVector bytes or more that keeps its size.
  void convert_bytes(const uint8_t* bytes, ptrdiff_t stride, float scale, float offset, int count, float* out);

  // Interpolates between two rows of kWidestVector floats or more, then multiplies and adds.
  void blend_rows(const float* upper, const float* lower, float fraction, float scale, float offset, int count,
                  float* out);
)
// clang-format on

}  // namespace fleetocr
