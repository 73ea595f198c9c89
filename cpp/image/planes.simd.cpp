// Copying planes of floats between any strides.
#include "image/bilinear.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

constexpr ptrdiff_t kFloat = sizeof(float);

// Four rows side by side draw more from memory, and share the cache lines of a transposed plane.
FLEETOCR_INLINE void copy_four_rows(const std::byte* __restrict from, ptrdiff_t from_row,
                                    ptrdiff_t from_column, std::byte* __restrict a, std::byte* __restrict b,
                                    std::byte* __restrict c, std::byte* __restrict d, ptrdiff_t to_column,
                                    int width) {
  for (ptrdiff_t x = 0; x < width; ++x) {
    memcpy(a + x * to_column, from + x * from_column, kFloat);
    memcpy(b + x * to_column, from + x * from_column + from_row, kFloat);
    memcpy(c + x * to_column, from + x * from_column + 2 * from_row, kFloat);
    memcpy(d + x * to_column, from + x * from_column + 3 * from_row, kFloat);
  }
}

FLEETOCR_INLINE void copy_at(const Plane from, ptrdiff_t from_column, const Plane to, ptrdiff_t to_column,
                             int height, int width) {
  for (ptrdiff_t y = 0; y < height;) {
    const std::byte* const __restrict source = from.data + y * from.row_stride;
    std::byte* const __restrict target = to.data + y * to.row_stride;
    if (const ptrdiff_t row = to.row_stride; y + 4 <= height) {
      copy_four_rows(source, from.row_stride, from_column, target, target + row, target + 2 * row,
                     target + 3 * row, to_column, width);
      y += 3;
    } else {
      for (ptrdiff_t x = 0; x < width; ++x) memcpy(target + x * to_column, source + x * from_column, kFloat);
    }
    ++y;
  }
}

}  // namespace

void copy_plane(const Plane from, const Plane to, int height, int width) {
  // Constant strides let the compiler vectorise the common views.
  if (to.column_stride != kFloat)
    return copy_at(from, from.column_stride, to, to.column_stride, height, width);
  switch (from.column_stride) {
    case kFloat:
      return copy_at(from, kFloat, to, kFloat, height, width);
    case 0:
      return copy_at(from, 0, to, kFloat, height, width);
    case -kFloat:
      return copy_at(from, -kFloat, to, kFloat, height, width);
    case 2 * kFloat:
      return copy_at(from, 2 * kFloat, to, kFloat, height, width);
    case 3 * kFloat:
      return copy_at(from, 3 * kFloat, to, kFloat, height, width);
    default:
      return copy_at(from, from.column_stride, to, kFloat, height, width);
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
