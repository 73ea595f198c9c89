#include "image/rows.h"

#include "image/filter.h"
#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

template <int kVectors>
FLEETOCR_INLINE void blend_byte_vectors(const uint8_t* rows, ptrdiff_t row_stride, const float* weights,
                                        int taps, float* out) {
  Floats sums[kVectors];
  FLEETOCR_UNROLL for (int v = 0; v < kVectors; ++v) sums[v] = splat(0);
  for (int tap = 0; tap < taps; ++tap) {
    const Floats weight = splat(weights[tap]);
    const uint8_t* const row = rows + tap * row_stride;
    FLEETOCR_UNROLL for (int v = 0; v < kVectors; ++v) {
      sums[v] = fma(load_bytes(row + v * kLanes), weight, sums[v]);
    }
  }
  FLEETOCR_UNROLL for (int v = 0; v < kVectors; ++v) store(out + v * kLanes, sums[v]);
}

// kTaps is `taps` where that is known in advance, else 0.
template <int kTaps>
void blend_pixels_with(const float* row, ptrdiff_t pixel_stride, const int32_t* first, const float* weights,
                       int taps, int count, float* out) {
  if (kTaps) taps = kTaps;
  for (ptrdiff_t i = 0; i < count; ++i, weights += taps) {
    const float* const pixels = row + first[i] * pixel_stride;
    Four sum = mul(load_four(pixels), splat_four(weights[0]));
    for (int tap = 1; tap < taps; ++tap) {
      sum = fma(load_four(pixels + tap * pixel_stride), splat_four(weights[tap]), sum);
    }
    store(out + 4 * i, sum);
  }
}

// Positions in a tile are fixed-point, and their weights are looked up to 1/128 of a pixel.
constexpr int kPointBits = 20, kPhaseBits = 7;

// The weights of four pixels in a row, each repeated for the pixel's four floats.
struct CubicTable {
  constexpr CubicTable() {
    for (int phase = 0; phase < 1 << kPhaseBits; ++phase) {
      const float after = static_cast<float>(phase) / (1 << kPhaseBits), before = 1 - after;
      const auto inner = [](float x) { return ((kCubicSlope + 2) * x - (kCubicSlope + 3)) * x * x + 1; };
      const float outer = kCubicSlope * after * before;
      const float taps[] = {outer * before, inner(after), inner(before), outer * after};
      for (int i = 0; i < 16; ++i) weights[phase][i] = taps[i / 4];
    }
  }

  alignas(64) float weights[1 << kPhaseBits][16] = {};
};
constexpr CubicTable kCubic;

// Steps along one axis of a tile, and keeps its four taps within that.
struct Walk {
  FLEETOCR_INLINE Walk(float start, float stride, int count, int size) {
    const auto fixed = [&](float x) {
      const float first_tap = lesser(greater(x - 1, 0.0f), static_cast<float>(size) - 3.01f);
      return static_cast<int>(first_tap * (1 << kPointBits)) + (1 << (kPointBits - kPhaseBits - 1));
    };
    position = fixed(start);
    step = (fixed(start + stride * static_cast<float>(count - 1)) - position) / greater(count - 1, 1);
  }

  FLEETOCR_INLINE ptrdiff_t first() const { return position >> kPointBits; }
  FLEETOCR_INLINE const float* weights() const {
    return kCubic.weights[(position >> (kPointBits - kPhaseBits)) & ((1 << kPhaseBits) - 1)];
  }

  int position, step;
};

}  // namespace

void blend_byte_rows(const uint8_t* rows, ptrdiff_t row_stride, const float* weights, int taps,
                     ptrdiff_t count, float* out) {
  if (count < kLanes) {
    Floats sum = splat(0);
    for (int tap = 0; tap < taps; ++tap) {
      uint8_t bytes[kLanes] = {};
      memcpy(bytes, rows + tap * row_stride, count);
      sum = fma(load_bytes(bytes), splat(weights[tap]), sum);
    }
    return store_first(out, sum, static_cast<int>(count));
  }
  ptrdiff_t i = 0;
  for (; i + 8 * kLanes <= count; i += 8 * kLanes) {
    blend_byte_vectors<8>(rows + i, row_stride, weights, taps, out + i);
  }
  for (; i < count; i += kLanes) {
    const ptrdiff_t at = lesser(i, count - kLanes);
    blend_byte_vectors<1>(rows + at, row_stride, weights, taps, out + at);
  }
}

void blend_pixels(const float* row, int pixel_stride, const int32_t* first, const float* weights, int taps,
                  int count, float* out) {
  constexpr decltype(&blend_pixels_with<0>) kVersions[] = {
      blend_pixels_with<0>, blend_pixels_with<1>, blend_pixels_with<2>,
      blend_pixels_with<3>, blend_pixels_with<4>, blend_pixels_with<5>,
      blend_pixels_with<6>, blend_pixels_with<7>, blend_pixels_with<8>};
  kVersions[taps <= 8 ? taps : 0](row, pixel_stride, first, weights, taps, count, out);
}

void sample_cubic(const float* tile, int height, int width, Ray ray, int count, float* out) {
  const ptrdiff_t row_floats = 4 * static_cast<ptrdiff_t>(width);
  Walk x(ray.x, ray.dx, count, width), y(ray.y, ray.dy, count, height);
  for (int i = 0; i < count; ++i, x.position += x.step, y.position += y.step) {
    const float* const corner = tile + y.first() * row_floats + 4 * x.first();
    Floats sum = splat(0);
    FLEETOCR_UNROLL for (int at = 0; at < 16; at += kLanes) {
      Floats column = mul(load(corner + at), splat(y.weights()[0]));
      FLEETOCR_UNROLL for (int row = 1; row < 4; ++row) {
        column = fma(load(corner + row * row_floats + at), splat(y.weights()[4 * row]), column);
      }
      sum = at ? fma(column, load(x.weights() + at), sum) : mul(column, load(x.weights()));
    }
    store(out + 4 * i, sum_of_fours(sum));
  }
}

void write_pixels(float* pixels, int count, const LaneMap& map, std::byte* out, ptrdiff_t pixel_stride,
                  ptrdiff_t channel_stride) {
  const ptrdiff_t floats = 4 * static_cast<ptrdiff_t>(count);
  if (map.source == LaneMap::kLuma) {
    for (float* p = pixels; p < pixels + floats; p += 4) p[0] = 0.299f * p[0] + 0.587f * p[1] + 0.114f * p[2];
  } else if (map.source == LaneMap::kGrey && map.channels == 3) {
    for (float* p = pixels; p < pixels + floats; p += 4) store(p, splat_four(*p));
  }
  const auto normalized = [=, reversed = map.reversed, scale = load_four(map.scale),
                           offset = load_four(map.offset)](ptrdiff_t i) {
    const Four level = min(max(load_four(pixels + 4 * i), splat_four(0)), splat_four(255));
    return fma(reversed ? swap_outer_of_three(level) : level, scale, offset);
  };
  constexpr ptrdiff_t kFloat = sizeof(float);
  const int channels = map.channels;
  ptrdiff_t i = 0;
  // Where pixels follow each other, each one's spare float is overwritten by the next.
  if (channels == 3 && channel_stride == kFloat && pixel_stride == 3 * kFloat) {
    for (; i < count - 1; ++i) {
      const Four pixel = normalized(i);
      memcpy(out + i * 3 * kFloat, &pixel, sizeof pixel);
    }
  }
  for (; i < count; ++i) {
    float pixel[4];
    store(pixel, normalized(i));
    FLEETOCR_UNROLL for (int channel = 0; channel < 3; ++channel) {
      if (channel < channels)
        memcpy(out + i * pixel_stride + channel * channel_stride, pixel + channel, kFloat);
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
