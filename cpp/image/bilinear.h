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
};

// clang-format off
FLEETOCR_PER_ISA(
  void copy_plane(Plane from, Plane to, int height, int width);

  // Fills the arrays of an Interpolation whose outputs are `step` apart, over two source samples or more.
  void place_samples(int source_size, double step, int count, int32_t* first, float* fraction);

  // `from` starts at row down.first[0]. There must be kWidestVector columns or more, and `scratch` must hold
  // that many twice more. The first is for outputs at most one source row apart.
  void interpolate_more_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                             float* scratch);
  void interpolate_fewer_rows(DenseRows from, DenseRows to, Interpolation across, Interpolation down,
                              float* scratch);
)
// clang-format on

}  // namespace fleetocr
