#include "image/planes.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "image/bilinear.h"
#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr ptrdiff_t kFloat = sizeof(float);
constexpr int kBandRows = 32;
// In outputs. Several tasks for each thread make up for a late one, but each has a set-up.
constexpr int kLeastTask = 1 << 15;

Plane at(const Plane& plane, ptrdiff_t y, ptrdiff_t x = 0) {
  return {plane.data + y * plane.row_stride + x * plane.column_stride, plane.row_stride, plane.column_stride};
}

bool is_dense(const Plane& plane) {
  return plane.column_stride == kFloat &&
         (reinterpret_cast<uintptr_t>(plane.data) | plane.row_stride) % kFloat == 0;
}

DenseRows dense(const Plane& plane) {
  return {reinterpret_cast<float*>(plane.data), plane.row_stride / kFloat};
}

// The first float from there on that starts a cache line.
float* line_aligned(float* floats) {
  return floats + (0 - reinterpret_cast<uintptr_t>(floats)) % 64 / kFloat;
}

Plane plane_of(const PlaneStack& stack, ptrdiff_t index) {
  return {stack.data + index / stack.channels * stack.batch_stride +
              index % stack.channels * stack.channel_stride,
          stack.row_stride, stack.column_stride};
}

// Dense rows that stand in for a band of a plane that is not dense.
class Scratch {
 public:
  Plane rows(size_t height, ptrdiff_t width) {
    if (height * width > size_) floats_.reset(new float[size_ = height * width]);
    return {reinterpret_cast<std::byte*>(floats_.get()), width * kFloat, kFloat};
  }

 private:
  std::unique_ptr<float[]> floats_;
  size_t size_ = 0;
};

void copy(const Plane from, const Plane to, int height, int width) {
  // Narrow strips keep a transposed plane's columns in cache from one row to the next.
  const auto is_transposed = [](const Plane& plane) {
    return plane.row_stride && std::abs(plane.column_stride) > std::abs(plane.row_stride);
  };
  const int strip = is_transposed(from) || is_transposed(to) ? 8 : width;
  for (int left = 0; left < width; left += strip) {
    FLEETOCR_DISPATCH(copy_plane)(at(from, 0, left), at(to, 0, left), height, std::min(strip, width - left));
  }
}

// Shares out the rows of all planes, and calls fill(plane, top, bottom) for each run of them.
template <class Fill>
void for_each_run(const PlaneStack& to, int threads, Fill fill) {
  const ptrdiff_t rows = to.batch * to.channels * to.height;
  if (rows == 0 || to.width == 0) return;
  const ptrdiff_t each = std::clamp<ptrdiff_t>(rows * to.width / threads / kLeastTask, 1, 8);
  const int tasks = static_cast<int>(std::min<ptrdiff_t>(rows, threads > 1 ? each * threads : 1));
  const ptrdiff_t rows_per_task = (rows + tasks - 1) / tasks;
  parallel_for(tasks, threads, [&](int task, int) {
    const ptrdiff_t end = std::min(rows, (task + 1) * rows_per_task);
    for (ptrdiff_t row = task * rows_per_task; row < end;) {
      const int top = static_cast<int>(row % to.height);
      const int bottom = static_cast<int>(std::min<ptrdiff_t>(to.height, top + end - row));
      fill(row / to.height, top, bottom);
      row += bottom - top;
    }
  });
}

class InterpolationTable {
 public:
  // Entries past `count` repeat the last source sample, so that there is always a whole vector of them.
  InterpolationTable(int source_size, int count)
      : source_size_(source_size),
        count_(std::max(count, kWidestVector)),
        first_(new int32_t[count_]),
        fraction_(new float[count_]) {
    FLEETOCR_DISPATCH(place_samples)(source_size, static_cast<double>(source_size) / count, count_,
                                     first_.get(), fraction_.get());
  }

  Interpolation all() const { return between(0, count_); }
  Interpolation between(int begin, int end) const {
    return {source_size_, end - begin, &first_[begin], &fraction_[begin]};
  }

 private:
  int source_size_, count_;
  std::unique_ptr<int32_t[]> first_;
  std::unique_ptr<float[]> fraction_;
};

// A single row or column is read as two equal ones, so that every sample has a neighbour.
PlaneStack with_neighbours(PlaneStack stack) {
  if (stack.height == 1) stack.height = 2, stack.row_stride = 0;
  if (stack.width == 1) stack.width = 2, stack.column_stride = 0;
  return stack;
}

// The rows of a picture, resized across, as floats: a row for each of up to four channels.
class SampledRows {
 public:
  SampledRows(const PixelView& pixels, const ChannelSource* sources, int channels,
              const Interpolation& across)
      : pixels_(pixels),
        stride_((across.count + kWidestVector - 1) / kWidestVector * kWidestVector),
        pairs_(new uint64_t[across.count]),
        starts_(new uint32_t[across.count]),
        floats_(new float[2 * channels * stride_ + kWidestVector]) {
    static_assert(std::endian::native == std::endian::little);
    for (int c = 0; c < channels; ++c) offsets_[c] = sources[c].channel * pixels.channel_stride;
    const auto [low, high] = std::minmax_element(offsets_, offsets_ + channels);
    const bool fits =
        0 < pixels.pixel_stride && pixels.pixel_stride <= 4 && *high - *low < pixels.pixel_stride;
    const int pixel = fits ? static_cast<int>(pixels.pixel_stride) : 4;
    lowest_ = *low;
    sampling_ = {across, starts_.get(), 0, 0, channels, 8 * pixel, {}};
    for (int c = 0; c < channels; ++c)
      sampling_.channel[c] = 8 * static_cast<int>(fits ? offsets_[c] - lowest_ : c);
    if (!fits) return;
    for (int i = 0; i < across.count; ++i) starts_[i] = across.first[i] * pixel;
    // A word must not reach past the row's last byte.
    const ptrdiff_t last = (pixels.width - 1) * pixel + *high - *low + 1 - 8;
    sampling_.whole_words =
        static_cast<int>(std::upper_bound(&starts_[0], &starts_[0] + across.count, last) - &starts_[0]);
    if (across.count > kWidestVector && 2 * across.count == across.source_size) sampling_.step = 2 * pixel;
  }

  // It stays valid while only its neighbour is asked for.
  DenseRows at(int y) {
    const DenseRows rows{line_aligned(floats_.get()) + y % 2 * sampling_.channels * stride_, stride_};
    if (std::exchange(held_[y % 2], y) == y) return rows;
    const uint8_t* const row = pixels_.data + y * pixels_.row_stride;
    gather_bytewise(row);
    FLEETOCR_DISPATCH(sample_bytes)(row + lowest_, sampling_, pairs_.get(), rows);
    return rows;
  }

 private:
  void gather_bytewise(const uint8_t* row) {
    const ptrdiff_t step = pixels_.pixel_stride;
    const ByteSampling in = sampling_;
    for (int i = in.whole_words; i < in.across.count; ++i) {
      const uint8_t* const pixel = row + in.across.first[i] * step;
      uint64_t left = 0, right = 0;
      for (int c = 0; c < in.channels; ++c) {
        left |= uint64_t{pixel[offsets_[c]]} << in.channel[c];
        right |= uint64_t{pixel[offsets_[c] + step]} << in.channel[c];
      }
      pairs_[i] = left | right << in.next_pixel;
    }
  }

  const PixelView pixels_;
  const ptrdiff_t stride_;
  const std::unique_ptr<uint64_t[]> pairs_;
  const std::unique_ptr<uint32_t[]> starts_;
  const std::unique_ptr<float[]> floats_;
  ptrdiff_t offsets_[4], lowest_;
  ByteSampling sampling_;
  int held_[2] = {-1, -1};
};

}  // namespace

void prepare_image(const PixelView& original, const ChannelSource* sources, int height, int width,
                   const PlaneStack& to, int threads) {
  if (height == 0 || width == 0) height = width = 0;
  float zero = 0;
  const Plane zeros{reinterpret_cast<std::byte*>(&zero), 0, 0};
  PixelView from = original;
  if (from.height <= 1) from.height = 2, from.row_stride = 0;
  if (from.width <= 1) from.width = 2, from.pixel_stride = 0;
  const InterpolationTable columns(from.width, std::max(width, 1)), rows(from.height, std::max(height, 1));
  const Interpolation across = columns.all(), down = rows.all();
  const bool keeps_size = original.height == height && original.width == width && width >= kWidestVector;
  // Four channels at a time count as one plane.
  PlaneStack groups = to;
  groups.channels = (to.channels + 3) / 4;

  for_each_run(groups, threads, [&](ptrdiff_t group, int top, int bottom) {
    const int channels = static_cast<int>(std::min<ptrdiff_t>(4, to.channels - 4 * group));
    const int drawn = std::clamp(height, top, bottom);
    Plane targets[4];
    for (int c = 0; c < channels; ++c) {
      targets[c] = plane_of(to, 4 * group + c);
      if (top < drawn && width < to.width)
        copy(zeros, at(targets[c], top, width), drawn - top, to.width - width);
      if (drawn < bottom) copy(zeros, at(targets[c], drawn), bottom - drawn, to.width);
    }
    if (top == drawn) return;
    if (keeps_size && std::all_of(targets, targets + channels, is_dense)) {
      const auto convert = FLEETOCR_DISPATCH(convert_bytes);
      for (int y = top; y < drawn; ++y) {
        for (int c = 0; c < channels; ++c) {
          const ChannelSource& source = sources[4 * group + c];
          convert(from.data + y * from.row_stride + source.channel * from.channel_stride, from.pixel_stride,
                  source.scale, source.offset, width, dense(at(targets[c], y)).data);
        }
      }
      return;
    }
    SampledRows sampled(from, sources + 4 * group, channels, across);
    Scratch unpacked;
    for (int y = top; y < drawn; ++y) {
      const float fraction = down.fraction[y];
      const DenseRows upper = sampled.at(down.first[y]),
                      lower = fraction ? sampled.at(down.first[y] + 1) : upper;
      for (int c = 0; c < channels; ++c) {
        const ChannelSource& source = sources[4 * group + c];
        const bool in_place = is_dense(targets[c]) && width == across.count;
        const Plane out = in_place ? at(targets[c], y) : unpacked.rows(1, across.count);
        FLEETOCR_DISPATCH(blend_rows)(upper.data + c * upper.stride, lower.data + c * lower.stride, fraction,
                                      source.scale, source.offset, across.count, dense(out).data);
        if (!in_place) copy(out, at(targets[c], y), 1, width);
      }
    }
  });
}

void pad_hw_end(const PlaneStack& from, const PlaneStack& to, float value, int threads) {
  const Plane filler{reinterpret_cast<std::byte*>(&value), 0, 0};
  for_each_run(to, threads, [&](ptrdiff_t index, int top, int bottom) {
    const Plane source = plane_of(from, index), target = plane_of(to, index);
    const int band = is_dense(source) && is_dense(target) ? 4 : kBandRows;
    for (int y = top; y < bottom; y += band) {
      const int rows = std::min(band, bottom - y), kept = std::clamp(from.height - y, 0, rows);
      if (kept) {
        copy(at(source, y), at(target, y), kept, from.width);
        copy(filler, at(target, y, from.width), kept, to.width - from.width);
      }
      if (kept < rows) copy(filler, at(target, y + kept), rows - kept, to.width);
    }
  });
}

void resize_bilinear(const PlaneStack& original, const PlaneStack& to, int threads) {
  if (!(to.batch && to.channels && to.height && to.width)) return;
  if (original.height == to.height && original.width == to.width) return pad_hw_end(original, to, 0, threads);
  const PlaneStack from = with_neighbours(original);
  const InterpolationTable columns(from.width, to.width), rows(from.height, to.height);
  Interpolation across = columns.all();
  std::unique_ptr<int32_t[]> pairs;
  std::unique_ptr<float[]> weights;
  if (kWidestVector <= to.width && to.width < from.width) {
    pairs.reset(new int32_t[2 * to.width]), weights.reset(new float[2 * to.width]);
    FLEETOCR_DISPATCH(place_pairs)(across, pairs.get(), weights.get());
    across.pairs = pairs.get(), across.weights = weights.get();
  }
  const auto interpolate = from.height <= to.height ? FLEETOCR_DISPATCH(interpolate_more_rows)
                                                    : FLEETOCR_DISPATCH(interpolate_fewer_rows);

  for_each_run(to, threads, [&](ptrdiff_t index, int top, int bottom) {
    const Plane source = plane_of(from, index), target = plane_of(to, index);
    const bool read_in_place = is_dense(source),
               write_in_place = is_dense(target) && to.width == across.count;
    const int band = read_in_place && write_in_place
                         ? to.height
                         : static_cast<int>(std::clamp<int64_t>(int64_t{kBandRows} * to.height / from.height,
                                                                1, kBandRows));
    Scratch packed, unpacked, carried;
    for (int y = top; y < bottom; y += band) {
      const Interpolation down = rows.between(y, std::min(y + band, bottom));
      const int source_rows = down.first[down.count - 1] + 2 - down.first[0];
      const Plane in = read_in_place ? at(source, down.first[0]) : packed.rows(source_rows, from.width);
      const Plane out = write_in_place ? at(target, y) : unpacked.rows(down.count, across.count);
      if (!read_in_place) copy(at(source, down.first[0]), in, source_rows, from.width);
      interpolate(dense(in), dense(out), across, down,
                  line_aligned(dense(carried.rows(2, across.count + 2 * kWidestVector)).data));
      if (!write_in_place) copy(out, at(target, y), down.count, to.width);
    }
  });
}

}  // namespace fleetocr
