// Plain loops, which the compiler vectorises for each set.
#include "text/rules.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

FLEETOCR_INLINE uint8_t rise(uint8_t from, uint8_t to) { return greater(from, to) - from; }

FLEETOCR_INLINE uint8_t is_peak(uint8_t before, uint8_t here, uint8_t after, uint8_t contrast) {
  return (here >= greater(before, contrast)) & (here > after);
}

// A grey pixel has a `channel_stride` of 0.
FLEETOCR_INLINE uint8_t level_of(const uint8_t* pixel, ptrdiff_t channel_stride) {
  return static_cast<uint8_t>((pixel[0] + 2 * pixel[channel_stride] + pixel[2 * channel_stride]) / 4);
}

FLEETOCR_INLINE void copy_rows(const PixelView& pixels, ptrdiff_t pixel_stride, ptrdiff_t channel_stride,
                               uint8_t* __restrict levels) {
  const ptrdiff_t width = pixels.width;
  for (ptrdiff_t y = 0; y < pixels.height; ++y, levels += width) {
    const uint8_t* const row = pixels.data + y * pixels.row_stride;
    for (ptrdiff_t x = 0; x < width; ++x) levels[x] = level_of(row + x * pixel_stride, channel_stride);
  }
}

FLEETOCR_INLINE void copy_columns(const PixelView& pixels, ptrdiff_t channel_stride,
                                  uint8_t* __restrict levels) {
  constexpr ptrdiff_t kColumnsAhead = 3;
  const ptrdiff_t width = pixels.width, height = pixels.height, row_stride = pixels.row_stride;
  const ptrdiff_t ahead = kColumnsAhead * pixels.pixel_stride;
  for (ptrdiff_t x = 0; x < width; ++x) {
    const uint8_t* const column = pixels.data + x * pixels.pixel_stride;
    for (ptrdiff_t y = 0; y < height; ++y) {
      prefetch(reinterpret_cast<uintptr_t>(column + y * row_stride) + ahead);
      levels[y * width + x] = level_of(column + y * row_stride, channel_stride);
    }
  }
}

// Five levels of a strip, at such uneven steps that no row of dots falls in with them all.
struct Samples {
  ptrdiff_t second, third, fourth, fifth;

  FLEETOCR_INLINE uint8_t spread(const uint8_t* top) const {
    const uint8_t a = *top, b = top[second], c = top[third], d = top[fourth], e = top[fifth];
    return greater(greater(greater(a, b), greater(c, d)), e) - lesser(lesser(lesser(a, b), lesser(c, d)), e);
  }
};

FLEETOCR_INLINE void spread_along(const uint8_t* top, ptrdiff_t width, ptrdiff_t pixel_stride,
                                  Samples samples, uint8_t* __restrict spreads) {
  for (ptrdiff_t x = 0; x < width; ++x) spreads[x] = samples.spread(top + x * pixel_stride);
}

}  // namespace

// In the order of the pixels' memory. The usual strides are spelled out, as only constant ones vectorise.
void copy_levels(const PixelView& pixels, uint8_t* levels) {
  const ptrdiff_t along = pixels.pixel_stride, down = pixels.row_stride;
  const ptrdiff_t channel = pixels.channels == 1 ? 0 : pixels.channel_stride;
  if (greater(along, -along) > greater(down, -down)) {
    if (channel == 0) return copy_columns(pixels, 0, levels);
    return channel == 1 ? copy_columns(pixels, 1, levels) : copy_columns(pixels, channel, levels);
  }
  if (along == 1 && channel == 0) return copy_rows(pixels, 1, 0, levels);
  if (along == 3 && channel == 1) return copy_rows(pixels, 3, 1, levels);
  if (along == 3 && channel == -1) return copy_rows(pixels, 3, -1, levels);
  if (along == 4 && channel == 1) return copy_rows(pixels, 4, 1, levels);
  copy_rows(pixels, along, channel, levels);
}

void measure_spreads(const PixelView& grey, int strips, int spacing, int depth, uint8_t* __restrict spreads) {
  constexpr ptrdiff_t kColumnsAhead = 4;
  const ptrdiff_t along = grey.pixel_stride, down = grey.row_stride, width = grey.width,
                  step = spacing * down;
  const Samples samples{(depth + 8) / 11 * down, 4 * depth / 11 * down, 8 * depth / 11 * down,
                        (depth - 1) * down};
  if (greater(along, -along) > greater(down, -down)) {
    for (ptrdiff_t x = 0; x < width; ++x) {
      for (ptrdiff_t strip = 0; strip < strips; ++strip) {
        const uint8_t* const top = grey.data + x * along + strip * step;
        prefetch(reinterpret_cast<uintptr_t>(top) + kColumnsAhead * along);
        spreads[strip * width + x] = samples.spread(top);
      }
    }
    return;
  }
  for (ptrdiff_t strip = 0; strip < strips; ++strip, spreads += width) {
    const uint8_t* const top = grey.data + strip * step;
    if (along == 1) {
      spread_along(top, width, 1, samples, spreads);
    } else if (along == 3) {
      spread_along(top, width, 3, samples, spreads);
    } else {
      spread_along(top, width, along, samples, spreads);
    }
  }
}

void flag_peaks(const uint8_t* levels, ptrdiff_t count, uint8_t contrast, uint8_t* __restrict flags) {
  for (ptrdiff_t x = 2; x < count - 2; ++x) {
    const uint8_t a = levels[x - 2], b = levels[x - 1], c = levels[x], d = levels[x + 1], e = levels[x + 2];
    flags[x] = kBrightens * is_peak(rise(a, c), rise(b, d), rise(c, e), contrast) +
               kDarkens * is_peak(rise(c, a), rise(d, b), rise(e, c), contrast);
  }
}

void flag_lone_peaks(const uint8_t* values, ptrdiff_t count, uint8_t least, int flank,
                     uint8_t* __restrict flags) {
  const ptrdiff_t outer = flank + flank / 2;
  for (ptrdiff_t x = outer; x < count - outer; ++x) {
    const uint8_t beside =
        greater(greater(values[x - outer], values[x - flank]), greater(values[x + flank], values[x + outer]));
    flags[x] = is_peak(values[x - 1], values[x], values[x + 1], least) & (3 * beside <= values[x]);
  }
}

void keep_continued(const uint8_t* next, ptrdiff_t count, uint8_t* __restrict flags) {
  for (ptrdiff_t x = 0; x < count; ++x) flags[x] &= next[x - 1] | next[x] | next[x + 1];
}

}  // namespace fleetocr::FLEETOCR_TARGET
