// Plain loops, shaped so that the compiler vectorises them.
#include "image/changes.h"

#include "simd/vector.h"

namespace fleetocr::FLEETOCR_TARGET {
namespace {

FLEETOCR_INLINE void pack_colours(const uint8_t* __restrict from, ptrdiff_t pixel_stride,
                                  ptrdiff_t channel_stride, int width, uint8_t* __restrict to) {
  for (ptrdiff_t x = 0; x < width; ++x) {
    FLEETOCR_UNROLL for (int c = 0; c < 3; ++c) to[3 * x + c] = from[x * pixel_stride + c * channel_stride];
  }
}

// In place, each element takes the extreme of itself and the one `step` further on.
template <int kStep>
FLEETOCR_INLINE void widen(int16_t* __restrict low, int16_t* __restrict high, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count - kStep; ++i) {
    low[i] = lesser(low[i], low[i + kStep]);
    high[i] = greater(high[i], high[i + kStep]);
  }
}

template <int kChannels>
void measure(const int16_t* __restrict rows, ptrdiff_t row_stride, int count, bool with_level,
             int16_t* __restrict low, int16_t* __restrict high, uint8_t* __restrict cells) {
  static_assert(kChangeCellHeight == 2 && kChangeCellWidth == 8);
  constexpr int kCell = kChangeCellWidth * kChannels;
  const ptrdiff_t length = ptrdiff_t{count} * kCell;
  for (ptrdiff_t i = 0; i < length; ++i) {
    const auto pair = [&](int row) {
      return rows[row * row_stride + i] + rows[row * row_stride + i + kChannels];
    };
    const auto upper = static_cast<int16_t>(pair(0) + pair(1)),
               lower = static_cast<int16_t>(pair(1) + pair(2));
    low[i] = lesser(upper, lower);
    high[i] = greater(upper, lower);
  }
  widen<4 * kChannels>(low, high, length);
  widen<2 * kChannels>(low, high, length);
  widen<kChannels>(low, high, length);
  const int16_t unseen = with_level ? 4 * kEvenChange : 4 * 255;
  for (ptrdiff_t i = 0; i < length; ++i) {
    const auto level = static_cast<int16_t>(greater(high[i], static_cast<int16_t>(-low[i])) - unseen);
    high[i] = greater(static_cast<int16_t>(high[i] - low[i]), level);
  }
  for (ptrdiff_t cell = 0; cell < count; ++cell) {
    int most = 0;
    FLEETOCR_UNROLL for (int c = 0; c < kChannels; ++c) most = greater<int>(most, high[cell * kCell + c]);
    cells[cell] = static_cast<uint8_t>(lesser((most + 3) >> 2, 255));
  }
}

}  // namespace

void pack_row(const PixelView& from, int y, uint8_t* __restrict to) {
  const uint8_t* const row = from.data + y * from.row_stride;
  const ptrdiff_t pixel = from.pixel_stride, channel = from.channel_stride;
  if (from.channels == 1) {
    for (ptrdiff_t x = 0, width = from.width; x < width; ++x) to[x] = row[x * pixel];
    return;
  }
  // Constant strides for what screen grabbers give: BGR, RGBA and BGRA.
  if (pixel == 3 && channel == -1) return pack_colours(row, 3, -1, from.width, to);
  if (pixel == 4 && channel == 1) return pack_colours(row, 4, 1, from.width, to);
  if (pixel == 4 && channel == -1) return pack_colours(row, 4, -1, from.width, to);
  pack_colours(row, pixel, channel, from.width, to);
}

void measure_cell_row(const int16_t* rows, ptrdiff_t row_stride, int channels, int count, bool with_level,
                      int16_t* scratch, uint8_t* cells) {
  (channels == 1 ? measure<1> : measure<3>)(rows, row_stride, count, with_level, scratch,
                                            scratch + row_stride, cells);
}

void subtract_bytes(const uint8_t* __restrict a, const uint8_t* __restrict b, ptrdiff_t count,
                    int16_t* __restrict out) {
  for (ptrdiff_t i = 0; i < count; ++i) out[i] = static_cast<int16_t>(a[i] - b[i]);
}

}  // namespace fleetocr::FLEETOCR_TARGET
