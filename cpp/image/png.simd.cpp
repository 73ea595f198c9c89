// Plain loops, which the compiler vectorises for each set.
#include "image/png.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

// Whichever of the three is nearest to left + up - corner, in that order of preference.
FLEETOCR_INLINE int paeth(int left, int up, int corner) {
  const int low = lesser(left, up), high = greater(left, up), place = 3 * corner - left - up;
  const int unless_high = high <= place ? low : corner;
  return place <= low ? high : unless_high;
}

template <int kChannels, class Predict>
void add_predictions(const uint8_t* in, const uint8_t* above, ptrdiff_t width, uint8_t* __restrict out,
                     Predict predict) {
  constexpr int kStride = kChannels == 1 ? 1 : 4;
  uint8_t left[kChannels] = {}, corner[kChannels] = {};
  for (ptrdiff_t x = 0; x < width; ++x) {
    FLEETOCR_UNROLL for (int channel = 0; channel < kChannels; ++channel) {
      const uint8_t up = above[x * kStride + channel];
      left[channel] =
          static_cast<uint8_t>(in[x * kChannels + channel] + predict(left[channel], up, corner[channel]));
      out[x * kStride + channel] = left[channel], corner[channel] = up;
    }
    if (kChannels == 3) out[x * kStride + 3] = 255;
  }
}

template <int kChannels>
void unfilter(const uint8_t* filtered, const uint8_t* above, ptrdiff_t width, uint8_t* out) {
  const auto add = [=](auto predict) {
    add_predictions<kChannels>(filtered + 1, above, width, out, predict);
  };
  switch (filtered[0]) {
    case 0:
      return add([](int, int, int) { return 0; });
    case 1:
      return add([](int left, int, int) { return left; });
    case 2:
      return add([](int, int up, int) { return up; });
    case 3:
      return add([](int left, int up, int) { return (left + up) >> 1; });
    default:
      return add([](int left, int up, int corner) { return paeth(left, up, corner); });
  }
}

}  // namespace

void unfilter_row(const uint8_t* filtered, const uint8_t* above, int channels, ptrdiff_t width,
                  uint8_t* out) {
  (channels == 1 ? unfilter<1> : channels == 3 ? unfilter<3> : unfilter<4>)(filtered, above, width, out);
}

}  // namespace fleetocr::FLEETOCR_TARGET
