#include "image/planes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "image/bilinear.h"
#include "parallel/pool.h"
#include "simd/dispatch.h"

namespace fleetocr {
namespace {

constexpr ptrdiff_t kFloat = sizeof(float);
constexpr int kBandRows = 32;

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
  const int tasks = static_cast<int>(std::min<ptrdiff_t>(rows, threads > 1 ? 8 * ptrdiff_t{threads} : 1));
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

}  // namespace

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
  const Interpolation across = columns.all();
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
                  dense(carried.rows(1, across.count + 2 * kWidestVector)).data);
      if (!write_in_place) copy(out, at(target, y), down.count, to.width);
    }
  });
}

}  // namespace fleetocr
