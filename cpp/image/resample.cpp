#include "image/resample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <tuple>
#include <vector>

#include "image/filter.h"
#include "image/rows.h"
#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

// Whether the row kernels can read the picture in place, as runs of bytes with the channels in order.
bool has_dense_rows(const PixelView& pixels) {
  return pixels.pixel_stride >= pixels.channels && pixels.pixel_stride <= 4 &&
         (pixels.channels == 1 || pixels.channel_stride == 1);
}

// Copies a picture to dense rows. `Packed` holds a pixel's channels, so that each takes one store.
template <class Packed>
PixelView pack(const PixelView from, std::unique_ptr<uint8_t[]>& storage) {
  static_assert(std::endian::native == std::endian::little);
  constexpr ptrdiff_t kStride = sizeof(Packed);
  const ptrdiff_t row_bytes = from.width * kStride;
  storage.reset(new uint8_t[from.height * row_bytes]);
  uint8_t* const to = storage.get();
  const auto copy = [=](auto read) {
    // Narrow strips keep a turned picture's columns in cache from one row to the next.
    const int strip = std::abs(from.pixel_stride) > std::abs(from.row_stride) ? 16 : from.width;
    for (ptrdiff_t left = 0; left < from.width; left += strip) {
      const ptrdiff_t right = std::min<ptrdiff_t>(left + strip, from.width);
      for (ptrdiff_t y = 0; y < from.height; ++y) {
        for (ptrdiff_t x = left; x < right; ++x) {
          const Packed pixel =
              static_cast<Packed>(read(from.data + y * from.row_stride + x * from.pixel_stride));
          std::memcpy(to + y * row_bytes + x * kStride, &pixel, kStride);
        }
      }
    }
  };
  if (from.channels == 1) {
    copy([](const uint8_t* p) { return *p; });
  } else if (from.channel_stride == 1) {
    copy([](const uint8_t* p) { return p[0] | p[1] << 8 | p[2] << 16; });
  } else {
    copy([step = from.channel_stride](const uint8_t* p) { return p[0] | p[step] << 8 | p[2 * step] << 16; });
  }
  return {to, from.height, from.width, from.channels, row_bytes, kStride, 1};
}

// Gives rows [top, bottom) of the filtered picture, as four floats a pixel.
class Resampler {
 public:
  Resampler(const PixelView& pixels, const Filter& across, const Filter& down, int top, int bottom)
      : across_(across), down_(down), window_(pixels) {
    std::tie(left_, window_.width) = span(across, 0, across.count());
    std::tie(top_, window_.height) = span(down, top, bottom);
    window_.data += top_ * pixels.row_stride + left_ * pixels.pixel_stride;
    if (!has_dense_rows(window_))
      window_ = (pixels.channels == 1 ? pack<uint8_t> : pack<uint32_t>)(window_, packed_);
    blended_.resize(window_.width * window_.pixel_stride + 4);
    first_.reserve(across.count());
    for (const int32_t first : across.first) first_.push_back(first - left_);
  }

  void row(int y, float* out) {
    const ptrdiff_t bytes = (window_.width - 1) * window_.pixel_stride + window_.channels;
    FLEETOCR_DISPATCH(blend_byte_rows)(
        window_.data + (down_.first[y] - top_) * window_.row_stride, window_.row_stride,
        &down_.weights[static_cast<size_t>(y) * down_.taps], down_.taps, bytes, blended_.data());
    FLEETOCR_DISPATCH(blend_pixels)(blended_.data(), static_cast<int>(window_.pixel_stride), first_.data(),
                                    across_.weights.data(), across_.taps, across_.count(), out);
  }

 private:
  // The start and length of the source that outputs [begin, end) read.
  static std::pair<int, int> span(const Filter& filter, int begin, int end) {
    const auto [low, high] = std::minmax(filter.first[begin], filter.first[end - 1]);
    return {low, high - low + filter.taps};
  }

  const Filter &across_, &down_;
  PixelView window_;
  int left_, top_;
  std::unique_ptr<uint8_t[]> packed_;
  std::vector<float> blended_;
  std::vector<int32_t> first_;
};

// Takes rows of four-float pixels to their place in a network's input.
class RowWriter {
 public:
  RowWriter(const PixelView& pixels, const NetworkInput& out, int width)
      : out_(out), row_(4 * static_cast<size_t>(width)) {
    map_.source = pixels.channels == 1 ? LaneMap::kGrey
                  : out.channels == 1  ? LaneMap::kLuma
                                       : LaneMap::kColour;
    map_.channels = out.channels;
    map_.reversed = out.bgr && out.channels == 3;
    std::copy_n(out.scale, out.channels, map_.scale);
    std::copy_n(out.offset, out.channels, map_.offset);
  }

  float* row() { return row_.data(); }

  void write(int y, int left, int count) {
    FLEETOCR_DISPATCH(write_pixels)(row(), count, map_,
                                    out_.data + y * out_.row_stride + left * out_.pixel_stride,
                                    out_.pixel_stride, out_.channel_stride);
  }

 private:
  const NetworkInput& out_;
  std::vector<float> row_;
  LaneMap map_{};
};

void filter_into(const PixelView& pixels, const Filter& across, const Filter& down, const NetworkInput& out,
                 int threads) {
  constexpr int kBandRows = 48;
  parallel_for((out.height + kBandRows - 1) / kBandRows, threads, [&](int band, int) {
    const int top = band * kBandRows, bottom = std::min(top + kBandRows, out.height);
    Resampler resampler(pixels, across, down, top, bottom);
    RowWriter writer(pixels, out, out.width);
    for (int y = top; y < bottom; ++y) {
      resampler.row(y, writer.row());
      writer.write(y, 0, out.width);
    }
  });
}

// One source coordinate, x or y, as a function of the position in the output.
class Coordinate {
 public:
  Coordinate(const float (&quad)[4][2], int axis, const NetworkInput& out)
      : origin_(quad[0][axis]),
        per_column_((quad[1][axis] - origin_) / out.width),
        per_row_((quad[3][axis] - origin_) / out.height),
        twist_((origin_ - quad[1][axis] + quad[2][axis] - quad[3][axis]) / out.width / out.height) {}

  double at(double column, double row) const { return origin_ + per_row_ * row + per_column(row) * column; }
  double per_column(double row) const { return per_column_ + twist_ * row; }
  double per_row(double column) const { return per_row_ + twist_ * column; }

 private:
  double origin_, per_column_, per_row_, twist_;
};

struct Block {
  int left, top, right, bottom;
};

// The samples that a block of output needs along one source axis, about as fine as the output itself.
Grid tile_grid(const Coordinate& coordinate, const Block& block, int source_size) {
  double low = INFINITY, high = -INFINITY, step = 0;
  for (const int row : {block.top, block.bottom}) {
    for (const int column : {block.left, block.right}) {
      low = std::min(low, coordinate.at(column, row));
      high = std::max(high, coordinate.at(column, row));
      step = std::max(step, std::hypot(coordinate.per_column(row), coordinate.per_row(column)));
    }
  }
  // So slight a shrink hardly aliases, and the source's own pixels are sharper and cheaper.
  if (step < 1.2) step = 1;
  // Far from the origin, rounding could make the extent look larger than a block can reach.
  const double most = (block.right - block.left + block.bottom - block.top) * 1.2;
  const int count = static_cast<int>(std::min((high - low) / step, most)) + 6;
  return {source_size, count, (std::floor(low / step) - 2) * step, step};
}

Filter tile_filter(const Grid& grid) { return grid.step == 1 ? box_filter(grid, 0) : cubic_filter(grid); }

// Block by block, so that the cost of a long slanted line follows its area and not its bounding box.
void warp_slanted(const PixelView& pixels, const Coordinate& x, const Coordinate& y,
                  const NetworkInput& out) {
  constexpr int kBlockWidth = 128, kBlockHeight = 64;
  RowWriter writer(pixels, out, kBlockWidth);
  std::vector<float> tile;
  for (int top = 0; top < out.height; top += kBlockHeight) {
    for (int left = 0; left < out.width; left += kBlockWidth) {
      const Block block{left, top, std::min(left + kBlockWidth, out.width),
                        std::min(top + kBlockHeight, out.height)};
      const Grid columns = tile_grid(x, block, pixels.width), rows = tile_grid(y, block, pixels.height);
      const Filter across = tile_filter(columns), down = tile_filter(rows);
      Resampler resampler(pixels, across, down, 0, rows.count);
      tile.resize(4 * columns.count * rows.count);
      for (int row = 0; row < rows.count; ++row) resampler.row(row, &tile[4 * columns.count * row]);

      for (int row = top; row < block.bottom; ++row) {
        const double u = left + 0.5, v = row + 0.5;
        const Ray ray{static_cast<float>((x.at(u, v) - columns.origin) / columns.step - 0.5),
                      static_cast<float>((y.at(u, v) - rows.origin) / rows.step - 0.5),
                      static_cast<float>(x.per_column(v) / columns.step),
                      static_cast<float>(y.per_column(v) / rows.step)};
        FLEETOCR_DISPATCH(sample_cubic)(tile.data(), rows.count, columns.count, ray, block.right - left,
                                        writer.row());
        writer.write(row, left, block.right - left);
      }
    }
  }
}

}  // namespace

void resize_normalize(const PixelView& pixels, const NetworkInput& out, bool area, int threads) {
  if (out.height == 0 || out.width == 0) return;
  const auto filter = [&](int source_size, int count) {
    const double step = static_cast<double>(source_size) / count;
    return box_filter({source_size, count, 0, step}, step == 1 ? 0 : area ? std::max(step, 1.0) : 1);
  };
  filter_into(pixels, filter(pixels.width, out.width), filter(pixels.height, out.height), out, threads);
}

void warp_normalize(const PixelView& pixels, const float (&quad)[4][2], const NetworkInput& out) {
  if (out.height == 0 || out.width == 0) return;
  const Coordinate x(quad, 0, out), y(quad, 1, out);
  const auto level = [&](int a, int b, int axis) { return std::abs(quad[a][axis] - quad[b][axis]) < 0.01f; };
  if (level(0, 1, 1) && level(3, 2, 1) && level(0, 3, 0) && level(1, 2, 0)) {
    filter_into(pixels, cubic_filter({pixels.width, out.width, x.at(0, 0), x.per_column(0)}),
                cubic_filter({pixels.height, out.height, y.at(0, 0), y.per_row(0)}), out, 1);
  } else {
    warp_slanted(pixels, x, y, out);
  }
}

}  // namespace fleetocr
