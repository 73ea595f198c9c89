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

// For each lane's position, the first of the four samples around it and their weights.
struct CubicTaps {
  FLEETOCR_INLINE CubicTaps(Floats position, int size) {
    position = clamp(position, 1.0f, static_cast<float>(size - 2));
    const Floats whole = clamp(to_floats(round_to_ints(sub(position, splat(0.5f)))), 1.0f, size - 3.0f);
    const Floats after = sub(position, whole), before = sub(splat(1), after);
    const Floats outer = mul(mul(after, before), splat(kCubicSlope));
    store_ints(first, round_to_ints(sub(whole, splat(1))));
    store(weights[0], mul(outer, before));
    store(weights[1], inner_weight(after));
    store(weights[2], inner_weight(before));
    store(weights[3], mul(outer, after));
  }

  static FLEETOCR_INLINE Floats inner_weight(Floats x) {
    return fma(fma(x, splat(kCubicSlope + 2), splat(-kCubicSlope - 3)), mul(x, x), splat(1));
  }

  int32_t first[kLanes];
  float weights[4][kLanes];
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
  constexpr float kCounting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const ptrdiff_t row_floats = 4 * static_cast<ptrdiff_t>(width);
  for (int start = 0; start < count; start += kLanes) {
    const Floats steps = add(load(kCounting), splat(static_cast<float>(start)));
    const CubicTaps across(fma(steps, splat(ray.dx), splat(ray.x)), width);
    const CubicTaps down(fma(steps, splat(ray.dy), splat(ray.y)), height);
    for (int i = 0; i < lesser(kLanes, count - start); ++i, out += 4) {
      const float* row = tile + down.first[i] * row_floats + 4 * across.first[i];
      Four sum = splat_four(0);
      FLEETOCR_UNROLL for (int y = 0; y < 4; ++y, row += row_floats) {
        Four part = mul(load_four(row), splat_four(across.weights[0][i]));
        FLEETOCR_UNROLL for (int x = 1; x < 4; ++x) {
          part = fma(load_four(row + 4 * x), splat_four(across.weights[x][i]), part);
        }
        sum = fma(part, splat_four(down.weights[y][i]), sum);
      }
      store(out, sum);
    }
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
  const Four scale = load_four(map.scale), offset = load_four(map.offset);
  for (float* p = pixels; p < pixels + floats; p += 4) {
    store(p, fma(min(max(load_four(p), splat_four(0)), splat_four(255)), scale, offset));
  }
  if (map.channels == 1) {
    for (ptrdiff_t i = 0; i < count; ++i) memcpy(out + i * pixel_stride, pixels + 4 * i, sizeof(float));
    return;
  }
  const ptrdiff_t lane_stride = map.reversed ? -channel_stride : channel_stride;
  if (map.reversed) out += 2 * channel_stride;
  for (ptrdiff_t i = 0; i < count; ++i) {
    FLEETOCR_UNROLL for (int lane = 0; lane < 3; ++lane) {
      memcpy(out + i * pixel_stride + lane * lane_stride, pixels + 4 * i + lane, sizeof(float));
    }
  }
}

}  // namespace fleetocr::FLEETOCR_TARGET
