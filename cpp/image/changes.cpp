#include "image/changes.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "simd/dispatch.h"

namespace fleetocr {
namespace {

int cells_in(int length, int side) { return (length + side - 1) / side; }

// The part of one side of a frame that a moved reference lies under.
struct Span {
  Span(int size, int shift) : begin(std::clamp(shift, 0, size)), end(std::clamp(size + shift, 0, size)) {}
  int begin, end;
};

}  // namespace

bool refresh_frame(const PixelView& from, const FramePixels& to) {
  const size_t bytes = static_cast<size_t>(to.width) * to.channels;
  const bool dense = from.pixel_stride == from.channels && (from.channels == 1 || from.channel_stride == 1);
  std::vector<uint8_t> packed(dense ? 0 : bytes);
  bool changed = false;
  for (int y = 0; y < to.height; ++y) {
    if (!dense) FLEETOCR_DISPATCH(pack_row)(from, y, packed.data());
    const uint8_t* const row = dense ? from.data + y * from.row_stride : packed.data();
    if (std::memcmp(to.data + y * bytes, row, bytes) != 0) {
      std::memmove(to.data + y * bytes, row, bytes);
      changed = true;
    }
  }
  return changed;
}

void measure_cells(const FramePixels& frame, const uint8_t* reference, Shift shift, uint8_t* cells) {
  const ptrdiff_t channels = frame.channels, row_bytes = frame.width * channels;
  const int rows = cells_in(frame.height, kChangeCellHeight),
            columns = cells_in(frame.width, kChangeCellWidth);
  std::memset(cells, 255, static_cast<size_t>(rows) * columns);
  const Span across(frame.width, shift.x), down(frame.height, shift.y);
  const int first = cells_in(across.begin, kChangeCellWidth), left = first * kChangeCellWidth;
  const int count = (across.end == frame.width ? columns : across.end / kChangeCellWidth) - first;
  if (count <= 0) return;

  const ptrdiff_t length = (ptrdiff_t{count} * kChangeCellWidth + 1) * channels;
  const ptrdiff_t known = std::min(length, (across.end - left) * channels);
  const std::vector<uint8_t> zeros(known);
  std::vector<int16_t> scratch((kChangeCellHeight + 3) * length);
  for (int row = cells_in(down.begin, kChangeCellHeight); row < rows; ++row) {
    const int top = row * kChangeCellHeight;
    if (std::min(top + kChangeCellHeight, frame.height) > down.end) break;
    const uint8_t *now[kChangeCellHeight + 1], *before[kChangeCellHeight + 1];
    bool same = true;
    for (int k = 0; k <= kChangeCellHeight; ++k) {
      const ptrdiff_t y = std::min(top + k, down.end - 1);
      now[k] = frame.data + y * row_bytes + left * channels;
      before[k] =
          reference ? reference + (y - shift.y) * row_bytes + (left - shift.x) * channels : zeros.data();
      same = same && std::memcmp(now[k], before[k], known) == 0;
    }
    uint8_t* const out = cells + static_cast<ptrdiff_t>(row) * columns + first;
    if (same) {
      std::memset(out, 0, count);
      continue;
    }
    for (int k = 0; k <= kChangeCellHeight; ++k) {
      int16_t* const differences = &scratch[k * length];
      FLEETOCR_DISPATCH(subtract_bytes)(now[k], before[k], known, differences);
      for (ptrdiff_t i = known; i < length; ++i) differences[i] = differences[i - channels];
    }
    FLEETOCR_DISPATCH(measure_cell_row)(scratch.data(), length, frame.channels, count, reference != nullptr,
                                        &scratch[(kChangeCellHeight + 1) * length], out);
  }
}

void copy_cells(const uint8_t* from, Shift shift, const bool* chosen, const FramePixels& to) {
  const ptrdiff_t channels = to.channels, row_bytes = to.width * channels;
  const int columns = cells_in(to.width, kChangeCellWidth);
  const Span across(to.width, shift.x), down(to.height, shift.y);
  for (ptrdiff_t y = down.begin; y < down.end; ++y) {
    const bool *const row = chosen + y / kChangeCellHeight * columns, *const end = row + columns;
    const auto find = [&](const bool* start, bool value) {
      const void* const found = std::memchr(start, value, end - start);
      return found ? static_cast<const bool*>(found) : end;
    };
    for (const bool* start = find(row, true); start < end;) {
      const bool* const stop = find(start, false);
      const ptrdiff_t left = std::max<ptrdiff_t>((start - row) * kChangeCellWidth, across.begin);
      const ptrdiff_t right = std::min<ptrdiff_t>((stop - row) * kChangeCellWidth, across.end);
      if (left < right) {
        std::memmove(to.data + y * row_bytes + left * channels,
                     from + (y - shift.y) * row_bytes + (left - shift.x) * channels,
                     (right - left) * channels);
      }
      start = find(stop, true);
    }
  }
}

}  // namespace fleetocr
