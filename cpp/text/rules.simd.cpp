// Plain loops, which the compiler vectorises for each set.
#include "text/rules.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

FLEETOCR_INLINE uint8_t rise(uint8_t from, uint8_t to) { return greater(from, to) - from; }

FLEETOCR_INLINE uint8_t is_peak(uint8_t before, uint8_t here, uint8_t after, uint8_t contrast) {
  return (here >= greater(before, contrast)) & (here > after);
}

template <int kStride>
void to_levels(const uint8_t* pixels, ptrdiff_t count, uint8_t* __restrict levels) {
  for (ptrdiff_t x = 0; x < count; ++x) {
    const uint8_t* const pixel = pixels + kStride * x;
    levels[x] = static_cast<uint8_t>((pixel[0] + 2 * pixel[1] + pixel[2]) / 4);
  }
}

}  // namespace

void rgb_to_levels(const uint8_t* pixels, ptrdiff_t count, bool padded, uint8_t* levels) {
  padded ? to_levels<4>(pixels, count, levels) : to_levels<3>(pixels, count, levels);
}

void flag_peaks(const uint8_t* levels, ptrdiff_t count, uint8_t contrast, uint8_t* __restrict flags) {
  for (ptrdiff_t x = 2; x < count - 2; ++x) {
    const uint8_t a = levels[x - 2], b = levels[x - 1], c = levels[x], d = levels[x + 1], e = levels[x + 2];
    flags[x] = kBrightens * is_peak(rise(a, c), rise(b, d), rise(c, e), contrast) +
               kDarkens * is_peak(rise(c, a), rise(d, b), rise(e, c), contrast);
  }
}

void keep_continued(const uint8_t* next, ptrdiff_t count, uint8_t* __restrict flags) {
  for (ptrdiff_t x = 0; x < count; ++x) flags[x] &= next[x - 1] | next[x] | next[x + 1];
}

}  // namespace fleetocr::FLEETOCR_TARGET
