#include "text/edges.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr int kCellRowsPerTask = 4;
constexpr int kFaintestInk = 12, kCoarsestGrain = 90;
// In cells.
constexpr int kDistrict = 8;
constexpr int kPercentOfStrongest = 33;

// The rows of one row of cells. The one below the picture's last is that row again.
class Strip {
 public:
  Strip(const PixelView& pixels, int cell_row) : top_(cell_row * kCellSide), view_(pixels) {}

  int top() const { return top_; }
  int rows() const { return std::min(kCellSide, view_.height - top_); }
  int stride() const { return static_cast<int>(view_.pixel_stride); }
  const uint8_t* row(int y) const {
    return view_.data + std::min(top_ + y, view_.height - 1) * view_.row_stride;
  }
  // From the first channel of one pixel to the last of `count`.
  ptrdiff_t bytes(int count) const {
    return count > 0 ? ptrdiff_t{count - 1} * stride() + view_.channels : 0;
  }

 private:
  int top_;
  const PixelView& view_;
};

template <int kChannels>
void copy_strip(const PixelView from, int top, int bottom, uint8_t* to) {
  // In blocks, which keep a turned picture's columns in cache from one row to the next.
  for (int left = 0; left < from.width; left += 256) {
    for (ptrdiff_t y = top; y < bottom; ++y) {
      const uint8_t* pixel = from.data + y * from.row_stride + left * from.pixel_stride;
      uint8_t* copy = to + (y * from.width + left) * kChannels;
      for (int x = std::min(256, from.width - left); x > 0; --x, pixel += from.pixel_stride) {
        for (int channel = 0; channel < kChannels; ++channel) *copy++ = pixel[channel * from.channel_stride];
      }
    }
  }
}

template <class Task>
void for_each_cell_row(int rows, int threads, Task task) {
  parallel_for((rows + kCellRowsPerTask - 1) / kCellRowsPerTask, threads, [&](int index, int) {
    for (int row = index * kCellRowsPerTask; row < std::min(rows, (index + 1) * kCellRowsPerTask); ++row) {
      task(row);
    }
  });
}

// The lowest and the highest level in a cell and those around it.
std::pair<int, int> range_near(const Contrast& contrast, int row, int column) {
  int lowest = 255, highest = 0;
  for (int y = std::max(row - 1, 0); y < std::min(row + 2, contrast.rows); ++y) {
    for (int x = std::max(column - 1, 0); x < std::min(column + 2, contrast.columns); ++x) {
      lowest = std::min<int>(lowest, contrast.at(y, x)), highest = std::max<int>(highest, contrast.at(y, x));
    }
  }
  return {lowest, highest};
}

// The grain of the paper is what the calmest fifth of some cells show.
int grain_of(const Contrast& contrast, int top, int left, int side) {
  std::array<uint32_t, 256> histogram{};
  size_t count = 0;
  for (int y = top; y < std::min(top + side, contrast.rows); ++y) {
    for (int x = left; x < std::min(left + side, contrast.columns); ++x, ++count)
      ++histogram[contrast.at(y, x)];
  }
  int grain = 0;
  for (size_t calm = histogram[0]; calm <= count / 5;) calm += histogram[++grain];
  return grain;
}

// For each district of cells, the least step that counts as ink. A smooth page may lie on a rough desk, and
// dense text has no calm cells of its own, so the calmest of the picture and the districts around decides.
Contrast faintest_ink(const Contrast& contrast) {
  const auto districts = [](int cells) { return (cells + kDistrict - 1) / kDistrict; };
  Contrast grain{districts(contrast.rows), districts(contrast.columns), {}};
  for (int y = 0; y < grain.rows; ++y) {
    for (int x = 0; x < grain.columns; ++x) {
      grain.levels.push_back(
          static_cast<uint8_t>(grain_of(contrast, y * kDistrict, x * kDistrict, kDistrict)));
    }
  }
  const int overall = grain_of(contrast, 0, 0, std::max(contrast.rows, contrast.columns));
  Contrast faintest{grain.rows, grain.columns, {}};
  for (int y = 0; y < grain.rows; ++y) {
    for (int x = 0; x < grain.columns; ++x) {
      // A few cells give a lower figure than many, by chance.
      const int calmest = std::min(overall, 5 * range_near(grain, y, x).first / 4);
      faintest.levels.push_back(
          static_cast<uint8_t>(std::clamp(7 * calmest / 4, kFaintestInk, kCoarsestGrain)));
    }
  }
  return faintest;
}

}  // namespace

PackedPixels::PackedPixels(const PixelView& pixels, int threads) : view_(pixels) {
  const bool interleaved =
      std::abs(pixels.channel_stride) == 1 && (pixels.pixel_stride == 3 || pixels.pixel_stride == 4);
  if (pixels.channels == 1 ? pixels.pixel_stride == 1 : interleaved) {
    if (pixels.channels == 3 && pixels.channel_stride < 0) view_.data -= 2;
    return;
  }
  view_.pixel_stride = pixels.channels, view_.row_stride = view_.pixel_stride * pixels.width;
  copy_.reset(new uint8_t[view_.row_stride * pixels.height]);
  view_.data = copy_.get();
  for_each_cell_row(cell_count(pixels.height), threads, [&](int row) {
    const int top = row * kCellSide, bottom = std::min(top + kCellSide, pixels.height);
    (pixels.channels == 1 ? copy_strip<1> : copy_strip<3>)(pixels, top, bottom, copy_.get());
  });
}

Contrast measure_contrast(const PackedPixels& packed, int threads) {
  const PixelView& pixels = packed.view();
  Contrast contrast{cell_count(pixels.height), cell_count(pixels.width), {}};
  contrast.levels.resize(static_cast<size_t>(contrast.rows) * contrast.columns);
  for_each_cell_row(contrast.rows, threads, [&](int row) {
    const Strip strip(pixels, row);
    const int stride = strip.stride(), cell_bytes = kCellSide * stride;
    std::vector<uint8_t> highest(static_cast<size_t>(contrast.columns) * cell_bytes);
    for (int y = 0; y < strip.rows(); ++y) {
      FLEETOCR_DISPATCH(raise_to_steps)(strip.row(y), strip.row(y + 1), stride, strip.bytes(pixels.width - 1),
                                        highest.data());
    }
    for (size_t spare = 3; stride == 4 && spare < highest.size(); spare += 4) highest[spare] = 0;
    for (ptrdiff_t column = 0; column < contrast.columns; ++column) {
      uint8_t level = 0;
      for (int i = 0; i < cell_bytes; ++i) level = std::max(level, highest[column * cell_bytes + i]);
      contrast.levels[ptrdiff_t{row} * contrast.columns + column] = level;
    }
  });
  return contrast;
}

Runs find_edges(const PackedPixels& packed, const Contrast& contrast, int threads) {
  const Contrast least = faintest_ink(contrast);
  const PixelView& pixels = packed.view();
  std::vector<Runs> strips(contrast.rows);
  for_each_cell_row(contrast.rows, threads, [&](int row) {
    const auto faintest = [&](int column) { return least.at(row / kDistrict, column / kDistrict); };
    const auto is_inked = [&](int column) { return contrast.at(row, column) >= faintest(column); };
    int first = 0, end = contrast.columns;
    while (first < end && !is_inked(first)) ++first;
    while (first < end && !is_inked(end - 1)) --end;
    const int left = first * kCellSide, width = std::min(end * kCellSide, pixels.width - 1) - left;
    if (width <= 0) return;
    const Strip strip(pixels, row);
    const int stride = strip.stride(), cell_bytes = kCellSide * stride;
    std::vector<uint8_t> limits(static_cast<size_t>(end - first) * cell_bytes, 255), flags(width);
    for (int column = first; column < end; ++column) {
      if (!is_inked(column)) continue;
      const int limit = std::max(faintest(column) - 1,
                                 range_near(contrast, row, column).second * kPercentOfStrongest / 100);
      uint8_t* const cell = limits.data() + ptrdiff_t{column - first} * cell_bytes;
      std::fill_n(cell, cell_bytes, static_cast<uint8_t>(limit));
      for (int spare = 3; stride == 4 && spare < cell_bytes; spare += 4) cell[spare] = 255;
    }
    std::vector<uint8_t> scratch(limits.size() + 1);
    const ptrdiff_t start = ptrdiff_t{left} * stride;
    for (int y = 0; y < strip.rows(); ++y) {
      FLEETOCR_DISPATCH(flag_steps)(strip.row(y) + start, strip.row(y + 1) + start, limits.data(), stride,
                                    strip.bytes(width), scratch.data(), flags.data());
      append_runs(flags, strip.top() + y, strips[row], left);
    }
  });
  size_t total = 0;
  for (const Runs& strip : strips) total += strip.size();
  Runs runs;
  runs.reserve(total);
  for (const Runs& strip : strips) runs.insert(runs.end(), strip.begin(), strip.end());
  return runs;
}

}  // namespace fleetocr
