#include "text/typeface.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// The picture has long left the cache, and a stretch's rows lie too far apart for the processor to foresee.
constexpr ptrdiff_t kCacheLine = 64;

FLEETOCR_INLINE void copy_rows(const PixelView& pixels, ptrdiff_t pixel_stride, uint8_t* __restrict rows,
                               ptrdiff_t stride) {
  const ptrdiff_t width = pixels.width, height = pixels.height;
  for (ptrdiff_t y = 0; y < height; ++y) {
    const uintptr_t row = reinterpret_cast<uintptr_t>(pixels.data + y * pixels.row_stride);
    for (ptrdiff_t at = 0; at < kCacheLine + lesser(pixel_stride, kCacheLine) * width; at += kCacheLine)
      prefetch(row + at);
  }
  for (ptrdiff_t y = 0; y < height; ++y, rows += stride) {
    const uint8_t* const row = pixels.data + y * pixels.row_stride;
    for (ptrdiff_t x = 0; x < width; ++x) rows[x] = row[x * pixel_stride];
  }
}

}  // namespace

// The usual strides are spelled out, as only constant ones vectorise.
void copy_channel(const PixelView& pixels, uint8_t* rows, ptrdiff_t stride) {
  if (pixels.pixel_stride == 1) return copy_rows(pixels, 1, rows, stride);
  if (pixels.pixel_stride == 3) return copy_rows(pixels, 3, rows, stride);
  if (pixels.pixel_stride == 4) return copy_rows(pixels, 4, rows, stride);
  copy_rows(pixels, pixels.pixel_stride, rows, stride);
}

}  // namespace fleetocr::FLEETOCR_TARGET
